//! All that the report shows of one job or of two, binned so that its size does not grow with the job's.

mod calls;
mod comparison;
mod files;
mod flame;
mod heatmaps;
mod ranks;
mod traces;
mod workers;

use iotrace_counters::{Counter, Layer};

pub use calls::{Histograms, Split};
pub use comparison::{Change, ComparedFinding, Comparison, Fate};
pub use files::{FileRow, FileTable};
pub use flame::{FlameFrame, FlameGraph};
pub use heatmaps::{RankHeatmap, TimeBins};
pub use ranks::{LayerByRank, RankAmount, Spread};
pub use traces::{FileTrace, TraceCell};
pub use workers::{Worker, Workers};

use crate::diagnosis::{Diagnosis, Thresholds};
use crate::layers::table_order;
use crate::sites::SiteTotals;
use crate::steps::Workflow;
use crate::summary::Summary;
use crate::{FileGroupStats, FileGroups, Job};

/// What both kinds of page show of a job.
#[derive(Debug)]
pub struct Outline<'a> {
    pub job: &'a Job,
    pub summary: Summary,
    pub diagnosis: Diagnosis,
    /// Whether the selection of ranks leaves out files that all ranks shared.
    pub lacks_shared_files: bool,
    pub workers: Workers,
    /// For the lowest layers, and for MPI-IO.
    pub activity: Vec<RankHeatmap>,
    /// For each layer that moved data, from the top down.
    pub histograms: Vec<Histograms>,
    /// Calls that were consecutive, went forward past a gap, or neither.
    pub order: Vec<Split>,
    /// Calls that were collective, non-blocking, or independent.
    pub cooperation: Vec<Split>,
}

/// The page of one job.
#[derive(Debug)]
pub struct Report<'a> {
    pub outline: Outline<'a>,
    pub flame: FlameGraph,
    pub sites: Vec<SiteTotals>,
    pub files: FileTable,
    pub workflow: Workflow,
    /// From the top layer down.
    pub by_rank: Vec<LayerByRank>,
    /// Whether each process's totals were measured, and are no mean of a shared file's.
    pub has_measured_ranks: bool,
    /// For the files whose traced calls took the most time.
    pub traces: Vec<FileTrace>,
}

impl<'a> Report<'a> {
    pub fn of(job: &'a Job, thresholds: &Thresholds) -> Self {
        let file_groups = FileGroups::by_series(job);
        let outline = Outline::of(&file_groups, thresholds, &[job]);
        Self {
            flame: FlameGraph::of(&job.stacks().folded()),
            sites: job.stacks().sites(),
            files: FileTable::of(&file_groups),
            workflow: Workflow::of(&file_groups, &outline.diagnosis),
            by_rank: LayerByRank::all(job, &outline.workers),
            has_measured_ranks: job.has_measured_ranks(),
            traces: FileTrace::all(job, &outline.workers),
            outline,
        }
    }
}

impl<'a> Outline<'a> {
    /// `on_page` has all jobs of the page, whose heatmaps get the same bins.
    fn of(file_groups: &FileGroups<'a>, thresholds: &Thresholds, on_page: &[&Job]) -> Self {
        let job = file_groups.job;
        let pool =
            |layer| FileGroupStats::pool(file_groups.groups.iter().filter(|group| group.layer() == layer));
        let mut layers: Vec<_> = Layer::all().filter_map(pool).collect();
        layers.sort_by_key(|group| table_order(group.layer()));
        layers.retain(|group| group.sum([Counter::READS, Counter::WRITES]) > 0.0);
        // Without MPI-IO every HDF5 transfer is independent, and rightly so.
        let uses_mpi_io = layers.iter().any(|group| group.layer() == Layer::MPI_IO);
        let workers = Workers::of(job);
        Self {
            job,
            summary: Summary::of(file_groups, 0),
            diagnosis: Diagnosis::of(file_groups, thresholds),
            lacks_shared_files: job.leaves_out_shared_files(),
            activity: RankHeatmap::all(job, &workers, on_page),
            workers,
            histograms: layers.iter().map(|group| Histograms::of(job, group)).collect(),
            order: layers.iter().flat_map(|group| Split::by_order(job, group)).collect(),
            cooperation: layers
                .iter()
                .filter(|_| uses_mpi_io)
                .flat_map(|group| Split::by_cooperation(job, group))
                .collect(),
        }
    }
}
