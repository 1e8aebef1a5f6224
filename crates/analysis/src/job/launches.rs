//! Which processes were started together as ranks, with MPI or without.

use std::collections::BTreeMap;

use iotrace_logfmt::{Run, topic};

use super::Job;

/// Ranks that were started together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub id: u64,
    pub ranks: u32,
}

impl Launch {
    /// `None` for a process that is no rank. Without MPI, each process of a launch is a run of its own.
    pub fn of(run: &Run) -> Option<Self> {
        if run.info.mpi {
            return Some(Self { id: run.info.id, ranks: run.info.ranks });
        }
        let task = run.facts_on(topic::TASK).next()?;
        Some(Self {
            id: u64::from_str_radix(&task.subject.to_string(), 16).ok()?,
            ranks: task.value.to_string().parse().ok()?,
        })
    }
}

impl Job {
    /// Oldest first.
    pub fn launches(&self) -> Vec<Launch> {
        let mut first_runs = BTreeMap::new();
        for (index, launch) in
            self.runs().iter().enumerate().filter_map(|(index, run)| Some((index, Launch::of(run)?)))
        {
            first_runs.entry(launch.id).or_insert((index, launch));
        }
        let mut launches = Vec::from_iter(first_runs.into_values());
        launches.sort_by_key(|&(index, _)| index);
        launches.into_iter().map(|(_, launch)| launch).collect()
    }
}
