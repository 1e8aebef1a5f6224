//! Which steps wrote and which read each file, and whether the job deleted it again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iotrace_counters::{Counter, Direction, Kind, Layer, Rank, Record, Text};
use iotrace_logfmt::Run;
use serde::Serialize;

use crate::files::file_id;
use crate::units::last_part;
use crate::{FileGroups, Folding};

/// Files that are kept are listed if this much was written to them or read from them, a series' together.
const LARGE_BYTES: i64 = 1 << 20;

/// A file, or those files of a series that the same steps wrote and read.
#[derive(Clone, Debug, Serialize)]
pub struct FileFlow {
    /// A name or a pattern, escaped, and from the working directory.
    pub name: String,
    pub files: i64,
    pub fs_type: Option<Text>,
    pub writers: Vec<StepBytes>,
    pub readers: Vec<StepBytes>,
    /// Whether the job wrote it and then deleted it.
    pub temporary: bool,
    /// Whether it is temporary, and no two hosts used one file. So a node's own storage would do.
    pub local_candidate: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StepBytes {
    /// See [`Step::number`](super::Step::number).
    pub step: u32,
    pub bytes: i64,
}

/// What the whole job did to one file.
#[derive(Default)]
struct FileHistory<'a> {
    name: Text,
    /// The index of its series among the job's groups.
    group: usize,
    /// By direction.
    steps: [Vec<StepBytes>; 2],
    /// When the name was last opened or given to a file, and when it was last removed.
    named_at: i64,
    removed_at: i64,
    /// The first host that moved bytes in it, and whether any other did.
    host: Option<&'a Text>,
    is_on_several_hosts: bool,
}

impl FileFlow {
    pub(super) fn all(file_groups: &FileGroups) -> Vec<Self> {
        let (job, folding) = (file_groups.job, Folding::of(file_groups.job.runs()));
        let mut alike = BTreeMap::<_, Vec<FileHistory>>::new();
        for file in histories(file_groups) {
            let steps = file.steps.each_ref().map(|steps| Vec::from_iter(steps.iter().map(|side| side.step)));
            let series_id = file_groups.groups[file.group].series_ids[0];
            alike.entry((series_id, steps, file.is_temporary())).or_default().push(file);
        }
        let flow = |((_, _, temporary), files): ((_, _, bool), Vec<FileHistory>)| {
            let groups = files.iter().map(|file| &file_groups.groups[file.group]);
            let series =
                groups.max_by_key(|group| group.files).filter(|group| temporary || !group.is_software)?;
            let [readers, writers] = Direction::BOTH.map(|direction| {
                let mut sums = Vec::new();
                files
                    .iter()
                    .flat_map(|file| &file.steps[direction as usize])
                    .for_each(|side| side.add_to(&mut sums));
                sums
            });
            let name = match &files[..] {
                [only] => Text::from(folding.relative(&only.name)).to_string(),
                _ => series.name().to_owned(),
            };
            let fs_type = series.mount(job).map(|mount| mount.fs_type.clone());
            let local_candidate = temporary && !files.iter().any(|file| file.is_on_several_hosts);
            Some(Self {
                name,
                files: files.len() as i64,
                fs_type,
                writers,
                readers,
                temporary,
                local_candidate,
            })
        };
        let mut flows = Vec::from_iter(alike.into_iter().filter_map(flow));
        flows.retain(|flow| flow.temporary || flow.bytes_written().max(flow.bytes_read()) >= LARGE_BYTES);
        flows.sort_by_cached_key(|flow| {
            (Reverse(flow.bytes_written().saturating_add(flow.bytes_read())), flow.name.clone())
        });
        flows
    }

    pub fn bytes_written(&self) -> i64 {
        total(&self.writers)
    }

    pub fn bytes_read(&self) -> i64 {
        total(&self.readers)
    }
}

fn total(steps: &[StepBytes]) -> i64 {
    steps.iter().map(|side| side.bytes).fold(0, i64::saturating_add)
}

impl StepBytes {
    /// Keeps `sums` in the order of the steps.
    fn add_to(self, sums: &mut Vec<Self>) {
        match sums.binary_search_by_key(&self.step, |sum| sum.step) {
            Ok(at) => sums[at].bytes = sums[at].bytes.saturating_add(self.bytes),
            Err(at) => sums.insert(at, self),
        }
    }
}

/// Of the files in which bytes moved.
fn histories<'a>(file_groups: &FileGroups<'a>) -> impl Iterator<Item = FileHistory<'a>> {
    let (job, mut files) = (file_groups.job, foldhash::HashMap::default());
    for entry in &file_groups.entries {
        let group = entry.group as usize;
        if entry.bytes > 0.0 && file_groups.groups[group].layer().is_lowest() {
            files.insert(entry.file_id, FileHistory { group, ..FileHistory::default() });
        }
    }
    for (run, &step) in job.runs().iter().zip(job.step_numbers()) {
        let hosts = BTreeMap::from_iter(run.processes.iter().map(|process| (process.rank, &process.host)));
        let only_host =
            hosts.values().next().copied().filter(|first| hosts.values().all(|host| host == first));
        for record in job.records_where(run, |record| record.layer.is_lowest() && record.kind == Kind::File) {
            let host = match record.rank {
                Rank::One(rank) => hosts.get(&rank).copied(),
                Rank::All => only_host,
            };
            if let Some(file) = files.get_mut(&file_id(&record)) {
                file.add(run, step + 1, host, record);
            }
        }
    }
    files.into_values().filter(|file| !file.name.is_empty())
}

impl<'a> FileHistory<'a> {
    /// `host` is `None` for a record of several hosts.
    fn add(&mut self, run: &Run, step: u32, host: Option<&'a Text>, record: Record) {
        for direction in Direction::BOTH {
            if let bytes @ 1.. = record.get(direction.bytes()) {
                StepBytes { step, bytes }.add_to(&mut self.steps[direction as usize]);
                self.is_on_several_hosts |= host.is_none_or(|host| *self.host.get_or_insert(host) != host);
            }
        }
        // Duplicates and streams of an open descriptor count as opens, and may be made after the name is gone.
        let by_name =
            record.get(Counter::OPENS).saturating_sub(record.sum([Counter::DUPS, Counter::FDOPENS]));
        let opened = match by_name {
            ..=0 => 0,
            1 => record.get(Counter::F_OPEN_START_TIMESTAMP),
            _ => record.get(Counter::F_OPEN_END_TIMESTAMP),
        };
        self.named_at = self.named_at.max(opened).max(record.get(Counter::F_RENAME_TARGET_TIMESTAMP));
        if record.layer == Layer::POSIX && record.get(Counter::UNLINKS) > 0 {
            // Of an older log, it is only known that this came after the run's start.
            self.removed_at = self.removed_at.max(record.get(Counter::F_UNLINK_TIMESTAMP).max(run.start()));
        }
        self.name = record.name;
    }

    fn is_temporary(&self) -> bool {
        // This is what the kernel calls a file of `tmpfile` or `O_TMPFILE`, which never had a name.
        let inode = last_part(&self.name).strip_prefix(b"#");
        let is_unnamed = inode.is_some_and(|inode| !inode.is_empty() && inode.iter().all(u8::is_ascii_digit));
        !self.steps[Direction::Write as usize].is_empty() && (is_unnamed || self.removed_at > self.named_at)
    }
}
