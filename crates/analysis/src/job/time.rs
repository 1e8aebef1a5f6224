//! Time in I/O, and rates. Layers nest and processes overlap, so neither's times can simply be added up.
//!
//! A job's *I/O time* is the run time that went on I/O: a run waits for its busiest thread, and runs that overlap for the
//! busiest of them. A layer's is the same with that layer's calls alone, and its *rate* is its bytes over that time.

use std::collections::{BTreeMap, BTreeSet};

use iotrace_counters::{Counter, Layer, NANOS_PER_SECOND, Rank, Totals};
use iotrace_logfmt::{Process, Run};

use super::Job;

/// Time in the calls of `totals`, which are some of `job`'s, with no nested call counted twice.
pub(crate) fn io_nanos(job: &Job, totals: &[Totals]) -> i64 {
    time_in(totals.iter(), is_nesting_known(job.main_run()))
}

/// Darshan does not record which calls were made inside others.
pub(super) fn is_nesting_known(run: &Run) -> bool {
    run.schema.layers().iter().any(|layer| run.schema.measures(layer, Counter::F_NESTED_TIME))
}

/// Never less than one level's own time, which is all there is to go by when nesting is not known, or when the
/// outer layer is not selected.
pub(super) fn time_in<'a>(totals: impl Iterator<Item = &'a Totals>, nesting_known: bool) -> i64 {
    let (mut levels, mut outermost) = ([0_i64; Layer::LIMIT], 0_i64);
    for totals in totals {
        let level = usize::from(totals.layer.level());
        levels[level] = levels[level].saturating_add(totals.nanos());
        outermost = outermost.saturating_add(totals.outermost_nanos());
    }
    levels.into_iter().fold(if nesting_known { outermost } else { 0 }, i64::max)
}

impl Job {
    /// Time in the selected records' calls, added up over all threads and ranks.
    pub fn io_nanos(&self) -> i64 {
        io_nanos(self, self.totals())
    }

    /// An estimate of how much of the run time the selected I/O took. It is at most [`wall_nanos`](Self::wall_nanos).
    pub fn elapsed_io_nanos(&self) -> i64 {
        ((self.io_nanos() as f64 / self.concurrency()) as i64).min(self.wall_nanos())
    }

    /// `None` if it moved no bytes, or took no time.
    pub(crate) fn bytes_per_second(&self, totals: &Totals) -> Option<f64> {
        let bytes = totals.bytes_read.saturating_add(totals.bytes_written);
        let elapsed = (totals.nanos() as f64 / self.concurrency_in(Some(totals.layer)))
            .min(self.wall_nanos().max(1) as f64);
        (bytes > 0 && elapsed > 0.0).then(|| bytes as f64 / elapsed * NANOS_PER_SECOND as f64)
    }

    /// What to divide a time that was added up over threads and ranks by, to estimate the run time that it took.
    pub(crate) fn concurrency(&self) -> f64 {
        self.concurrency_in(None)
    }

    /// The same for the time in POSIX and stdio.
    pub(crate) fn concurrency_below_libraries(&self) -> f64 {
        let lowest = self.totals().iter().filter(|totals| totals.layer.is_lowest());
        lowest
            .max_by_key(|totals| totals.nanos())
            .map_or(1.0, |totals| self.concurrency_in(Some(totals.layer)))
    }

    /// The same for one layer's time. It is 1 where one aggregator makes all of that layer's calls.
    pub(crate) fn concurrency_in(&self, layer: Option<Layer>) -> f64 {
        let of_threads = self.side_by_side(layer, true);
        if !self.selection.is_by_path() && !self.selection.is_by_rank() {
            return of_threads.unwrap_or(self.main_run().info.ranks.max(1).into());
        }
        // The totals of processes know no files, so the ranks come from the records, and only the threads from there.
        let threads_per_rank =
            of_threads.zip(self.side_by_side(layer, false)).map_or(1.0, |(threads, ranks)| threads / ranks);
        let layer = layer
            .or_else(|| self.totals().iter().max_by_key(|totals| totals.nanos()).map(|totals| totals.layer));
        layer.and_then(|layer| self.ranks_at_work().get(&layer)).unwrap_or(&1.0) * threads_per_rank
    }

