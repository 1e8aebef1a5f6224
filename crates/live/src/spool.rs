//! A job's spool: its folder on one node, within the state folder. [`SpoolFile`] lists what it holds.

use std::collections::BTreeSet;
use std::io::{self, Write};

use iotrace_counters::Text;
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::Errno;

use crate::file_writer::{Durability, FileWriter, Fill};
use crate::folder::{FileSystem, FolderError, prepare_state_folder};
use crate::system::{self, Fd, parent, path_in};
use crate::{Label, Lock, Part, Variables, life};

/// A file in a spool. Its name is `<number>-<id in hexadecimal>.<kind>`, where the number is mostly a pid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpoolFile {
    /// The counters of a process, while it runs or after it died.
    State,
    /// Empty. It stands for a state that there was no room for.
    Stateless,
    /// The log of a process that has ended.
    Part,
    /// A part that is being written.
    Draft,
    /// The identity of a process that publishes the spool when it ends.
    Leader,
    /// Empty. It was made when the parent of that pid heard that it was killed. The id is the signal, or 0.
    Death,
    /// The same for a child of that pid whose own pid is not known, since libc waited for it.
    DeathOfChild,
    /// Empty. The job's outermost process exited with the status of that number.
    Failure,
    /// Empty. A launcher has run, and so the job may have a log already.
    Launch,
    /// An [`UntracedNote`](crate::UntracedNote).
    Untraced,
    /// Empty. A process became the user of that number, who has a spool of the same name.
    Guest,
    Mailbox,
    /// A link to the folder through which other hosts hand in their parts.
    Handover,
    /// A link to the log that has the spool's earlier parts.
    Published,
}

const KINDS: [(SpoolFile, &str); 14] = [
    (SpoolFile::State, "state"),
    (SpoolFile::Stateless, "stateless"),
    (SpoolFile::Part, "part"),
    (SpoolFile::Draft, "draft"),
    (SpoolFile::Leader, "leader"),
    (SpoolFile::Death, "death"),
    (SpoolFile::DeathOfChild, "death-of-child"),
    (SpoolFile::Failure, "failure"),
    (SpoolFile::Launch, "launch"),
    (SpoolFile::Untraced, "untraced"),
    (SpoolFile::Guest, "guest"),
    (SpoolFile::Mailbox, "mailbox"),
    (SpoolFile::Handover, "handover"),
    (SpoolFile::Published, "published"),
];

pub struct Listed {
    pub kind: SpoolFile,
    pub number: u32,
    pub id: u64,
    pub path: Text,
}

impl Listed {
    /// The room that it takes.
    pub(crate) fn bytes(&self) -> u64 {
        fs::lstat(&self.path[..]).map_or(0, |stat| stat.st_blocks as u64 * 512)
    }
}

/// Parts that take more than this are published although the job goes on.
const MOST_BYTES: u64 = 64 << 20;

pub(crate) enum Fullness {
    Small,
    Large,
}

#[derive(Clone, PartialEq)]
pub struct Spool {
    pub path: Text,
}

impl Spool {
    /// Makes it if it is missing, and checks that nobody else controls it.
    pub(crate) fn open(state_folder: &[u8], is_chosen: bool, name: &str) -> Result<Self, FolderError> {
        prepare_state_folder(state_folder, is_chosen)?;
        let spool = Self { path: path_in(state_folder, name) };
        spool.make().map(|()| spool)
    }

    /// This user's spools in a state folder, or in the folder of handovers.
    pub fn all_in(folder: &[u8]) -> Result<Vec<Self>, Errno> {
        Ok(Self::named_in(folder)?.filter(|spool| spool.is_ours() == Ok(true)).collect())
    }

