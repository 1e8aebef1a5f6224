//! How a job's I/O divides among its hosts, ranks and threads.
//!
//! These come from the totals that each process keeps, so they follow a selection by layer and rank but not by path.

use std::collections::BTreeMap;

use iotrace_counters::{Text, Totals};
use iotrace_logfmt::{Process, Run};

use super::time::{is_nesting_known, time_in};
use super::{Job, Launch};
use crate::Moved;

/// What one host, rank or thread did. The fields that are finer than that are `None`.
#[derive(Clone, Debug, Default)]
pub struct WorkerTotals {
    pub host: Text,
    /// The id of the launch or the run, since two launches have ranks of the same number.
    pub run: Option<u64>,
    /// `None` also for a process that is no rank.
    pub rank: Option<u32>,
    pub pid: Option<u32>,
    pub thread: Option<u32>,
    /// By layer.
    pub(crate) totals: Vec<Totals>,
    /// Time in I/O, with no nested call counted twice.
    pub io_nanos: i64,
    /// How long its processes lived, added up.
    wall_nanos: i64,
}

impl WorkerTotals {
    /// In POSIX and stdio.
    pub fn moved(&self) -> Moved {
        Moved::in_lowest(&self.totals)
    }

    /// The share of its time that it spent in I/O. Threads that overlap can't take it past 1.
    pub fn io_share(&self) -> f64 {
        (self.io_nanos as f64 / self.wall_nanos.max(1) as f64).min(1.0)
    }

    fn of_rank(run: &Run, process: &Process) -> Self {
        let launch = Launch::of(run);
        Self {
            host: process.host.clone(),
            run: Some(launch.map_or(run.info.id, |launch| launch.id)),
            rank: launch.map(|_| process.rank),
            pid: Some(process.pid),
            ..Self::default()
        }
    }
}

impl Job {
    pub fn by_host(&self) -> Vec<WorkerTotals> {
        let mut workers = BTreeMap::new();
        for (run, process) in self.processes() {
            let new = || WorkerTotals { host: process.host.clone(), ..WorkerTotals::default() };
            self.add(workers.entry(&process.host).or_insert_with(new), run, process, &process.totals);
        }
        workers.into_values().collect()
    }

    /// One for each rank of each launch, and for each process that is no rank. Oldest launch first.
    pub fn by_rank(&self) -> Vec<WorkerTotals> {
        let (mut places, mut workers) = (BTreeMap::new(), BTreeMap::new());
        for (run, process) in self.processes() {
            let (new, next_place) = (WorkerTotals::of_rank(run, process), places.len());
            let place = *places.entry(new.run).or_insert(next_place);
            self.add(workers.entry((place, process.rank)).or_insert(new), run, process, &process.totals);
        }
        workers.into_values().collect()
    }

    pub fn by_thread(&self) -> Vec<WorkerTotals> {
        let mut workers = Vec::new();
        for (run, process) in self.processes() {
            for thread in &process.threads {
                let mut worker =
                    WorkerTotals { thread: Some(thread.number), ..WorkerTotals::of_rank(run, process) };
                self.add(&mut worker, run, process, &thread.totals);
                workers.push(worker);
            }
        }
        workers
    }

    fn add(&self, worker: &mut WorkerTotals, run: &Run, process: &Process, totals: &[Totals]) {
        let selected = totals.iter().filter(|totals| self.selection.has_layer(totals.layer));
        selected.clone().for_each(|totals| totals.add_to(&mut worker.totals));
        worker.io_nanos = worker.io_nanos.saturating_add(time_in(selected, is_nesting_known(run)));
        worker.wall_nanos =
            worker.wall_nanos.saturating_add(process.end.saturating_sub(process.start).max(0));
    }
}
