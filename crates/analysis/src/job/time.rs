//! Time in I/O. Layers nest and processes overlap, so neither's times can simply be added up.

use std::collections::BTreeSet;

use iotrace_counters::{Counter, Layer, Totals};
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

    /// What to divide a time that was added up over threads and ranks by, to estimate the run time that it took.
    ///
    /// A run is taken to wait for its busiest thread, and runs that overlap for the busiest of them.
    pub(crate) fn concurrency(&self) -> f64 {
        let (mut summed, mut spans) = (0.0, Vec::new());
        for run in self.runs() {
            let time = |totals: &[Totals]| time_in(totals.iter(), is_nesting_known(run));
            let busiest = |process: &Process| {
                process
                    .threads
                    .iter()
                    .map(|thread| time(&thread.totals))
                    .max()
                    .unwrap_or_else(|| time(&process.totals))
            };
            let selected = || run.processes.iter().filter(|process| self.has_process(process));
            summed += selected().map(|process| time(&process.totals) as f64).sum::<f64>();
            spans.push((run.start(), run.end(), selected().map(busiest).max().unwrap_or(0)));
        }
        match busy_nanos(&spans) {
            elapsed if elapsed > 0.0 => (summed / elapsed).max(1.0),
            _ => self.main_run().info.ranks.max(1).into(),
        }
    }
}

/// For spans of `(start, end, busy)`, each evenly busy: the time integral of the busiest one's share.
fn busy_nanos(spans: &[(i64, i64, i64)]) -> f64 {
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
    use iotrace_counters::{Rank, Record};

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
