//! A leader is a process that has no living ancestor in its job's spool: a script, a launcher, a task on another
//! host, or `iotrace run`. The last leader to end publishes the spool, so all others only add their parts.

use std::io;

use iotrace_counters::NANOS_PER_SECOND;
use iotrace_logfmt::payload;
use rustix::fs::{self, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::file_writer::{Durability, FileWriter, PIECE_LEN};
use crate::system::{self, Fd};
use crate::{Identity, Life, Machine, Spool, SpoolFile, life};

/// After this long, what a spool holds is published although the job goes on.
const LONGEST_HOLD: i64 = 24 * 60 * 60 * NANOS_PER_SECOND;

/// What descendants know of their leader. It stays the leader through `exec`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Leader {
    host: u64,
    pid_namespace: u64,
    pid: u32,
    id: u64,
    pub(crate) user: u32,
    /// No leader came before it, on any host. So its exit status is the job's.
    pub(crate) is_outermost: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    /// It is there, and has held the spool's parts for too long.
    Overdue,
    Gone,
}

impl Leader {
    /// Enters this process, which `identity` describes, in the spool.
    pub fn enter(spool: &Spool, identity: &Identity, is_outermost: bool) -> io::Result<Self> {
        let Identity { machine, pid, id, .. } = identity;
        let (host, pid_namespace) = (xxh3_64(&machine.host), machine.pid_namespace);
        let leader = Self { host, pid_namespace, pid: *pid, id: *id, user: system::user(), is_outermost };
        leader.enter_again(spool, identity).map(|()| leader)
    }

    /// After it has resigned.
    pub fn enter_again(&self, spool: &Spool, identity: &Identity) -> io::Result<()> {
        let (path, bytes) = (self.entry_in(spool), payload::encode(identity));
        spool.retrying(|| {
            FileWriter::create(&path, 0o600, Durability::Cached, None, &mut |out| out.write_all(&bytes))
        })
    }

    pub fn is_this_process(&self, here: &Machine) -> bool {
        self.shares_pids_with(here) && self.pid == system::pid()
    }

    /// Two system calls, since every process asks as it starts and as it ends.
    pub fn presence(&self, spool: Option<&Spool>, here: &Machine) -> Presence {
        let may_live = || !self.shares_pids_with(here) || life::pid_exists(self.pid);
        let Some(spool) = spool.filter(|_| self.host == xxh3_64(&here.host) && may_live()) else {
            return Presence::Gone;
        };
        match fs::lstat(&self.entry_in(spool)[..]) {
            Ok(entry) if system::now() - system::modified(&entry) > LONGEST_HOLD => Presence::Overdue,
            Ok(_) => Presence::Present,
            // Its entry is in its own user's spool.
            Err(_) if self.user != system::user() => Presence::Present,
            Err(_) => Presence::Gone,
        }
    }

    /// Starts the time anew for which the spool holds parts.
    pub(crate) fn renew(&self, spool: &Spool) {
        system::touch(&self.entry_in(spool));
    }

    /// Whether something else has removed its entry, and so most likely the parts too.
    pub fn has_lost_entry(&self, spool: &Spool) -> bool {
        self.user == system::user() && fs::lstat(&self.entry_in(spool)[..]).err() == Some(Errno::NOENT)
    }

    pub fn resign(&self, spool: &Spool) {
        let _ = fs::unlink(&self.entry_in(spool)[..]);
    }

    fn shares_pids_with(&self, here: &Machine) -> bool {
        (self.host, self.pid_namespace) == (xxh3_64(&here.host), here.pid_namespace)
    }

    fn entry_in(&self, spool: &Spool) -> iotrace_counters::Text {
        spool.path_of(SpoolFile::Leader, self.pid, self.id)
    }
}

/// `None` while the entry is being written, or if its process was killed then.
pub(crate) fn read_entry(path: &[u8], owner: u32) -> Option<Identity> {
    payload::decode(&Fd::open_owned(path, OFlags::RDONLY, owner).ok()?.0.read_to_end(PIECE_LEN).ok()?)
}

impl Spool {
    /// Dead ones too.
    pub fn leaders(&self) -> impl Iterator<Item = Identity> + use<> {
        let entries =
            self.list().unwrap_or_default().into_iter().filter(|entry| entry.kind == SpoolFile::Leader);
        entries.filter_map(|entry| read_entry(&entry.path, system::user()))
    }

    /// Whether a leader other than this process is known to be alive.
    pub fn has_other_leader(&self, here: &Machine) -> bool {
        self.leaders().any(|leader| !leader.is_this_process(here) && leader.life(here) == Life::Alive)
    }
}
