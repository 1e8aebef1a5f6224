//! The one aggregation of records by file. Summary, diagnosis, report, gate, diff and scale take their figures from it.
//!
//! A pass adds each record to the [`FileGroupStats`] of its file's group; callers differ only in how they group files.
//! Counters are kept for each group, and a file itself costs one [`FileEntry`].

mod series;
mod stats;

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use iotrace_counters::{Counter, Layer, Rank, Record, Totals};
use iotrace_logfmt::Run;

pub use stats::FileGroupStats;

use crate::Job;
use series::SeriesGrouper;

/// How many records have their files looked up together.
const BATCH: usize = 64;

/// A job's files and datasets in groups, each of one layer.
#[derive(Debug)]
pub struct FileGroups<'a> {
    pub(crate) job: &'a Job,
    pub(crate) groups: Vec<FileGroupStats>,
    pub(crate) entries: Vec<FileEntry>,
    /// By run and rank: the rank's longest time in one file, and the index of that file's group.
    longest: BTreeMap<(u64, u32), (i64, usize)>,
    /// By series id and step: the indexes of the groups that have those files or their datasets, in any layer.
    by_series_id: HashMap<(u64, u32), Vec<usize>>,
}

/// One file or dataset in one layer, without its name, which would take more memory than all the rest.
#[derive(Debug, Default)]
pub(crate) struct FileEntry {
    /// See [`file_id`].
    pub(crate) file_id: u64,
    pub(crate) record_id: u64,
    /// An index into [`FileGroups::groups`].
    pub(crate) group: u32,
    /// The last rank that moved bytes in the file, plus 2; 0 before the first.
    last_rank: u32,
    /// How far into the file any rank read.
    read_extent: i64,
    /// Time and bytes serve only to rank files, so single precision will do.
    pub(crate) nanos: f32,
    pub(crate) bytes: f32,
}

/// The same for a file in all layers and for the datasets in it, whichever tracer wrote the log.
pub(crate) fn file_id(record: &Record) -> u64 {
    Record::id_of(record.file_name())
}

impl<'a> FileGroups<'a> {
    /// A group for each series of names, such as `ckpt_*.h5`. The number of groups is capped.
    pub fn by_series(job: &'a Job) -> Self {
        let all = Self::by_series_in(job, &[]);
        let mut totals = Vec::new();
        all.groups.iter().for_each(|group| group.totals().add_to(&mut totals));
        job.remember_totals(totals);
        all
    }

    /// The same, with groups of their own for each step's use of the files. `None` if the job has only one step.
    pub(crate) fn by_step_and_series(job: &'a Job) -> Option<Self> {
        let steps = job.step_numbers();
        steps.iter().any(|&step| step != 0).then(|| Self::by_series_in(job, steps))
    }

    fn by_series_in(job: &'a Job, steps: &[u32]) -> Self {
        let mut grouper = SeriesGrouper::new(job);
        let mut all = Self::aggregate(
            job,
            steps,
            |_| true,
            |first, step, groups| grouper.series_of(first, step, groups),
        );
        for (index, group) in all.groups.iter_mut().enumerate() {
            group.settle_name(&grouper.folding);
            all.by_series_id.entry((group.series_ids[0], group.step)).or_default().push(index);
        }
        all
    }

    /// A group for each `key` of the `wanted` names. Both see a record's name, and must not go by its counters.
    /// `key` is asked once for each name in each layer.
    pub(crate) fn by_key<K: Hash + Eq>(
        job: &'a Job,
        wanted: impl Fn(&Record) -> bool + Copy,
        mut key: impl FnMut(&Record) -> K,
    ) -> Vec<FileGroupStats> {
        let mut indexes = foldhash::HashMap::default();
        let group_of = |first: &Record, _, groups: &mut Vec<FileGroupStats>| {
            *indexes.entry((key(first), first.layer)).or_insert_with(|| {
                groups.push(FileGroupStats::new(first));
                groups.len() - 1
            })
        };
        Self::aggregate(job, &[], wanted, group_of).groups
    }

