//! One layer of a job, folded as by darshan-parser's `--total`, `--file` and `--perf`.

use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Counter, Layer, NOT_MEASURED, Rank, Record, Totals};
use serde::Serialize;

use crate::{Job, seconds};

const MIB: f64 = (1 << 20) as f64;

#[derive(Debug)]
pub struct Module {
    /// All records merged. Ranks are compared only if they are all of one file.
    pub total: Record,
    /// `total`, `read_only`, `write_only`, `read_write`, `unique` and `shared`.
    pub files: [(&'static str, FileClass); 6],
    pub performance: Performance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FileClass {
    pub file_count: i64,
    pub total_bytes: i64,
    /// -1 in layers that know no offsets.
    pub max_byte_offset: i64,
}

/// Named as darshan-parser names them. Times are seconds.
#[derive(Debug, Default, Serialize)]
pub struct Performance {
    pub total_bytes: i64,
    /// Of the rank with the most time in files that were not reduced over all ranks.
    pub slowest_rank_io_time: f64,
    pub slowest_rank_meta_only_time: f64,
    pub slowest_rank_rw_only_time: f64,
    pub slowest_rank: u32,
    /// The slowest rank's time in each of the other files, added up.
    pub time_by_slowest: f64,
    pub agg_time_by_slowest: f64,
    /// MiB/s.
    pub agg_perf_by_slowest: f64,
}

#[derive(Default)]
struct FileSums {
    read: i64,
    written: i64,
    max_byte: Option<i64>,
    shared: bool,
}

#[derive(Default)]
struct ModuleSums {
    total: Option<Record>,
    files: HashMap<u64, FileSums>,
    /// Metadata and data time, by the run's index and the rank.
    ranks: BTreeMap<(usize, u32), (i64, i64)>,
    shared_nanos: i64,
}

impl Module {
    /// One for each layer that has a selected record.
    pub fn all_of(job: &Job) -> Vec<Module> {
        let mut sums = BTreeMap::<Layer, ModuleSums>::new();
        for (position, run) in job.runs().iter().enumerate() {
            for record in job.records_of(run) {
                let max_byte =
                    [Counter::MAX_BYTE_READ, Counter::MAX_BYTE_WRITTEN].map(|max| run.measured(&record, max));
                sums.entry(record.layer).or_default().add(position, record, max_byte[0].max(max_byte[1]));
            }
        }
        sums.into_values().filter_map(ModuleSums::finish).collect()
    }
}

impl ModuleSums {
    fn add(&mut self, run: usize, record: Record, max_byte: Option<i64>) {
        let file = self.files.entry(record.id).and_modify(|file| file.shared = true).or_default();
        let totals = Totals::of(&record);
        file.read = file.read.saturating_add(totals.bytes_read);
        file.written = file.written.saturating_add(totals.bytes_written);
        file.max_byte = file.max_byte.max(max_byte);
        match record.rank {
            Rank::All => {
                file.shared = true;
                self.shared_nanos =
                    self.shared_nanos.saturating_add(record.get(Counter::F_SLOWEST_RANK_TIME));
            }
            Rank::One(rank) => {
                let (meta, data) = self.ranks.entry((run, rank)).or_default();
                *meta = meta.saturating_add(record.get(Counter::F_META_TIME));
                *data = data.saturating_add(record.sum([Counter::F_READ_TIME, Counter::F_WRITE_TIME]));
            }
        }
        let one_file = self.files.len() == 1;
        let record = if one_file { record.into_shared() } else { record };
        match &mut self.total {
            None => self.total = Some(record),
            Some(total) => {
                if !one_file {
                    total.forget_ranks();
                }
                total.merge(&record);
            }
        }
    }

    fn finish(mut self) -> Option<Module> {
        let mut total = self.total.take()?;
        if self.files.len() > 1 {
            let extremes = [
                Counter::FASTEST_RANK,
                Counter::FASTEST_RANK_BYTES,
                Counter::SLOWEST_RANK,
                Counter::SLOWEST_RANK_BYTES,
            ];
            extremes.into_iter().for_each(|counter| total.set(counter, NOT_MEASURED));
        }
        let files = [
            ("total", self.class(|_| true)),
            ("read_only", self.class(|file| file.read > 0 && file.written <= 0)),
            ("write_only", self.class(|file| file.read <= 0 && file.written > 0)),
            ("read_write", self.class(|file| file.read > 0 && file.written > 0)),
            ("unique", self.class(|file| !file.shared)),
            ("shared", self.class(|file| file.shared)),
        ];
        Some(Module { performance: self.performance(total.bytes()), total, files })
    }

    fn class(&self, belongs: fn(&FileSums) -> bool) -> FileClass {
        let files = || self.files.values().filter(|file| belongs(file));
        FileClass {
            file_count: files().count() as i64,
            total_bytes: files().flat_map(|file| [file.read, file.written]).fold(0, i64::saturating_add),
            max_byte_offset: files().map(|file| file.max_byte.unwrap_or(-1)).max().unwrap_or(0),
        }
    }

    fn performance(&self, total_bytes: i64) -> Performance {
        // Backwards, so that the lowest rank wins a tie.
        let slowest = self.ranks.iter().rev().max_by_key(|(_, (meta, data))| meta.saturating_add(*data));
        let (rank, (meta, data)) = slowest.map_or((0, (0, 0)), |(&(_, rank), &times)| (rank, times));
        let (unique, shared) = (seconds::of(meta) + seconds::of(data), seconds::of(self.shared_nanos));
        let time = unique + shared;
        Performance {
            total_bytes,
            slowest_rank_io_time: unique,
            slowest_rank_meta_only_time: seconds::of(meta),
            slowest_rank_rw_only_time: seconds::of(data),
            slowest_rank: rank,
            time_by_slowest: shared,
            agg_time_by_slowest: time,
            agg_perf_by_slowest: if time > 0.0 { total_bytes as f64 / MIB / time } else { 0.0 },
        }
    }
}
