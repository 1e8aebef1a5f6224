//! A script or workflow step by step: what each program did, and the files that went from one to another.

mod file_flows;

use std::cmp::Reverse;
use std::collections::HashSet;

use iotrace_counters::Text;
use iotrace_logfmt::{Process, Run};

pub use file_flows::{FileFlow, StepBytes};

use crate::diagnosis::{Diagnosis, StepFinding};
use crate::job::busy_nanos;
use crate::{FileGroups, Job, Launch, Moved};

#[derive(Debug)]
pub struct Workflow {
    /// In the order in which they began.
    pub steps: Vec<Step>,
    /// The large files, and those that were written and deleted. The most bytes come first.
    pub files: Vec<FileFlow>,
}

/// All runs of one command. Commands that differ only in numbers are one.
#[derive(Debug)]
pub struct Step {
    /// Counts from 1.
    pub number: u32,
    /// That of its first run.
    pub command: Vec<Text>,
    /// How often it was started. A launch counts once, and so does a process with the children that it forks.
    pub repeats: usize,
    /// The size of its largest launch; `None` if it was in none.
    pub ranks: Option<u32>,
    /// Nanoseconds from the start of the job to its first start, and to its last end.
    pub start: i64,
    pub end: i64,
    /// For how long any of its processes ran. A script's includes the steps that it waited for.
    pub run_nanos: i64,
    /// An estimate of how much of that went on its own I/O.
    pub io_nanos: i64,
    pub moved: Moved,
    /// The costliest first.
    pub findings: Vec<StepFinding>,
}

impl Workflow {
    /// `file_groups` are [by series](FileGroups::by_series), and `diagnosis` is of the same job.
    pub fn of(file_groups: &FileGroups, diagnosis: &Diagnosis) -> Self {
        Self { steps: Step::all(file_groups.job, diagnosis), files: FileFlow::all(file_groups) }
    }
}

impl Step {
    /// In the order in which they began.
    pub fn all(job: &Job, diagnosis: &Diagnosis) -> Vec<Self> {
        let step_of_run = job.step_numbers();
        let mut runs = vec![Vec::new(); step_of_run.iter().max().map_or(0, |&last| last as usize + 1)];
        job.runs().iter().zip(step_of_run).for_each(|(run, &step)| runs[step as usize].push(run));
        (0..).zip(runs).map(|(index, runs)| Self::of(job, index, &runs, diagnosis)).collect()
    }

    fn of(job: &Job, index: u32, runs: &[&Run], diagnosis: &Diagnosis) -> Self {
        let alone = job.with_runs(runs.iter().copied().cloned().collect());
        let lives = Vec::from_iter(runs.iter().map(|run| (run.start(), run.end(), i64::MAX)));
        let run_nanos = busy_nanos(&lives) as i64;
        let parts = diagnosis.findings.iter().filter_map(|finding| finding.by_step.get(&index));
        let mut findings = Vec::from_iter(
            parts.map(|part| StepFinding { nanos: part.nanos.min(run_nanos), ..part.clone() }),
        );
        findings.sort_by_key(|finding| Reverse(finding.nanos));
        Self {
            number: index + 1,
            command: runs[0].info.command.clone(),
            repeats: repeats(runs),
            ranks: alone.launches().iter().map(|launch| launch.ranks).max(),
            start: alone.start().saturating_sub(job.start()).max(0),
            end: alone.end().saturating_sub(job.start()).max(0),
            run_nanos,
            io_nanos: alone.elapsed_io_nanos().min(run_nanos),
            moved: Moved::nearest_storage(alone.totals()),
            findings,
        }
    }

    /// An estimate of the share of its run time that went on I/O.
    pub fn io_share(&self) -> f64 {
        self.io_nanos as f64 / self.run_nanos.max(1) as f64
    }
}

fn repeats(runs: &[&Run]) -> usize {
    let processes = runs.iter().flat_map(|run| &run.processes);
    let pids: HashSet<_> = processes.map(|process| (&process.host, process.pid)).collect();
    let is_forked = |process: &Process| pids.contains(&(&process.host, process.parent_pid));
    let started = runs.iter().filter(|run| !run.processes.iter().all(is_forked));
    let ids: HashSet<_> =
        started.map(|run| Launch::of(run).map_or(run.info.id, |launch| launch.id)).collect();
    ids.len().max(1)
}
