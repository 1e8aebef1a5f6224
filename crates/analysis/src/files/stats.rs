//! The figures of one group of files or datasets in one layer.

use std::collections::BTreeSet;

use iotrace_counters::{Counter, Direction, Layer, Rank, Record, Text, Totals};
use iotrace_logfmt::Run;

use super::FileEntry;
use crate::layers::is_buffered;
use crate::software::is_software;
use crate::{Folding, Job, failures};

/// What all ranks and processes did to a group's files. Most getters return floats, which suit ratios and estimates
/// and don't overflow.
#[derive(Clone, Debug)]
pub struct FileGroupStats {
    /// The group's records, merged. The name is that of the first.
    pub(crate) merged: Record,
    /// One entry, added up record by record: in `merged`, one unmeasured value would hide the others.
    totals: Vec<Totals>,
    /// The runs that the records came from, as indexes into the job's.
    pub(crate) run_indexes: Vec<usize>,
    /// How many files or datasets the group has.
    pub files: i64,
    /// A series' pattern, until [`settle_name`](Self::settle_name). Other groups have no name.
    name: String,
    /// A bit for each part of the path, from the end, in which the files differ.
    varying: u64,
    /// Whether a series is code that the job loads, such as Python's modules.
    pub(crate) is_software: bool,
    /// Whether its files are together only because the job has too many series.
    pub(crate) is_left_over: bool,
    /// The series of files that the group belongs to. A series has one id in all layers, which its datasets share.
    pub(crate) series_ids: Vec<u64>,
    /// The number of the step whose use of the files this is; 0 where steps are not told apart.
    pub(crate) step: u32,
    /// Whether a run's log does not tell which calls of a stream reached the kernel, and how long those took.
    lacks_kernel_calls: bool,
    lacks_kernel_times: bool,
    /// Pairs of a file and a process that made any call on it.
    pub(crate) uses: f64,
    /// The opens in records that have writes. A file that was renamed has a record for each of its names.
    pub(crate) writers_opens: f64,
    /// Pairs of a file and a rank that moved bytes in it.
    file_rank_pairs: f64,
    files_with_data: f64,
    /// The ranks that have a record of their own.
    single_ranks: BTreeSet<u32>,
    /// These two are of the records that were reduced over all ranks.
    largest_launch: u32,
    most_active_ranks: f64,
    /// How far any rank read into each file, added up.
    pub(crate) read_extent: f64,
    /// How far each rank read into each file, added up.
    pub(crate) read_extent_of_ranks: f64,
}

impl FileGroupStats {
    /// An empty group, to which `first` is about to be added.
    pub(super) fn new(first: &Record) -> Self {
        let mut merged = first.clone();
        merged.retain(|_| false);
        Self {
            merged,
            totals: Vec::with_capacity(1),
            run_indexes: Vec::new(),
            files: 0,
            name: String::new(),
            varying: 0,
            is_software: false,
            is_left_over: false,
            series_ids: Vec::new(),
            step: 0,
            lacks_kernel_calls: false,
            lacks_kernel_times: false,
            uses: 0.0,
            writers_opens: 0.0,
            file_rank_pairs: 0.0,
            files_with_data: 0.0,
            single_ranks: BTreeSet::new(),
            largest_launch: 0,
            most_active_ranks: 0.0,
            read_extent: 0.0,
            read_extent_of_ranks: 0.0,
        }
    }

    pub(super) fn of_series(first: &Record, pattern: String, series_id: u64, step: u32) -> Self {
        let is_software = is_software(first.file_name(), first.get(Counter::WRITES) > 0, &[]);
        Self { name: pattern, is_software, series_ids: vec![series_id], step, ..Self::new(first) }
    }

    pub(super) fn add_file(&mut self, name: &[u8]) {
        self.files += 1;
        let is_slash = |byte: &u8| *byte == b'/';
        let parts = name.rsplit(is_slash).zip(self.merged.name.rsplit(is_slash));
        for (from_end, (theirs, ours)) in (0..u64::BITS).zip(parts) {
            self.varying |= u64::from(theirs != ours) << from_end;
        }
    }

    /// Keeps stars only where the files do differ: `run7/out_*.h5`, not `run*/out_*.h5`.
    pub(super) fn settle_name(&mut self, folding: &Folding) {
        let first = Text::from(folding.relative(&self.merged.name)).to_string();
        let depth = first.split('/').count();
        if self.files == 1 {
            self.name = first;
        } else if depth == self.name.split('/').count() && depth <= u64::BITS as usize {
            let parts = first.split('/').zip(self.name.split('/')).zip((0..depth).rev());
            let parts = parts.map(
                |((own, folded), from_end)| if self.varying >> from_end & 1 == 0 { own } else { folded },
            );
            self.name = parts.collect::<Vec<_>>().join("/");
        }
    }

