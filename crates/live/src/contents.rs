//! What a spool holds at one moment, with the spools of its guests and its handover.

use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::{AsFd, AsRawFd};

use iotrace_counters::Text;
use iotrace_logfmt::UntracedProgram;
use rustix::fs::{self, FileType, FlockOperation, OFlags};
use rustix::io::Errno;

use crate::folder::{FileSystem, default_state_folder};
use crate::part::StoredPart;
use crate::spool::{CLOSED, Listed};
use crate::system::{self, Fd};
use crate::{
    Identity, Life, Machine, Snapshot, SnapshotError, Spool, SpoolFile, UntracedNote, leader, life, mailbox,
};

/// Far longer than a live process takes to set its state or its entry up.
const SETUP_NANOS: i64 = 500_000_000;

/// A state, or the entry of a leader.
pub struct Found {
    pub identity: Identity,
    pub life: Life,
    /// Whether the process did anything that is worth a log.
    pub is_active: bool,
    pub(crate) path: Text,
    pub(crate) owner: u32,
}

impl Found {
    /// Stands in for a leader whose entry is gone.
    pub(crate) fn ended(leader: &Identity) -> Self {
        Self { identity: leader.clone(), life: Life::Dead, is_active: false, path: Text::default(), owner: 0 }
    }
}

/// What a parent heard of a child that was killed.
#[derive(Clone, Copy)]
pub(crate) struct Death {
    /// Unix time in nanoseconds.
    pub(crate) time: i64,
    pub(crate) signal: Option<u8>,
}

/// What to do about the folder through which other hosts hand in their parts.
#[derive(Clone, Copy, PartialEq)]
pub enum Handover {
    Leave,
    Look,
    /// The job is over. Hosts that end later publish by themselves.
    Close,
}

pub struct Contents {
    pub spool: Spool,
    pub leaders: Vec<Found>,
    pub states: Vec<Found>,
    /// Entries that can't be read, and why. They stay.
    pub unreadable: Vec<(Text, SnapshotError)>,
    pub(crate) parts: Vec<StoredPart>,
    /// By pid.
    pub(crate) deaths: BTreeMap<u32, Death>,
    /// By the parent's pid.
    pub(crate) deaths_of_children: BTreeMap<u32, Death>,
    pub(crate) untraced: Vec<UntracedProgram>,
    pub(crate) failure: Option<i32>,
    pub(crate) has_launched: bool,
    /// When a process of the job last started or ended here.
    pub(crate) last_change: i64,
    pub(crate) has_handover: bool,
    pub(crate) earlier_log: Option<Text>,
    pub(crate) lacks_jailed_parts: bool,
    pub(crate) lacks_states: bool,
    /// Files that are of no more use once the parts are in a log.
    pub(crate) spent: Vec<Text>,
    /// Files that are needed for as long as the job goes on.
    pub(crate) notes: Vec<Text>,
    pub(crate) other_folders: Vec<Text>,
    description: Option<Identity>,
    /// Guests' folders are reached through these, so that their owners can't put a link in their place.
    guest_folders: Vec<Fd>,
    here: Machine,
}

impl Contents {
    pub fn of(spool: &Spool, here: &Machine, handover: Handover) -> Result<Self, Errno> {
        let mut contents = Self {
            spool: spool.clone(),
            leaders: Vec::new(),
            states: Vec::new(),
            unreadable: Vec::new(),
            parts: Vec::new(),
            deaths: BTreeMap::new(),
            deaths_of_children: BTreeMap::new(),
            untraced: Vec::new(),
            failure: None,
            has_launched: false,
            last_change: fs::lstat(&spool.path[..]).map_or(0, |stat| system::modified(&stat)),
            has_handover: false,
            earlier_log: None,
            lacks_jailed_parts: false,
            lacks_states: false,
            spent: Vec::new(),
            notes: Vec::new(),
            other_folders: Vec::new(),
            description: None,
            guest_folders: Vec::new(),
            here: here.clone(),
        };
        contents.read_folder(spool, system::user(), handover)?;
        // A process is in both if it was killed as it ended, or could no longer reach its state.
        let ended: BTreeSet<u64> = contents.parts.iter().map(|part| part.label.identity.id).collect();
        let superseded = contents.states.extract_if(.., |state| ended.contains(&state.identity.id));
        contents.spent.extend(superseded.map(|state| state.path));
        Ok(contents)
    }

    /// A process that says which job this is and where its log goes: a leader if there is one, and never a guest.
    pub fn description(&self) -> Option<&Identity> {
        self.leaders.first().map(|leader| &leader.identity).or(self.description.as_ref())
    }

