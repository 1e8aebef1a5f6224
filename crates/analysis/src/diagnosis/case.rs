//! All that a rule may look at.

use iotrace_counters::Counter;

use super::symptom::Symptom;
use super::{Threshold, Thresholds};
use crate::{Job, Survey, Usage};

pub(super) struct Case<'a> {
    pub(super) job: &'a Job,
    pub(super) survey: &'a Survey,
    thresholds: &'a Thresholds,
    /// The size of the largest MPI launch, or 1.
    pub(super) ranks: f64,
    concurrency: f64,
    /// An estimate of the run time that went to I/O.
    pub(super) io_nanos: f64,
}

impl<'a> Case<'a> {
    pub(super) fn new(job: &'a Job, survey: &'a Survey, thresholds: &'a Thresholds) -> Self {
        let mut totals = Vec::new();
        survey.usages().iter().for_each(|usage| usage.totals().add_to(&mut totals));
        let concurrency = job.concurrency();
        let io_nanos = (crate::io_nanos(job, &totals) as f64 / concurrency).min(job.wall_nanos() as f64);
        let ranks = job.main_run().info.ranks.max(1).into();
        Self { job, survey, thresholds, ranks, concurrency, io_nanos }
    }

    pub(super) fn limit(&self, threshold: Threshold) -> f64 {
        self.thresholds.get(threshold)
    }

    pub(super) fn measures(&self, usage: &Usage, counter: Counter) -> bool {
        usage.total.measured(counter).is_some() && self.job.measures(usage.layer(), counter)
    }

    /// A symptom of `usage` that wastes `nanos`, added up over the ranks and threads that worked side by side.
    pub(super) fn symptom(&self, usage: &Usage, nanos: f64, headline: String) -> Symptom {
        let side_by_side = self.concurrency * (usage.ranks() / self.ranks).min(1.0);
        Symptom::new(nanos / side_by_side.max(1.0), headline).about(usage)
    }
}
