//! All that a rule may look at.

use iotrace_counters::Counter;

use super::symptom::Symptom;
use super::{Threshold, Thresholds};
use crate::{FileGroupStats, FileGroups, Job};

pub(super) struct RuleContext<'a> {
    pub(super) job: &'a Job,
    pub(super) file_groups: &'a FileGroups<'a>,
    thresholds: &'a Thresholds,
    /// The size of the largest MPI launch, or 1.
    pub(super) ranks: f64,
    concurrency: f64,
    /// An estimate of the run time that went to I/O.
    pub(super) io_nanos: f64,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(file_groups: &'a FileGroups, thresholds: &'a Thresholds) -> Self {
        let job = file_groups.job;
        let (concurrency, io_nanos) = (job.concurrency(), job.elapsed_io_nanos() as f64);
        let ranks = job.main_run().info.ranks.max(1).into();
        Self { job, file_groups, thresholds, ranks, concurrency, io_nanos }
    }

    pub(super) fn limit(&self, threshold: Threshold) -> f64 {
        self.thresholds.get(threshold)
    }

    pub(super) fn measures(&self, group: &FileGroupStats, counter: Counter) -> bool {
        group.measured(self.job, counter).is_some()
    }

    /// A symptom of `group` that wastes `nanos`, added up over the ranks and threads that worked side by side.
    pub(super) fn symptom(&self, group: &FileGroupStats, nanos: f64, headline: String) -> Symptom {
        let side_by_side = self.concurrency * (group.ranks() / self.ranks).min(1.0);
        Symptom::new(nanos / side_by_side.max(1.0), headline).about(group)
    }
}
