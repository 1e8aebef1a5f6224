//! One pass over a job's records, which pools them by series and layer.
//!
//! A file costs a few words. Counters are kept only per series, and the number of series is capped.

mod series;
mod stats;

use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Counter, Layer, Rank, Record};
use iotrace_logfmt::Run;

pub use stats::FileGroupStats;

use crate::Job;
use series::SeriesGrouper;

/// How many records have their files looked up together.
const BATCH: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct FileGroups {
    groups: Vec<FileGroupStats>,
    /// By run and rank: the longest time that it spent on one file, and that file's usage.
    longest: BTreeMap<(u64, u32), (i64, usize)>,
    /// By family and layer: the usage of the files themselves.
    of_files: HashMap<(usize, Layer), usize>,
}

impl FileGroups {
    pub(crate) fn of(job: &Job) -> Self {
        let (mut file_groups, mut grouper) = (Self::default(), SeriesGrouper::new(job));
        let mut files = foldhash::HashMap::<u64, Option<Seen>>::default();
        let key = |record: &Record| record.id.wrapping_add(record.layer as u64);
        for run in job.runs() {
            let mut records = job.records_of(run);
            let batches = std::iter::from_fn(|| {
                Some(Vec::from_iter(records.by_ref().take(BATCH))).filter(|batch| !batch.is_empty())
            });
            for batch in batches {
                // In a large table each first look waits for memory. Here those waits overlap.
                batch.iter().for_each(|record| _ = files.entry(key(record)).or_default());
                for record in batch {
                    let seen = files.entry(key(&record)).or_default().get_or_insert_with(|| {
                        let group = grouper.series_of(&record, &mut file_groups.groups);
                        file_groups.groups[group].add_file(&record.name);
                        Seen { group: group as u32, ..Seen::default() }
                    });
                    file_groups.groups[seen.group as usize].add(run, &record, seen);
                    file_groups.note_longest(run, &record, seen.group as usize);
                }
            }
        }
        for (index, group) in file_groups.groups.iter_mut().enumerate() {
            group.settle_name(&grouper.folding);
            file_groups.of_files.entry((group.series_ids[0], group.layer())).or_insert(index);
        }
        file_groups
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

    pub(crate) fn groups(&self) -> &[FileGroupStats] {
        &self.groups
    }

    /// What the same files saw in another layer.
    pub(crate) fn in_layer(&self, group: &FileGroupStats, layer: Layer) -> Option<&FileGroupStats> {
        self.of_files.get(&(*group.series_ids.first()?, layer)).map(|&index| &self.groups[index])
    }

    /// What the same files saw in POSIX and in stdio.
    pub(crate) fn in_lowest_layers(&self, group: &FileGroupStats) -> impl Iterator<Item = &FileGroupStats> {
        [Layer::Posix, Layer::Stdio].into_iter().filter_map(move |layer| self.in_layer(group, layer))
    }

    /// The series of the file that a rank of an MPI run spent the most time on.
    pub(crate) fn main_group_of(&self, run: u64, rank: u32) -> Option<&FileGroupStats> {
        self.longest.get(&(run, rank)).map(|&(_, index)| &self.groups[index])
    }
}

/// What is remembered of one file in one layer.
#[derive(Default)]
struct Seen {
    group: u32,
    /// Stands for the last rank that moved any bytes; 0 before the first.
    last_rank: u32,
    /// How far into the file anyone read.
    read_extent: i64,
}

#[cfg(test)]
mod tests {
    use super::series::{ALL_OTHERS, HEAVY_BYTES, ORDINARY_SERIES};
    use super::*;
    use crate::fixtures::{job, record};

    #[test]
    fn a_series_counts_files_once_and_tells_own_files_from_shared_ones() {
        let wrote = |rank, name| record(Layer::Posix, Rank::One(rank), name, &[(Counter::BYTES_WRITTEN, 10)]);
        let records =
            [wrote(0, "/w/a1"), wrote(0, "/w/a1"), wrote(1, "/w/a2"), wrote(0, "/w/b"), wrote(1, "/w/b")];
        let file_groups = FileGroups::of(&job(2, records));
        let facts =
            file_groups.groups().iter().map(|group| (group.name(), group.files, group.ranks_per_file()));
        assert_eq!(facts.collect::<Vec<_>>(), [("a*", 2, 1.0), ("b", 1, 2.0)]);
    }

    #[test]
    fn only_the_parts_of_a_path_that_vary_are_folded() {
        let names = ["/fs1/run7/a1.h5", "/fs1/run8/a1.h5", "/w/step3/b1", "/w/step3/b2"];
        let file_groups =
            FileGroups::of(&job(1, names.map(|name| record(Layer::Posix, Rank::One(0), name, &[]))));
        assert_eq!(
            Vec::from_iter(file_groups.groups().iter().map(FileGroupStats::name)),
            ["/fs1/run*/a1.h5", "step3/b*"]
        );
    }

    #[test]
    fn names_that_do_not_fold_are_capped_but_a_heavy_file_keeps_its_own() {
        let letters = |number: usize| {
            number.to_string().bytes().map(|digit| char::from(digit + 55)).collect::<String>()
        };
        let wrote =
            |name: &str, bytes| record(Layer::Posix, Rank::One(0), name, &[(Counter::BYTES_WRITTEN, bytes)]);
        let light = (0..12_000).map(|number| wrote(&format!("/w/{}/x", letters(number)), 1));
        let file_groups = FileGroups::of(&job(1, light.chain([wrote("/w/heavy", HEAVY_BYTES)])));
        let names: Vec<_> = file_groups.groups().iter().map(FileGroupStats::name).collect();
        assert_eq!(names[2 * ORDINARY_SERIES..], [ALL_OTHERS, "heavy"]);
        assert_eq!(
            file_groups.groups().iter().map(|group| group.total.bytes()).sum::<i64>(),
            12_000 + HEAVY_BYTES
        );
    }
}
