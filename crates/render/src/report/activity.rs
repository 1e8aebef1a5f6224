//! I/O over time: heatmaps of the ranks.

use iotrace_analysis::report::{Outline, RankHeatmap};
use iotrace_counters::{Direction, Layer};

use super::words::{calls_of, layer_list, time_axis, time_spans, who, worker_axis};
use super::{Side, colour};
use crate::html::{Figure, Grid, GridCell, Plot};
use crate::units::{bytes, counted, duration};

const SHADES: u32 = 5;
/// Each shade stands for this many times the bytes of the one before.
const SHADE_STEP: i64 = 4;

pub(super) const KINDS: [(Layer, Direction); 4] = [
    (Layer::POSIX, Direction::Read),
    (Layer::POSIX, Direction::Write),
    (Layer::MPI_IO, Direction::Read),
    (Layer::MPI_IO, Direction::Write),
];

pub(super) fn why_absent(outline: &Outline) -> &'static str {
    let runs = outline.job.runs();
    let has_heatmaps = runs.iter().flat_map(|run| &run.processes).any(|process| !process.heatmaps.is_empty());
    if has_heatmaps || outline.job.traced_runs().next().is_some() {
        "No read or write in POSIX, stdio or MPI-IO is left to show. Only those layers are kept over time, for single ranks."
    } else {
        "The log has neither heatmaps nor a trace, so it does not tell when each rank read and wrote."
    }
}

pub(super) fn heatmap(side: Side, (layer, direction): (Layer, Direction)) -> Option<Figure> {
    let outline = side.outline;
    let fullest = |outline: &Outline| {
        let maps = outline.activity.iter().filter(|map| map.layer == layer);
        maps.flat_map(|map| map.bytes(direction)).flatten().copied().max().filter(|&most| most > 0)
    };
    let map =
        outline.activity.iter().find(|map| map.layer == layer).filter(|_| fullest(outline).is_some())?;
    let most = side.greatest(fullest);
    let most = i64::try_from((most as u64).next_power_of_two()).unwrap_or(most);
    let mut tops = Vec::from_iter((0..SHADES).rev().map(|fainter| most / SHADE_STEP.pow(fainter)));
    tops.retain(|&top| top > 0);

    let mut grid = Grid::new(time_spans(map.bins));
    let cell = |&value: &i64| {
        let shade = tops.iter().position(|&top| value <= top).filter(|_| value > 0)?;
        Some(GridCell { shade, value, words: direction.pick("B read", "B written").to_owned() })
    };
    for ((workers, _), row) in map.rows.iter().zip(map.bytes(direction)) {
        grid.push_row(who(&outline.workers, workers), row.iter().map(cell));
    }
    let shade = |(step, &top): (usize, &i64)| {
        (format!("≤ {}", bytes(top)), colour(direction), (100 * step / tops.len()) as f64 / 100.0)
    };
    let sums = map.bytes(direction).map(|row| row.iter().map(|&bytes| bytes as f64).sum());
    let y = worker_axis(&outline.workers, map.rows.iter().map(|(workers, _)| workers).zip(sums));
    let mut plot = Plot::new(time_axis(map.bins), y);
    plot.cells(&Vec::from_iter((1..).zip(&tops).map(shade)), grid);
    let title = format!("{}{} {}", side.prefix, layer_list(&map.sources), calls_of(direction));
    Some(notes(outline, map).into_iter().fold(plot.figure(&title), Figure::note))
}

fn notes(outline: &Outline, map: &RankHeatmap) -> Vec<String> {
    let noun = if outline.workers.are_ranks() { "rank" } else { "process" };
    let (each, bin) = (counted(map.rows[0].0.len() as i64, noun), duration(map.bins.nanos));
    let is_by_path = outline.job.selection().is_by_path();
    let caveats = [
        (map.is_from_trace, "Drawn from the trace."),
        (
            map.is_from_trace && outline.summary.dropped_events > 0,
            "That lacks the calls that it had no room for.",
        ),
        (
            is_by_path && !map.is_from_trace,
            "This shows all files: without a trace, it can't follow `--path`.",
        ),
        (outline.lacks_shared_files, "It includes the files that all ranks shared."),
    ];
    let caveats = caveats.into_iter().filter(|caveat| caveat.0).map(|caveat| caveat.1.to_owned());
    [format!("A cell is the bytes of {each} in {bin}.")].into_iter().chain(caveats).collect()
}
