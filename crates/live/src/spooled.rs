//! The processes that have counts in a node's spools, for a reader who only looks, and may be root.

use iotrace_counters::Record;
use iotrace_logfmt::Log;
use rustix::fs::{self, FileType, OFlags};
use rustix::io::Errno;

use crate::part::StoredPart;
use crate::spool::Listed;
use crate::system::Fd;
use crate::{Identity, Snapshot, Spool, SpoolFile};

/// A user's file may claim any length, and must not make root read far more than it takes up.
const MOST_UNBACKED_BYTES: u64 = 256 << 20;

pub struct SpooledProcess {
    pub identity: Identity,
    source: Source,
}

enum Source {
    State(Snapshot),
    Part(StoredPart),
}

impl Spool {
    /// The spools in a state folder, each with its owner.
    pub fn of_all_users(folder: &[u8]) -> Result<Vec<(Self, u32)>, Errno> {
        let with_owner = |spool: Self| {
            let stat = fs::lstat(&spool.path[..]).ok()?;
            (FileType::from_raw_mode(stat.st_mode) == FileType::Directory).then_some((spool, stat.st_uid))
        };
        Ok(Self::named_in(folder)?.filter_map(with_owner).collect())
    }

    /// Running or ended, from the files that `owner` owns. One that is just ending may come twice, or not at all.
    pub fn processes(&self, owner: u32) -> impl Iterator<Item = SpooledProcess> {
        self.list()
            .unwrap_or_default()
            .into_iter()
            .filter_map(move |entry| SpooledProcess::read(&entry, owner))
    }
}

impl SpooledProcess {
    fn read(entry: &Listed, owner: u32) -> Option<Self> {
        matches!(entry.kind, SpoolFile::State | SpoolFile::Part).then_some(())?;
        let (fd, stat) = Fd::open_owned(&entry.path, OFlags::RDONLY, owner).ok()?;
        let len = Some(stat.st_size as u64)
            .filter(|&len| len <= stat.st_blocks as u64 * 512 + MOST_UNBACKED_BYTES)?;
        if entry.kind == SpoolFile::Part {
            let part = StoredPart::read(&fd, &entry.path, owner, 0..len).ok()?;
            return Some(Self { identity: part.label.identity.clone(), source: Source::Part(part) });
        }
        let state = Snapshot::from_bytes(&fd.read_at(0, len as usize).ok()?).ok()?;
        Some(Self { identity: state.identity.clone(), source: Source::State(state) })
    }

    /// Whether its counts are those that it ended with.
    pub fn is_final(&self) -> bool {
        matches!(self.source, Source::Part(_))
    }

    /// Gives none from the reduced log of a launch, where this process's share can't be told from the others'.
    pub fn records(&self, mut each: impl FnMut(&Record)) {
        match &self.source {
            Source::State(state) => drop(state.read(|_, record| each(record))),
            Source::Part(part) => {
                let mut bytes = Vec::new();
                let log = part.copy_log(&mut bytes).ok().and_then(|()| Log::from_bytes(&bytes).ok());
                for run in log.iter().flat_map(|log| &log.runs) {
                    if matches!(&run.processes[..], [only] if only.id == self.identity.id) {
                        run.records().for_each(|record| each(&record));
                    }
                }
            }
        }
    }
}
