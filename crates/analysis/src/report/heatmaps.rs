//! Bytes by rank and time.

use iotrace_counters::{Heatmap, Layer};
use iotrace_logfmt::{Process, Run};

use crate::Job;

const MOST_ROWS: usize = 64;
const MOST_BINS: i64 = 100;

#[derive(Debug)]
pub struct RankHeatmap {
    /// POSIX stands for stdio too.
    pub layer: Layer,
    /// Whether the rows are the ranks of one launch. Otherwise they are processes, in the order of their runs.
    pub of_ranks: bool,
    /// The first rank or process of each row, and the row's bytes. All rows have the same bins.
    pub rows: Vec<(usize, Heatmap)>,
    /// How many ranks or processes a row adds up.
    pub per_row: usize,
}

impl RankHeatmap {
    pub(super) fn all(job: &Job) -> Vec<Self> {
        let processes: Vec<_> = job.processes().collect();
        let ranks: Vec<_> =
            processes.chunk_by(|a, b| (a.0.info.id, a.1.rank) == (b.0.info.id, b.1.rank)).collect();
        [Layer::POSIX, Layer::MPI_IO].into_iter().filter_map(|layer| Self::of(job, &ranks, layer)).collect()
    }

    fn of(job: &Job, ranks: &[&[(&Run, &Process)]], layer: Layer) -> Option<Self> {
        let is_shown = |map: &&Heatmap| {
            (map.layer == layer || (map.layer.is_lowest() && layer.is_lowest()))
                && job.selection().has_layer(map.layer)
        };
        // Bins narrower than those that were recorded would only look more exact.
        let all = ranks.iter().copied().flatten().flat_map(|(_, process)| &process.heatmaps);
        let recorded = all.filter(is_shown).map(|map| map.bin_nanos).min()?;
        let bins = (job.wall_nanos() / recorded.max(1)).clamp(1, MOST_BINS);
        let grid = Heatmap::grid(layer, job.start(), job.wall_nanos() / bins, bins as usize);

        let of_ranks = matches!(job.runs(), [only] if only.info.mpi);
        let per_row = ranks.len().div_ceil(MOST_ROWS);
        let row = |(index, ranks): (usize, &[&[(&Run, &Process)]])| {
            let mut sum = grid.clone();
            let maps = ranks.iter().copied().flatten().flat_map(|(_, process)| &process.heatmaps);
            maps.filter(is_shown).for_each(|map| sum.add(map));
            (if of_ranks { ranks[0][0].1.rank as usize } else { index * per_row }, sum)
        };
        Some(Self { layer, of_ranks, per_row, rows: ranks.chunks(per_row).enumerate().map(row).collect() })
    }
}