    pub fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Unix time in nanoseconds at which the last of the parts ended.
    pub fn latest_end(&self) -> Option<i64> {
        self.parts.iter().map(|part| part.label.end).max()
    }

    pub fn processes(&self) -> impl Iterator<Item = &Found> {
        self.leaders.iter().chain(&self.states)
    }

    /// The states of processes that were killed, and did something that is worth a log.
    pub fn killed(&self) -> impl Iterator<Item = &Identity> {
        self.states
            .iter()
            .filter(|state| state.life == Life::Dead && state.is_active)
            .map(|state| &state.identity)
    }

    /// Takes someone's word that the processes which can't be looked at have ended.
    pub fn assume_ended_elsewhere(&mut self) {
        let unknown =
            self.leaders.iter_mut().chain(&mut self.states).filter(|found| found.life == Life::Elsewhere);
        unknown.for_each(|found| found.life = Life::Dead);
    }

    /// For a process that is ending: its entry, and its states from before any `exec`, are done with.
    pub fn end_this_process(&mut self) {
        let own = self
            .leaders
            .iter_mut()
            .chain(&mut self.states)
            .filter(|found| found.identity.is_this_process(&self.here));
        own.for_each(|found| found.life = Life::Dead);
    }

    /// Leaves out the processes that a log has already. Their files go with the others.
    pub fn forget(&mut self, is_logged: impl Fn(u64) -> bool) {
        let logged =
            self.states.extract_if(.., |state| state.life == Life::Dead && is_logged(state.identity.id));
        self.spent.extend(logged.map(|state| state.path));
    }

    fn read_folder(&mut self, folder: &Spool, owner: u32, handover: Handover) -> Result<(), Errno> {
        let entries = match folder.list() {
            Err(Errno::NOENT) => Vec::new(),
            entries => entries?,
        };
        let is_own = *folder == self.spool;
        for entry in entries {
            match self.read_entry(&entry, owner, is_own, handover) {
                Ok(()) => {}
                // Its process has just ended, or it is not ours.
                Err(SnapshotError::System(Errno::NOENT | Errno::PERM | Errno::LOOP)) => {}
                Err(SnapshotError::Unfinished) => {
                    self.spent.extend(is_abandoned(&entry).then_some(entry.path))
                }
                Err(error) => self.unreadable.push((entry.path, error)),
            }
        }
        Ok(())
    }

    fn read_entry(
        &mut self,
        entry: &Listed,
        owner: u32,
        is_own: bool,
        handover: Handover,
    ) -> Result<(), SnapshotError> {
        let path = entry.path.clone();
        let target = || fs::readlink(&path[..], Vec::new()).map(|target| Text(target.into_bytes()));
        match entry.kind {
            SpoolFile::State => {
                let (identity, _) = Snapshot::glance(&path, owner)?;
                let life = match identity.life(&self.here) {
                    Life::Elsewhere if identity.machine.host == self.here.host => life_by_lock(&path, owner),
                    life => life,
                };
                // Again, since the process may have gone on until it was found dead.
                let (identity, is_active) = Snapshot::glance(&path, owner)?;
                self.describe(&identity, owner);
                self.states.push(Found { identity, life, is_active, path, owner });
            }
            SpoolFile::Part => {
                let (fd, stat) = Fd::open_owned(&path, OFlags::RDONLY, owner)?;
                let part = StoredPart::read(&fd, &path, owner, 0..stat.st_size as u64)?;
                self.describe(&part.label.identity, owner);
                self.parts.push(part);
                self.spent.push(path);
            }
            SpoolFile::Draft => return Err(SnapshotError::Unfinished),
            SpoolFile::Death | SpoolFile::DeathOfChild => {
                let (time, signal) = (system::modified(&fs::lstat(&path[..])?), entry.id as u8);
                let is_named = entry.kind == SpoolFile::Death;
                let deaths = if is_named { &mut self.deaths } else { &mut self.deaths_of_children };
                deaths.insert(entry.number, Death { time, signal: (signal != 0).then_some(signal) });
                self.spent.push(path);
            }
            SpoolFile::Untraced => {
                self.untraced
                    .push(UntracedNote::read(&path, owner).ok_or(SnapshotError::Unfinished)?.into_program());
                self.spent.push(path);
            }
            SpoolFile::Stateless if life::pid_exists(entry.number) => {}
            SpoolFile::Stateless => {
                self.lacks_states = true;
                self.spent.push(path);
            }
            _ if !is_own => self.spent.push(path),
            SpoolFile::Leader => {
                let identity = leader::read_entry(&path, owner).ok_or(SnapshotError::Unfinished)?;
                let life = identity.life(&self.here);
                self.leaders.push(Found { identity, life, is_active: false, path, owner });
            }
            SpoolFile::Mailbox => {
                let is_mapped = life_by_lock(&path, owner) == Life::Alive;
                let (parts, lacks_some) =
                    mailbox::read(&Fd::open_owned(&path, OFlags::RDONLY, owner)?.0, &path, owner)?;
                self.parts.extend(parts);
                self.lacks_jailed_parts |= lacks_some && (!is_mapped || handover == Handover::Close);
                self.spent.extend((!is_mapped).then_some(path));
            }
            SpoolFile::Failure => {
                self.failure = Some(entry.number as i32);
                self.spent.push(path);
            }
            SpoolFile::Launch => {
                self.has_launched = true;
                self.notes.push(path);
            }
            SpoolFile::Guest => {
                self.read_guest(entry.number);
                self.notes.push(path);
            }
            SpoolFile::Handover => {
                self.has_handover = true;
                self.read_handover(target()?, handover)?;
                self.notes.push(path);
            }
            SpoolFile::Published => {
                self.earlier_log = Some(target()?);
                self.notes.push(path);
            }
        }
        Ok(())
    }

