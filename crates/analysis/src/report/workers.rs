//! The selected ranks and other processes, in the order in which every chart has them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use iotrace_counters::Text;
use iotrace_logfmt::Run;

use crate::units::program;
use crate::{Job, Launch};

#[derive(Debug)]
pub enum Worker {
    /// Launches count from 1, and have a number only where a job has several.
    Rank {
        rank: u32,
        launch: Option<usize>,
    },
    Process {
        program: Text,
        pid: u32,
    },
}

#[derive(Debug)]
pub struct Workers {
    pub all: Vec<Worker>,
    /// By the run's id and the rank: an index into `all`.
    indexes: HashMap<(u64, u32), usize>,
}

impl Workers {
    pub(super) fn of(job: &Job) -> Self {
        let launches: HashMap<_, _> = job.launches().iter().map(|launch| launch.id).zip(1..).collect();
        let (mut places, mut sorted) = (HashMap::new(), BTreeMap::new());
        for (run, process) in job.processes() {
            let (launch, next_place) = (Launch::of(run), places.len());
            let place = *places.entry(launch.map_or(run.info.id, |launch| launch.id)).or_insert(next_place);
            let worker = || match launch {
                Some(launch) => Worker::Rank {
                    rank: process.rank,
                    launch: (launches.len() > 1).then(|| launches[&launch.id]),
                },
                None => Worker::Process {
                    program: program(&run.info.command).unwrap_or_default(),
                    pid: process.pid,
                },
            };
            let (_, keys) = sorted.entry((place, process.rank)).or_insert_with(|| (worker(), Vec::new()));
            keys.push((run.info.id, process.rank));
        }
        let mut workers = Self { all: Vec::new(), indexes: HashMap::new() };
        for (index, (worker, keys)) in sorted.into_values().enumerate() {
            workers.all.push(worker);
            workers.indexes.extend(keys.into_iter().map(|key| (key, index)));
        }
        workers
    }

    pub(super) fn index_of(&self, run: &Run, rank: u32) -> Option<usize> {
        self.indexes.get(&(run.info.id, rank)).copied()
    }

    /// Whether they are all ranks of one launch.
    pub fn are_ranks(&self) -> bool {
        self.all.iter().all(|worker| matches!(worker, Worker::Rank { launch: None, .. }))
    }

    /// Up to `most` ranges of neighbours. All but the last have the same length.
    pub fn grouped(&self, most: usize) -> Vec<Range<usize>> {
        let (count, each) = (self.all.len(), self.all.len().div_ceil(most).max(1));
        (0..count).step_by(each).map(|first| first..count.min(first + each)).collect()
    }
}