    /// Whatever has the name of a spool.
    pub(crate) fn named_in(folder: &[u8]) -> Result<impl Iterator<Item = Self>, Errno> {
        let mut names = match system::names_in(folder, usize::MAX) {
            Err(Errno::NOENT) => Vec::new(),
            names => names?,
        };
        names.sort();
        // The user may have chosen a folder that holds other things too.
        let is_named_so = |name: &String| {
            let key = name.trim_end_matches(CLOSED).rsplit_once('_').map_or("", |(_, key)| key);
            key.len() == 16 && key.bytes().all(|digit| digit.is_ascii_hexdigit())
        };
        Ok(names.into_iter().filter(is_named_so).map(move |name| Self { path: path_in(folder, &name) }))
    }

    fn make(&self) -> Result<(), FolderError> {
        loop {
            match self.is_ours() {
                Ok(true) => return Ok(()),
                Ok(false) => return Err(FolderError::NotPrivate),
                Err(Errno::NOENT) => {}
                Err(error) => return Err(error.into()),
            }
            match fs::mkdir(&self.path[..], Mode::RWXU) {
                Err(Errno::EXIST) => {}
                // The umask may have taken our own access away.
                made => return Ok(made.map(|()| _ = fs::chmod(&self.path[..], Mode::RWXU))?),
            }
        }
    }

    pub(crate) fn is_ours(&self) -> Result<bool, Errno> {
        fs::lstat(&self.path[..]).map(|stat| system::is_owned(&stat, FileType::Directory, system::user()))
    }

    pub fn path_of(&self, kind: SpoolFile, number: u32, id: u64) -> Text {
        let extension = KINDS.iter().find(|known| known.0 == kind).map_or("", |known| known.1);
        path_in(&self.path, &format!("{number}-{id:016x}.{extension}"))
    }

    pub fn list(&self) -> Result<Vec<Listed>, Errno> {
        let listed = |name: &String| {
            let (stem, extension) = name.rsplit_once('.')?;
            let kind = KINDS.iter().find(|known| known.1 == extension)?.0;
            let (number, id) = stem.split_once('-')?;
            let (number, id) = (number.parse().ok()?, u64::from_str_radix(id, 16).ok()?);
            Some(Listed { kind, number, id, path: path_in(&self.path, name) })
        };
        Ok(system::names_in(&self.path, usize::MAX)?.iter().filter_map(listed).collect())
    }

    /// Only a first sieve, by the pids in the names.
    pub fn seems_abandoned(&self) -> bool {
        let entries = self.list().unwrap_or_default();
        let mut processes =
            entries.iter().filter(|entry| matches!(entry.kind, SpoolFile::State | SpoolFile::Leader));
        !processes.any(|entry| life::pid_exists(entry.number))
    }

    /// Makes a file in it. Whoever publishes a spool removes it when it is empty, so it may have to be made again.
    pub fn retrying<T, E>(&self, mut create: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        const TRIES: usize = 4;
        for _ in 1..TRIES {
            match create() {
                Err(_) if self.make().is_err() => break,
                Err(_) => {}
                created => return created,
            }
        }
        create()
    }

    /// It is refused if the file system can't spare the room.
    pub(crate) fn add(&self, part: &Part) -> io::Result<Fullness> {
        let (bytes, file_system) = (part.to_bytes()?, FileSystem::of(self.folder())?);
        let len = bytes.len().next_multiple_of(4096) as u64;
        if !file_system.has_room(len, len) {
            return Err(Errno::NOSPC.into());
        }
        self.retrying(|| self.store(&part.label, Durability::Cached, &mut |out| out.write_all(&bytes)))?;

        // Measuring takes a call for each part, so it is done about eight times while a spool fills.
        let is_due = part.label.identity.id % (file_system.share(MOST_BYTES) / 8).max(1) < len;
        Ok(if is_due { self.fullness() } else { Fullness::Small })
    }