    /// From the totals of the selected processes, or with `by_thread` of their threads.
    pub(super) fn side_by_side(&self, layer: Option<Layer>, by_thread: bool) -> Option<f64> {
        let is_wanted = |totals: &&Totals| {
            layer.map_or(self.selection.has_layer(totals.layer), |layer| totals.layer == layer)
        };
        let (mut summed, mut spans) = (0.0, Vec::new());
        for run in self.runs() {
            let is_nesting_known = is_nesting_known(run);
            let time = |totals: &[Totals]| time_in(totals.iter().filter(is_wanted), is_nesting_known);
            let busiest = |process: &Process| {
                let threads = process.threads.iter().filter(|_| by_thread).map(|thread| time(&thread.totals));
                threads.max().filter(|&time| time > 0).unwrap_or_else(|| time(&process.totals))
            };
            let selected = || run.processes.iter().filter(|process| self.has_process(process));
            summed += selected().map(|process| time(&process.totals) as f64).sum::<f64>();
            spans.push((run.start(), run.end(), selected().map(busiest).max().unwrap_or(0)));
        }
        Some(busy_nanos(&spans)).filter(|&elapsed| elapsed > 0.0).map(|elapsed| (summed / elapsed).max(1.0))
    }

    /// A run waits for the slowest rank in each file that all shared, and for the slowest in the other files together.
    fn ranks_at_work(&self) -> &BTreeMap<Layer, f64> {
        self.ranks_at_work.get_or_init(|| {
            let mut layers = BTreeMap::<Layer, (f64, Vec<_>)>::new();
            for run in self.runs() {
                let mut times = BTreeMap::<Layer, BTreeMap<Rank, i64>>::new();
                for record in self.records_of(run) {
                    let nanos = Totals::of(&record).nanos();
                    let slowest = record
                        .get(Counter::F_SLOWEST_RANK_TIME)
                        .max(nanos / i64::from(run.info.ranks.max(1)));
                    let time = times.entry(record.layer).or_default().entry(record.rank).or_default();
                    *time = time.saturating_add(if record.rank == Rank::All { slowest } else { nanos });
                    layers.entry(record.layer).or_default().0 += nanos as f64;
                }
                for (layer, mut ranks) in times {
                    let shared = ranks.remove(&Rank::All).unwrap_or(0);
                    let busiest = shared.saturating_add(ranks.into_values().max().unwrap_or(0));
                    layers.entry(layer).or_default().1.push((run.start(), run.end(), busiest));
                }
            }
            let ranks = |(summed, spans): (f64, Vec<_>)| (summed / busy_nanos(&spans).max(1.0)).max(1.0);
            layers.into_iter().map(|(layer, times)| (layer, ranks(times))).collect()
        })
    }
}

/// For spans of `(start, end, busy)`, each evenly busy: the time integral of the busiest one's share.
pub(crate) fn busy_nanos(spans: &[(i64, i64, i64)]) -> f64 {
    let mut edges = Vec::new();
    for (index, &(start, end, busy)) in spans.iter().enumerate().filter(|(_, span)| span.0 < span.1) {
        let share = (busy.max(0) as f64 / end.saturating_sub(start) as f64).min(1.0);
        // The bits of floats that are not negative sort as the floats do.
        edges.extend([start, end].map(|time| (time, (share.to_bits(), index))));
    }
    edges.sort_unstable();
    let (mut alive, mut total, mut before) = (BTreeSet::<(u64, usize)>::new(), 0.0, 0);
    for (time, span) in edges {
        total += alive
            .last()
            .map_or(0.0, |&(share, _)| f64::from_bits(share) * time.saturating_sub(before) as f64);
        before = time;
        if !alive.remove(&span) {
            alive.insert(span);
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use iotrace_counters::Record;

    use super::*;

    fn totals(layer: Layer, time: i64, nested: i64) -> Totals {
        let mut record = Record::new(layer, Rank::All, "/file");
        record.set(Counter::F_WRITE_TIME, time);
        record.set(Counter::F_NESTED_TIME, nested);
        Totals::of(&record)
    }

    #[test]
    fn nested_time_counts_once() {
        let stack = [totals(Layer::POSIX, 70, 60), totals(Layer::MPI_IO, 80, 80), totals(Layer::H5D, 100, 0)];
        assert_eq!(time_in(stack.iter(), true), 110);
        assert_eq!(time_in(stack[..1].iter(), true), 70);
        assert_eq!(time_in(stack.iter(), false), 100);
    }

    #[test]
    fn runs_in_a_row_add_up_and_runs_side_by_side_do_not() {
        assert_eq!(busy_nanos(&[(0, 100, 50), (100, 200, 25)]), 75.0);
        assert_eq!(busy_nanos(&[(0, 100, 50), (0, 100, 25)]), 50.0);
        assert_eq!(busy_nanos(&[(0, 400, 0), (100, 200, 25)]), 25.0);
    }
}