    pub(super) fn add(&mut self, run_index: usize, record: &Record, totals: Totals) {
        self.merged.merge(record);
        totals.add_to(&mut self.totals);
        if totals.bytes_written > 0 {
            self.writers_opens +=
                record.get(Counter::OPENS).max(0) as f64 - record.get(Counter::DUPS).max(0) as f64;
        }
        if self.run_indexes.last() != Some(&run_index) {
            self.run_indexes.push(run_index);
        }
    }

    /// Notes which ranks worked in the record's file, whose entry is `file`, and how far they read.
    pub(super) fn add_ranks(&mut self, run: &Run, record: &Record, file: &mut FileEntry) {
        let active_ranks = active_ranks(run, record);
        if is_buffered(record.layer) {
            self.lacks_kernel_calls |= !run.schema.measures(record.layer, Counter::KERNEL_READS);
            self.lacks_kernel_times |= !run.schema.measures(record.layer, Counter::F_KERNEL_READ_TIME);
        }
        match record.rank {
            Rank::One(rank) => {
                self.single_ranks.insert(rank);
                self.uses += 1.0;
            }
            Rank::All => {
                self.uses += f64::from(run.info.ranks);
                self.largest_launch = self.largest_launch.max(run.info.ranks);
                self.most_active_ranks = self.most_active_ranks.max(active_ranks);
            }
        }
        if record.bytes() <= 0 {
            return;
        }
        let read = record.get(Counter::BYTES_READ);
        let read_extent =
            if read > 0 { record.get(Counter::MAX_BYTE_READ).saturating_add(1).max(0) } else { 0 };
        let further = (read_extent - file.read_extent).max(0) as f64;
        // Rank -1 becomes 1, since 0 is nobody.
        let rank = (record.rank.number() + 2) as u32;
        if rank == file.last_rank {
            self.read_extent_of_ranks += further * active_ranks;
        } else {
            self.file_rank_pairs += active_ranks;
            self.read_extent_of_ranks += read_extent as f64 * active_ranks;
        }
        self.files_with_data += f64::from(file.last_rank == 0);
        self.read_extent += further;
        (file.last_rank, file.read_extent) = (rank, file.read_extent.max(read_extent));
    }