    /// By the room that ended processes take: their parts, and the states of those that were killed.
    pub(crate) fn fullness(&self) -> Fullness {
        let entries = self.list().unwrap_or_default();
        let deaths = entries.iter().filter(|entry| entry.kind == SpoolFile::Death);
        let killed: BTreeSet<u32> = deaths.map(|entry| entry.number).collect();
        let is_ended = |entry: &&Listed| {
            matches!(entry.kind, SpoolFile::Part | SpoolFile::Untraced) || killed.contains(&entry.number)
        };
        let size: u64 = entries.iter().filter(is_ended).map(Listed::bytes).sum();
        let limit = FileSystem::of(self.folder()).map_or(MOST_BYTES, |found| found.share(MOST_BYTES));
        if size > limit { Fullness::Large } else { Fullness::Small }
    }

    /// The state folder that it is in.
    pub fn folder(&self) -> &[u8] {
        parent(&self.path)
    }

    /// Adds what `fill` writes as one part, synced. It fails if the folder is gone.
    pub fn hand_in(&self, label: &Label, fill: Fill) -> io::Result<()> {
        let labelled = &mut |out: &mut dyn Write| label.write(out).and_then(|()| fill(out));
        self.store(label, Durability::Synced, labelled)
    }

    fn store(&self, label: &Label, durability: Durability, fill: Fill) -> io::Result<()> {
        // With the time, since a publisher that is repeated must not replace what it handed in before.
        let id = label.identity.id ^ system::now() as u64;
        let [draft, part] =
            [SpoolFile::Draft, SpoolFile::Part].map(|kind| self.path_of(kind, label.identity.pid, id));
        FileWriter::create(&draft, 0o600, durability, None, fill)?;
        Ok(fs::rename(&draft[..], &part[..]).inspect_err(|_| _ = fs::unlink(&draft[..]))?)
    }

    /// Leaves one of the entries that are empty.
    pub fn note(&self, kind: SpoolFile, number: u32) {
        self.note_with_id(kind, number, 0);
    }

    pub(crate) fn note_with_id(&self, kind: SpoolFile, number: u32, id: u64) {
        let path = self.path_of(kind, number, id);
        if Fd::open(&path[..], OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL).is_err() {
            system::touch(&path);
        }
    }

    /// Only its holder may publish. It is beside the spool, whose time of modification stays that of the job's
    /// last sign of life.
    pub fn lock(&self) -> Result<Lock, Errno> {
        Lock::take(self.lock_path())
    }

    pub(crate) fn is_locked(&self) -> bool {
        fs::lstat(&self.lock_path()[..]).is_ok()
    }

    fn lock_path(&self) -> Text {
        Text([&self.path[..], b".lock"].concat())
    }

    /// Makes a folder that other hosts are likely to see, for them to hand their parts to this spool.
    pub fn open_handover(&self, variables: Variables) -> Option<Text> {
        let name = str::from_utf8(system::base_name(&self.path)).ok()?;
        let handovers = handover_folder(variables)?;
        // A home that does not exist here is not ours to make.
        fs::stat(parent(parent(parent(&handovers)))).ok()?;
        let handover = Self::open(&handovers, false, name).ok()?;
        match self.retrying(|| fs::symlink(&handover.path[..], &self.path_of(SpoolFile::Handover, 0, 0)[..]))
        {
            Ok(()) | Err(Errno::EXIST) => Some(handover.path),
            Err(_) => None,
        }
    }

    pub fn remove_if_empty(&self) {
        let _ = fs::rmdir(&self.path[..]);
    }
}

/// What the name of a handover ends in once nothing more is taken in.
pub(crate) const CLOSED: &str = ".closed";

/// Where this user's handovers are: under the home folder, which is the best guess at one that all hosts see.
pub fn handover_folder(variables: Variables) -> Option<Text> {
    let absolute = |name| variables(name).filter(|path| path.starts_with(b"/"));
    let cache =
        absolute("XDG_CACHE_HOME").map(Text::from).or_else(|| Some(path_in(absolute("HOME")?, ".cache")));
    Some(path_in(&cache?, "iotrace/handover"))
}
