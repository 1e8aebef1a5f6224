//! All that the report shows of one job, binned so that its size does not grow with the job's.

mod calls;
mod heatmaps;
mod offsets;

use std::cmp::Reverse;

use iotrace_counters::{Counter, Layer};

pub use calls::{Histograms, Split};
pub use heatmaps::RankHeatmap;
pub use offsets::Offsets;

use crate::diagnosis::{Diagnosis, Thresholds};
use crate::layers::table_order;
use crate::summary::Summary;
use crate::{FileGroupStats, FileGroups, Job};

/// More rows than this make a page slow to load.
const MOST_FILES: usize = 2000;

#[derive(Debug)]
pub struct Report<'a> {
    pub job: &'a Job,
    pub summary: Summary,
    pub diagnosis: Diagnosis,
    /// The series that took the most time, and for each layer one that pools the rest.
    pub files: Vec<FileGroupStats>,
    /// Whether there was such a rest.
    pub has_rest: bool,
    /// For each layer that moved data, from the top down.
    pub histograms: Vec<Histograms>,
    /// Calls that were consecutive, went forward past a gap, or neither.
    pub order: Vec<Split>,
    /// Calls that were collective, non-blocking, or independent.
    pub cooperation: Vec<Split>,
    /// For the lowest layers, and for MPI-IO.
    pub activity: Vec<RankHeatmap>,
    /// For the files with the most calls in the trace.
    pub offsets: Vec<Offsets>,
}

impl<'a> Report<'a> {
    pub fn of(job: &'a Job, thresholds: &Thresholds) -> Self {
        let file_groups = FileGroups::by_series(job);
        let mut files: Vec<&FileGroupStats> = file_groups.groups.iter().collect();
        files.sort_by_cached_key(|group| Reverse((group.totals().nanos(), group.merged.bytes())));
        let mut layers = by_layer(&files);
        layers.retain(|group| group.sum([Counter::READS, Counter::WRITES]) > 0.0);
        // Without MPI-IO every HDF5 transfer is independent, and rightly so.
        let uses_mpi_io = layers.iter().any(|group| group.layer() == Layer::MPI_IO);
        let rest = by_layer(&files.split_off(files.len().min(MOST_FILES)));
        Self {
            job,
            summary: Summary::of(&file_groups, 0),
            diagnosis: Diagnosis::of(&file_groups, thresholds),
            has_rest: !rest.is_empty(),
            files: files.into_iter().cloned().chain(rest).collect(),
            histograms: layers.iter().map(|group| Histograms::of(job, group)).collect(),
            order: layers.iter().flat_map(|group| Split::by_order(job, group)).collect(),
            cooperation: layers
                .iter()
                .filter(|_| uses_mpi_io)
                .flat_map(|group| Split::by_cooperation(job, group))
                .collect(),
            activity: RankHeatmap::all(job),
            offsets: Offsets::all(job),
        }
    }
}

fn by_layer(groups: &[&FileGroupStats]) -> Vec<FileGroupStats> {
    let pool = |layer| FileGroupStats::pool(groups.iter().copied().filter(|group| group.layer() == layer));
    let mut pools: Vec<_> = Layer::all().filter_map(pool).collect();
    pools.sort_by_key(|group| table_order(group.layer()));
    pools
}
