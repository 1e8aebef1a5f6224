//! A lock that holds across hosts, where `flock` may be local to each. It is a symbolic link that names its holder:
//! making one is atomic on every file system, and keeps no descriptor open.

use std::time::Duration;

use iotrace_counters::Text;
use rustix::fs::{self, OFlags};
use rustix::io::Errno;
use rustix::thread::{Timespec, nanosleep};
use rustix::time::ClockId;
use xxhash_rust::xxh3::xxh3_64;

use crate::system::{self, Fd};
use crate::{Life, Machine};

/// A holder that can't be looked at, and shows no sign of life for this long, is taken to be dead.
const SILENCE: Duration = Duration::from_secs(10);
/// How long a lock that keeps changing hands is waited for.
const PATIENCE: Duration = Duration::from_secs(120);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub struct Lock {
    path: Text,
    holder: String,
}

/// Differs whenever a lock changes hands or is refreshed.
#[derive(PartialEq)]
struct Sighting {
    holder: Vec<u8>,
    modified: i64,
}

impl Lock {
    /// `TIMEDOUT` if a live holder keeps it, and `PERM` if another user has put something in its place.
    pub(crate) fn take(path: Text) -> Result<Self, Errno> {
        let here = Machine::this();
        let (pid, uptime) = (system::pid(), system::nanos(ClockId::Boottime));
        let holder = format!("{}-{pid}-{uptime}", fingerprint(&here));
        let waited = || Duration::from_nanos((system::nanos(ClockId::Boottime) - uptime) as u64);
        let (mut last, mut unchanged_since) = (None, Duration::ZERO);
        while waited() < PATIENCE {
            match create(&path, &holder) {
                Err(Errno::EXIST) => {}
                created => return created.map(|holder| Self { path, holder }),
            }
            let seen = match look(&path) {
                Err(Errno::NOENT) => continue,
                seen => seen?,
            };
            // NFS repeats a request whose answer was lost, and then reports our own link.
            if seen.holder == holder.as_bytes() {
                return Ok(Self { path, holder });
            }
            if last.as_ref() != Some(&seen) {
                unchanged_since = waited();
            }
            match (life_of(&seen.holder, &here), waited() - unchanged_since > SILENCE) {
                (Life::Dead, _) | (Life::Elsewhere, true) => remove_stale(&path, &seen)?,
                (Life::Alive, true) => break,
                (_, false) => {
                    let pause = (waited() / 8).clamp(Duration::from_micros(200), LONGEST_PAUSE);
                    let _ = nanosleep(&Timespec { tv_sec: 0, tv_nsec: pause.subsec_nanos().into() });
                }
            }
            last = Some(seen);
        }
        Err(Errno::TIMEDOUT)
    }

    /// Shows those who wait that the holder is at work. It fails if they have given the holder up already.
    pub(crate) fn refresh(&self) -> Result<(), Errno> {
        system::touch(&self.path);
        if self.is_held() { Ok(()) } else { Err(Errno::TIMEDOUT) }
    }

    fn is_held(&self) -> bool {
        look(&self.path).is_ok_and(|seen| seen.holder == self.holder.as_bytes())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_held() {
            let _ = fs::unlink(&self.path[..]);
        }
    }
}

/// Returns the holder as others will read it. Where there are no links an empty file serves, and names nobody.
fn create(path: &[u8], holder: &str) -> Result<String, Errno> {
    match fs::symlink(holder, path) {
        Err(Errno::PERM | Errno::NOSYS | Errno::OPNOTSUPP) => {
            Fd::open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL).map(|_| String::new())
        }
        linked => linked.map(|()| holder.to_owned()),
    }
}

fn look(path: &[u8]) -> Result<Sighting, Errno> {
    let stat = fs::lstat(path)?;
    if stat.st_uid != system::user() {
        return Err(Errno::PERM);
    }
    let holder = fs::readlink(path, Vec::new()).map(|holder| holder.into_bytes()).unwrap_or_default();
    Ok(Sighting { holder, modified: system::modified(&stat) })
}

/// Under a lock of its own, or a second waiter could remove the lock that the first has taken since.
fn remove_stale(path: &[u8], stale: &Sighting) -> Result<(), Errno> {
    let _only_remover = Lock::take(Text([path, b"~"].concat()))?;
    if look(path).as_ref() == Ok(stale) { fs::unlink(path) } else { Ok(()) }
}

fn life_of(holder: &[u8], here: &Machine) -> Life {
    let local = || {
        let (pid, uptime) = str::from_utf8(holder)
            .ok()?
            .strip_prefix(&fingerprint(here))?
            .strip_prefix('-')?
            .split_once('-')?;
        Some(here.life_of(here, pid.parse().ok()?, uptime.parse().ok()?))
    };
    local().unwrap_or(Life::Elsewhere)
}

fn fingerprint(machine: &Machine) -> String {
    format!("{:016x}", xxh3_64(&iotrace_logfmt::payload::encode(machine)))
}
