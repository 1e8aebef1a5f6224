//! What each file system gave a job: its calls in POSIX and stdio, their times, and the rates that follow.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Direction, Kind, NANOS_PER_SECOND, Record};
use iotrace_logfmt::Mount;

use crate::layers::is_buffered;
use crate::{FileGroupStats, FileGroups, Job};

/// In calls of this size, the time goes to the data and not to the call.
pub(crate) const LARGE_CALL_BYTES: f64 = (256 << 10) as f64;

/// Calls that reached the kernel in one direction. Time is added up over ranks and threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transfers {
    pub calls: f64,
    pub bytes: f64,
    pub nanos: f64,
}

impl Transfers {
    /// For a group of POSIX or stdio. Flushes are writes, and so is a close after much data, in which a networked file
    /// system sends it.
    pub(crate) fn of(group: &FileGroupStats, direction: Direction) -> Self {
        let flushing = if is_buffered(group.layer()) { group.totals().sync_nanos as f64 } else { 0.0 };
        Self {
            calls: group.kernel_calls(direction),
            bytes: group.get(direction.bytes()),
            nanos: group.kernel_nanos(direction) + direction.pick(0.0, flushing + sending_nanos(group)),
        }
    }

    pub fn mean_size(self) -> f64 {
        self.bytes / self.calls.max(1.0)
    }

    fn add(&mut self, more: Self) {
        *self = Self {
            calls: self.calls + more.calls,
            bytes: self.bytes + more.bytes,
            nanos: self.nanos + more.nanos,
        };
    }
}

fn sending_nanos(group: &FileGroupStats) -> f64 {
    let is_much = group.get(Counter::BYTES_WRITTEN) >= LARGE_CALL_BYTES * group.get(Counter::CLOSES);
    let nanos = if is_much { group.get(Counter::F_CLOSE_TIME) } else { 0.0 };
    nanos.min(group.totals().meta_nanos.max(0) as f64)
}

#[derive(Debug, Default)]
pub struct MountStats {
    /// `None` for standard streams, and for files whose mount the log does not tell.
    pub mount: Option<Mount>,
    pub names: i64,
    /// By direction.
    pub transfers: [Transfers; 2],
    /// Those of them that were of files with large calls.
    pub(crate) large: [Transfers; 2],
    pub sync_nanos: f64,
    pub other_calls: f64,
    pub meta_nanos: f64,
    /// Time in calls that a stream's buffer served.
    pub(crate) formatting_nanos: f64,
    /// The times in reads, writes, syncs, metadata calls and formatting, each file's divided among the ranks that shared that work.
    pub(crate) of_one_rank: [f64; 5],
    /// The mean time of an open, in the files where that was least.
    pub(crate) open_nanos: Option<f64>,
    /// How many ranks or threads worked on it side by side, at least 1.
    pub(crate) side_by_side: f64,
}

impl MountStats {
    /// The mount with the most time first.
    pub fn all(job: &Job) -> Vec<Self> {
        let point = |first: &Record| {
            job.runs().iter().find_map(|run| mount_of(run, first)).map(|mount| mount.point.clone())
        };
        Self::of(job, &FileGroups::by_key(job, |record| record.layer.is_lowest(), point))
    }

    /// Each group counts on the mount of its first file.
    pub(crate) fn of(job: &Job, groups: &[FileGroupStats]) -> Vec<Self> {
        let (mut mounts, ranks) = (BTreeMap::<_, Self>::new(), f64::from(job.main_run().info.ranks.max(1)));
        let concurrency = job.concurrency_below_libraries();
        for group in groups.iter().filter(|group| group.layer().is_lowest()) {
            let mount = group.mount(job);
            let stats = mounts.entry(mount.map(|mount| &mount.point)).or_default();
            stats.mount = mount.cloned();
            stats.add(group);
            stats.side_by_side = stats
                .side_by_side
                .max(concurrency.min(group.ranks() * (concurrency / ranks).max(1.0)))
                .max(1.0);
        }
        let mut mounts = Vec::from_iter(mounts.into_values());
        mounts.sort_by(|one, other| other.nanos().total_cmp(&one.nanos()));
        mounts
    }

    fn add(&mut self, group: &FileGroupStats) {
        for direction in Direction::BOTH {
            let transfers = Transfers::of(group, direction);
            self.transfers[direction as usize].add(transfers);
            let formatting = group.nanos(direction) - group.kernel_nanos(direction);
            self.formatting_nanos += formatting;
            self.of_one_rank[4] += formatting / group.ranks();
            self.of_one_rank[direction as usize] += transfers.nanos / group.ranks();
            if transfers.calls > 0.0 && transfers.mean_size() >= LARGE_CALL_BYTES {
                self.large[direction as usize].add(transfers);
            }
        }
        let totals = group.totals();
        self.names = self.names.saturating_add(group.files);
        let sync_nanos = if is_buffered(group.layer()) { 0.0 } else { totals.sync_nanos.max(0) as f64 };
        let meta_nanos = totals.meta_nanos.max(0) as f64 - sending_nanos(group);
        self.sync_nanos += sync_nanos;
        self.meta_nanos += meta_nanos;
        self.other_calls += group.other_calls();
        self.of_one_rank[2] += sync_nanos / group.ranks();
        self.of_one_rank[3] += meta_nanos / group.all_ranks().max(1) as f64;
        let opens = group.get(Counter::OPENS) - group.sum([Counter::DUPS, Counter::FDOPENS]);
        let open_nanos = (opens > 0.0).then(|| group.get(Counter::F_OPEN_TIME) / opens);
        self.open_nanos = self.open_nanos.into_iter().chain(open_nanos).reduce(f64::min);
    }

    /// Added up over ranks and threads.
    pub fn nanos(&self) -> f64 {
        self.transfers.iter().map(|transfers| transfers.nanos).sum::<f64>()
            + self.sync_nanos
            + self.meta_nanos
    }

    /// Of the whole job, while it was in those calls.
    pub fn bytes_per_second(&self, direction: Direction) -> Option<f64> {
        let Transfers { bytes, nanos, .. } = self.transfers[direction as usize];
        (bytes > 0.0 && nanos > 0.0).then(|| bytes / nanos * self.side_by_side * NANOS_PER_SECOND as f64)
    }
}

fn mount_of<'a>(run: &'a iotrace_logfmt::Run, record: &Record) -> Option<&'a Mount> {
    run.info.mount_of(record.file_name()).filter(|_| record.kind != Kind::Standard)
}

impl FileGroupStats {
    /// That of its first file.
    pub(crate) fn mount<'a>(&self, job: &'a Job) -> Option<&'a Mount> {
        self.runs(job).find_map(|run| mount_of(run, &self.merged))
    }
}
