//! All that the report shows of one job, binned so that its size does not grow with the job's.

mod activity;
mod layers;
mod offsets;

use std::cmp::Reverse;

use iotrace_counters::{Counter, Layer};

pub use activity::Activity;
pub use layers::{Histograms, Split};
pub use offsets::Offsets;

use crate::diagnosis::{Diagnosis, Thresholds};
use crate::layers::place_in_table;
use crate::summary::Summary;
use crate::{Job, Survey, Usage};

/// More rows than this make a page slow to load.
const MOST_FILES: usize = 2000;

#[derive(Debug)]
pub struct Report<'a> {
    pub job: &'a Job,
    pub summary: Summary,
    pub diagnosis: Diagnosis,
    /// The series that took the most time, and for each layer one that pools the rest.
    pub files: Vec<Usage>,
    /// Whether there was such a rest.
    pub has_rest: bool,
    /// For each layer that moved data, from the top down.
    pub histograms: Vec<Histograms>,
    /// Calls that were consecutive, went forward past a gap, or neither.
    pub order: Vec<Split>,
    /// Calls that were collective, non-blocking, or independent.
    pub cooperation: Vec<Split>,
    /// For the lowest layers, and for MPI-IO.
    pub activity: Vec<Activity>,
    /// For the files with the most calls in the trace.
    pub offsets: Vec<Offsets>,
}

impl<'a> Report<'a> {
    pub fn of(job: &'a Job, thresholds: &Thresholds) -> Self {
        let survey = Survey::of(job);
        let mut files: Vec<&Usage> = survey.usages().iter().collect();
        files.sort_by_cached_key(|usage| Reverse((usage.totals().nanos(), usage.total.bytes())));
        let mut layers = by_layer(&files);
        layers.retain(|usage| usage.sum([Counter::READS, Counter::WRITES]) > 0.0);
        // Without MPI-IO every HDF5 transfer is independent, and rightly so.
        let uses_mpi_io = layers.iter().any(|usage| usage.layer() == Layer::MpiIo);
        let rest = by_layer(&files.split_off(files.len().min(MOST_FILES)));
        Self {
            job,
            summary: Summary::of(job, 0),
            diagnosis: Diagnosis::of(job, &survey, thresholds),
            has_rest: !rest.is_empty(),
            files: files.into_iter().cloned().chain(rest).collect(),
            histograms: layers.iter().map(|usage| Histograms::of(job, usage)).collect(),
            order: layers.iter().flat_map(|usage| Split::by_order(job, usage)).collect(),
            cooperation: layers
                .iter()
                .filter(|_| uses_mpi_io)
                .flat_map(|usage| Split::by_cooperation(job, usage))
                .collect(),
            activity: Activity::all(job),
            offsets: Offsets::all(job),
        }
    }
}

fn by_layer(usages: &[&Usage]) -> Vec<Usage> {
    let pool = |layer| Usage::pool(usages.iter().copied().filter(|usage| usage.layer() == layer));
    let mut pools: Vec<_> = Layer::ALL.into_iter().filter_map(pool).collect();
    pools.sort_by_key(|usage| place_in_table(usage.layer()));
    pools
}
