//! All that a rule may look at.

use iotrace_counters::Counter;

use super::symptom::Symptom;
use super::{Threshold, Thresholds};
use crate::{FileGroupStats, FileGroups, Job};

pub(super) struct RuleContext<'a> {
    pub(super) job: &'a Job,
    pub(super) file_groups: &'a FileGroups,
    thresholds: &'a Thresholds,
    /// The size of the largest MPI launch, or 1.
    pub(super) ranks: f64,
    concurrency: f64,
    /// An estimate of the run time that went to I/O.
    pub(super) io_nanos: f64,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(job: &'a Job, file_groups: &'a FileGroups, thresholds: &'a Thresholds) -> Self {
        let mut totals = Vec::new();
        file_groups.groups().iter().for_each(|group| group.totals().add_to(&mut totals));
        let concurrency = job.concurrency();
        let io_nanos = (crate::io_nanos(job, &totals) as f64 / concurrency).min(job.wall_nanos() as f64);
        let ranks = job.main_run().info.ranks.max(1).into();
        Self { job, file_groups, thresholds, ranks, concurrency, io_nanos }
    }

    pub(super) fn limit(&self, threshold: Threshold) -> f64 {
        self.thresholds.get(threshold)
    }

    pub(super) fn measures(&self, group: &FileGroupStats, counter: Counter) -> bool {
        group.total.measured(counter).is_some() && self.job.measures(group.layer(), counter)
    }

    /// A symptom of `group` that wastes `nanos`, added up over the ranks and threads that worked side by side.
    pub(super) fn symptom(&self, group: &FileGroupStats, nanos: f64, headline: String) -> Symptom {
        let side_by_side = self.concurrency * (group.ranks() / self.ranks).min(1.0);
        Symptom::new(nanos / side_by_side.max(1.0), headline).about(group)
    }
}
