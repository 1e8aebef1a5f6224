//! Bytes by rank and time, from the heatmaps that processes keep or else from the trace.

use std::collections::BTreeSet;
use std::ops::Range;

use iotrace_counters::{Direction, Heatmap, Layer, spread};
use iotrace_logfmt::Run;

use super::Workers;
use crate::Job;

const MOST_ROWS: usize = 64;
const MOST_BINS: i64 = 100;

/// Equal stretches of time, from the start of the job.
#[derive(Clone, Copy, Debug)]
pub struct TimeBins {
    pub count: usize,
    pub nanos: i64,
}

#[derive(Debug)]
pub struct RankHeatmap {
    /// POSIX stands for stdio too.
    pub layer: Layer,
    /// The layers whose bytes it has.
    pub sources: BTreeSet<Layer>,
    /// Only a trace knows the files, and so can follow a selection by path.
    pub is_from_trace: bool,
    pub bins: TimeBins,
    /// The [workers](Workers) that each row adds up, and their bytes.
    pub rows: Vec<(Range<usize>, Heatmap)>,
}

impl TimeBins {
    pub(super) fn over(nanos: i64, count: i64) -> Self {
        Self { count: count as usize, nanos: (nanos.saturating_add(count - 1) / count).max(1) }
    }
}

impl RankHeatmap {
    pub(super) fn all(job: &Job, workers: &Workers, on_page: &[&Job]) -> Vec<Self> {
        let wall = on_page.iter().map(|job| job.wall_nanos()).max().unwrap_or(0);
        let in_layer = |layer| {
            // Bins narrower than those that were recorded would only look more exact.
            let narrowest = |job: &&Job| recorded(job, layer).map(|(.., map)| map.bin_nanos).min();
            let narrowest = on_page.iter().filter_map(narrowest).max().unwrap_or(1);
            let bins = TimeBins::over(wall, (wall / narrowest.max(1)).clamp(1, MOST_BINS));
            Self::of(job, workers, layer, bins)
        };
        [Layer::POSIX, Layer::MPI_IO]
            .map(in_layer)
            .into_iter()
            .filter(|map| !map.sources.is_empty())
            .collect()
    }

    fn of(job: &Job, workers: &Workers, layer: Layer, bins: TimeBins) -> Self {
        let (start, grid) = (job.start(), Heatmap::grid(layer, job.start(), bins.nanos, bins.count));
        let mut rows = Vec::from_iter(workers.grouped(MOST_ROWS).into_iter().map(|row| (row, grid.clone())));
        let per_row = rows.first().map_or(1, |(row, _)| row.len());
        let (mut sources, mut is_from_trace) = (BTreeSet::new(), true);
        for (run, rank, map) in recorded(job, layer) {
            let Some(worker) = workers.index_of(run, rank) else { continue };
            rows[worker / per_row].1.add(map);
            sources.extend((!map.is_idle()).then_some(map.layer));
            is_from_trace = false;
        }
        for run in job.traced_runs().filter(|_| is_from_trace) {
            for traced in job.events_of(run).filter(|traced| stands_for(layer, traced.event.layer)) {
                let Some(worker) = workers.index_of(run, traced.rank) else { continue };
                let (event, map) = (traced.event, &mut rows[worker / per_row].1);
                let row = if event.direction == Direction::Read { &mut map.read } else { &mut map.written };
                let span = (event.start.saturating_sub(start), event.end.saturating_sub(start));
                spread(event.length, span, bins.nanos, bins.count, |bin, bytes| {
                    row[bin] = row[bin].saturating_add(bytes);
                });
                sources.insert(event.layer);
            }
        }
        Self { layer, sources, is_from_trace, bins, rows }
    }

    pub fn bytes(&self, direction: Direction) -> impl Iterator<Item = &Vec<i64>> {
        self.rows.iter().map(move |(_, map)| direction.pick(&map.read, &map.written))
    }
}

fn stands_for(shown: Layer, layer: Layer) -> bool {
    layer == shown || (layer.is_lowest() && shown.is_lowest())
}

/// Each with its run and rank. There are none where a trace can follow the selection and they can't.
fn recorded(job: &Job, layer: Layer) -> impl Iterator<Item = (&Run, u32, &Heatmap)> {
    let serves = !job.selection().is_by_path() || job.traced_runs().next().is_none();
    let processes = job.processes().filter(move |_| serves);
    let all =
        processes.flat_map(|(run, process)| process.heatmaps.iter().map(move |map| (run, process.rank, map)));
    all.filter(move |(.., map)| stands_for(layer, map.layer) && job.selection().has_layer(map.layer))
}