    /// `group_of` gets the first record of each name, layer and step. It returns the index of a group, which it may add.
    /// `steps` has the step of each run, or is empty.
    fn aggregate(
        job: &'a Job,
        steps: &[u32],
        wanted: impl Fn(&Record) -> bool + Copy,
        mut group_of: impl FnMut(&Record, u32, &mut Vec<FileGroupStats>) -> usize,
    ) -> Self {
        let (groups, entries, longest, by_series_id) = Default::default();
        let mut all = Self { job, groups, entries, longest, by_series_id };
        let mut positions = foldhash::HashMap::<u64, usize>::default();
        for (run_index, run) in job.runs().iter().enumerate() {
            let (mut records, step) =
                (job.records_where(run, wanted), steps.get(run_index).copied().unwrap_or(0));
            while let batch @ [_, ..] = &Vec::from_iter(records.by_ref().take(BATCH))[..] {
                // In a large table each lookup waits for memory. In a loop of their own, those waits overlap.
                let found = Vec::from_iter(batch.iter().map(|record| {
                    let layer_and_step = u64::from(record.layer.number()) | u64::from(step) << 8;
                    let (key, next) =
                        (Record::id_of(&record.name).wrapping_add(layer_and_step), positions.len());
                    *positions.entry(key).or_insert(next)
                }));
                for (record, position) in batch.iter().zip(found) {
                    if position == all.entries.len() {
                        let group = group_of(record, step, &mut all.groups);
                        all.groups[group].add_file(&record.name);
                        let (file_id, record_id, group) = (file_id(record), record.id, group as u32);
                        all.entries.push(FileEntry { file_id, record_id, group, ..FileEntry::default() });
                    }
                    let (entry, totals) = (&mut all.entries[position], Totals::of(record));
                    entry.nanos += totals.outermost_nanos() as f32;
                    entry.bytes += totals.bytes_read as f32 + totals.bytes_written as f32;
                    let group = entry.group as usize;
                    all.groups[group].add(run_index, record, totals);
                    all.groups[group].add_ranks(run, record, entry);
                    all.note_longest(run, record, group);
                }
            }
        }
        all
    }

    fn note_longest(&mut self, run: &Run, record: &Record, group: usize) {
        if run.info.mpi && record.layer.is_lowest() {
            let (rank, nanos) = match record.rank {
                Rank::One(rank) => (rank, record.io_time()),
                Rank::All => {
                    (record.get(Counter::SLOWEST_RANK) as u32, record.get(Counter::F_SLOWEST_RANK_TIME))
                }
            };
            let longest = self.longest.entry((run.info.id, rank)).or_insert((nanos, group));
            *longest = (nanos, group).max(*longest);
        }
    }

    /// The groups that have the files of `group` or their datasets, in any layer.
    pub(crate) fn related(&self, group: &FileGroupStats) -> impl Iterator<Item = &FileGroupStats> + Clone {
        group.series_ids.first().into_iter().flat_map(|&id| self.of_series(id, group.step))
    }

    /// Whether no library above POSIX and stdio used the files of `group`.
    pub(crate) fn is_plain(&self, group: &FileGroupStats) -> bool {
        self.related(group).all(|other| other.layer().is_lowest())
    }

    /// The datasets or variables of the files of `group`, in the library of its layer.
    pub(crate) fn members(&self, group: &FileGroupStats) -> impl Iterator<Item = &FileGroupStats> + Clone {
        let library = group.layer().library();
        self.related(group)
            .filter(move |other| other.layer().has_members() && other.layer().library() == library)
    }

    /// One step's groups of a series, in any layer.
    pub(crate) fn of_series(&self, id: u64, step: u32) -> impl Iterator<Item = &FileGroupStats> + Clone {
        self.by_series_id.get(&(id, step)).into_iter().flatten().map(|&index| &self.groups[index])
    }

    /// The group that has the files of `group` in another layer.
    pub(crate) fn in_layer(&self, group: &FileGroupStats, layer: Layer) -> Option<&FileGroupStats> {
        self.related(group).find(|other| other.layer() == layer)
    }

    /// The groups that have the files of `group` in POSIX and in stdio.
    pub(crate) fn in_lowest_layers(&self, group: &FileGroupStats) -> impl Iterator<Item = &FileGroupStats> {
        self.related(group).filter(|other| other.layer().is_lowest())
    }

    /// The group of the file that a rank of an MPI run spent the most time on.
    pub(crate) fn main_group_of(&self, run: u64, rank: u32) -> Option<&FileGroupStats> {
        self.longest.get(&(run, rank)).map(|&(_, index)| &self.groups[index])
    }
}

#[cfg(test)]
mod tests;