    fn describe(&mut self, identity: &Identity, owner: u32) {
        if self.description.is_none() && owner == system::user() {
            self.description = Some(identity.clone());
        }
    }

    fn read_guest(&mut self, uid: u32) -> Option<()> {
        let path = Text([&default_state_folder(uid)[..], b"/", system::base_name(&self.spool.path)].concat());
        let fd = Fd::open(&path[..], OFlags::DIRECTORY | OFlags::NOFOLLOW).ok()?;
        fs::fstat(&fd)
            .ok()
            .filter(|stat| path != self.spool.path && system::is_owned(stat, FileType::Directory, uid))?;
        let pinned = Spool { path: format!("/proc/self/fd/{}", fd.as_fd().as_raw_fd()).into() };
        self.guest_folders.push(fd);
        self.other_folders.push(path);
        self.read_folder(&pinned, uid, Handover::Leave).ok()
    }

    fn read_handover(&mut self, open: Text, handover: Handover) -> Result<(), Errno> {
        let closed = Text([&open[..], CLOSED.as_bytes()].concat());
        if handover == Handover::Close {
            let _ = fs::rename(&open[..], &closed[..]);
        }
        for path in [open, closed].into_iter().filter(|_| handover != Handover::Leave) {
            self.read_folder(&Spool { path: path.clone() }, system::user(), Handover::Leave)?;
            self.other_folders.push(path);
        }
        Ok(())
    }
}

impl Spool {
    /// Whether any other process has a state here and is known to be alive.
    pub fn has_other_process(&self, here: &Machine) -> bool {
        let entries =
            self.list().unwrap_or_default().into_iter().filter(|entry| entry.kind == SpoolFile::State);
        let mut states = entries.filter_map(|entry| Snapshot::glance(&entry.path, system::user()).ok());
        states.any(|(identity, _)| !identity.is_this_process(here) && identity.life(here) == Life::Alive)
    }
}

/// A process holds a lock on its state through the mapping, which tells of it in any pid namespace.
fn life_by_lock(path: &[u8], owner: u32) -> Life {
    if !FileSystem::of(path).is_ok_and(|file_system| file_system.keeps_locks_with_mappings()) {
        return Life::Elsewhere;
    }
    let file = Fd::open_owned(path, OFlags::RDONLY, owner);
    match file.and_then(|(fd, _)| fs::flock(&fd, FlockOperation::NonBlockingLockExclusive)) {
        Ok(()) => Life::Dead,
        Err(Errno::WOULDBLOCK) => Life::Alive,
        Err(_) => Life::Elsewhere,
    }
}

/// Whether the process that was making this entry has died. Such an entry holds no counts.
fn is_abandoned(entry: &Listed) -> bool {
    let is_old =
        || fs::lstat(&entry.path[..]).is_ok_and(|stat| system::now() - system::modified(&stat) > SETUP_NANOS);
    // On a file system that hosts share, the pid may be another host's.
    let is_local = || FileSystem::of(&entry.path[..]).is_ok_and(|file_system| file_system.is_local());
    !life::pid_exists(entry.number) && (is_local() || is_old())
}