    /// Several series of one layer as one, named for the folder that they have in common.
    pub(crate) fn pool<'a>(mut groups: impl Iterator<Item = &'a FileGroupStats>) -> Option<FileGroupStats> {
        let mut pool = groups.next()?.clone();
        for other in groups {
            pool.merged.merge(&other.merged);
            other.totals().add_to(&mut pool.totals);
            pool.run_indexes.extend(&other.run_indexes);
            pool.is_software &= other.is_software;
            pool.files += other.files;
            pool.uses += other.uses;
            pool.writers_opens += other.writers_opens;
            pool.series_ids.extend(&other.series_ids);
            pool.file_rank_pairs += other.file_rank_pairs;
            pool.files_with_data += other.files_with_data;
            pool.single_ranks.extend(&other.single_ranks);
            pool.largest_launch = pool.largest_launch.max(other.largest_launch);
            pool.most_active_ranks = pool.most_active_ranks.max(other.most_active_ranks);
            pool.read_extent += other.read_extent;
            pool.read_extent_of_ranks += other.read_extent_of_ranks;
            let folders = pool.name.split_inclusive('/').zip(other.name.split_inclusive('/'));
            let common = folders.take_while(|(ours, theirs)| ours == theirs && ours.ends_with('/'));
            pool.name = common.map(|(folder, _)| folder).chain(["*"]).collect();
        }
        Some(pool)
    }

    /// The name of its only file, or else its pattern. It is escaped, and relative to the working directory.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn layer(&self) -> Layer {
        self.merged.layer
    }

    pub fn totals(&self) -> Totals {
        self.totals[0]
    }

    pub(crate) fn runs<'a>(&self, job: &'a Job) -> impl Iterator<Item = &'a Run> {
        self.run_indexes.iter().map(|&index| &job.runs()[index])
    }

    /// `None` if any of the group's records or their logs lack the counter.
    pub(crate) fn measured(&self, job: &Job, counter: Counter) -> Option<i64> {
        let in_all_logs = self.runs(job).all(|run| run.schema.measures(self.layer(), counter));
        self.merged.measured(counter).filter(|_| in_all_logs)
    }

    /// How many ranks made any call on it.
    pub fn all_ranks(&self) -> i64 {
        self.largest_launch.max(self.single_ranks.len() as u32).into()
    }

    /// How many ranks did a real share of the work, at least 1.
    pub(crate) fn ranks(&self) -> f64 {
        self.most_active_ranks.max(self.single_ranks.len() as f64).max(1.0)
    }

    /// Calls that move no data. Of those, Darshan counts only opens, stats and seeks.
    pub(crate) fn metadata_calls(&self) -> f64 {
        self.get(Counter::META_CALLS).max(self.sum([Counter::OPENS, Counter::STATS, Counter::SEEKS]))
    }

    /// Metadata calls, and calls of any kind that failed.
    pub fn other_calls(&self) -> f64 {
        self.metadata_calls() + self.sum(failures::counters())
    }

    /// How many ranks moved bytes in each file, on average.
    pub(crate) fn ranks_per_file(&self) -> f64 {
        self.file_rank_pairs() / self.files_with_data.max(1.0)
    }

    /// Whether its files mostly have several ranks at work in them.
    pub(crate) fn is_shared(&self) -> bool {
        self.ranks_per_file() >= 1.5
    }

    /// Pairs of a file and a rank that moved bytes in it, at least 1.
    pub(crate) fn file_rank_pairs(&self) -> f64 {
        self.file_rank_pairs.max(1.0)
    }

    pub(crate) fn get(&self, counter: Counter) -> f64 {
        self.merged.get(counter).max(0) as f64
    }

    pub(crate) fn sum(&self, counters: impl IntoIterator<Item = Counter>) -> f64 {
        counters.into_iter().map(|counter| self.get(counter)).sum()
    }

    /// A counter of reads and its twin for writes, added.
    pub(crate) fn both(&self, counter: fn(Direction) -> Counter) -> f64 {
        self.sum(Direction::BOTH.map(counter))
    }

    /// Time in reads or in writes, without syncs.
    pub(crate) fn nanos(&self, direction: Direction) -> f64 {
        let totals = self.totals();
        direction.pick(totals.read_nanos, totals.write_nanos).max(0) as f64
    }

    /// In POSIX and stdio: the reads or writes that reached the kernel, a stream's flushes included.
    pub(crate) fn kernel_calls(&self, direction: Direction) -> f64 {
        let calls = self.get(direction.calls());
        if !is_buffered(self.layer()) {
            return calls;
        }
        let mut trips = self.get(direction.kernel_calls());
        if self.lacks_kernel_calls {
            // The usual buffer is assumed.
            trips = calls.min((self.get(direction.bytes()) / 4096.0).floor());
        }
        // A flush after a whole line finds a line-buffered stream empty.
        let flushes = if self.get(Counter::LINE_BUFFERED) > 0.0 { 0.0 } else { self.get(Counter::FLUSHES) };
        trips.max(direction.pick(0.0, flushes.min(calls)))
    }

    /// The time in those calls, without flushes.
    pub(crate) fn kernel_nanos(&self, direction: Direction) -> f64 {
        let is_known = is_buffered(self.layer()) && !self.lacks_kernel_times;
        if is_known {
            self.get(direction.kernel_time()).min(self.nanos(direction))
        } else {
            self.nanos(direction)
        }
    }

    /// Time in a library's calls that was not spent in the layers below it. `None` if the log does not tell.
    pub(crate) fn own_nanos(&self, job: &Job) -> Option<f64> {
        let inner = self.measured(job, Counter::F_INNER_TIME)?;
        Some(self.totals().nanos().saturating_sub(inner).max(0) as f64)
    }

    pub(crate) fn data_nanos(&self) -> f64 {
        self.nanos(Direction::Read) + self.nanos(Direction::Write)
    }
}

/// How many ranks did a real share of a record's work.
fn active_ranks(run: &Run, record: &Record) -> f64 {
    let ranks = f64::from(run.info.ranks.max(1));
    match (record.rank, record.get(Counter::MAX_RANK_BYTES).max(record.get(Counter::SLOWEST_RANK_BYTES))) {
        (Rank::One(_), _) => 1.0,
        (Rank::All, ..=0) => ranks,
        (Rank::All, most) => (record.bytes() as f64 / most as f64).round().clamp(1.0, ranks),
    }
}
