//! I/O over time: heatmaps of the ranks, and the offsets of traced calls.

use iotrace_analysis::report::{Offsets, RankHeatmap, Report};
use iotrace_counters::{Direction, NANOS_PER_SECOND};

use super::{calls_of, colour};
use crate::html::{Axis, AxisUnit, Figure, Plot};
use crate::units::{bytes, counted, duration};

const SHADES: usize = 5;
/// Each shade stands for this many times the bytes of the one before.
const SHADE_STEP: i64 = 4;

pub(super) fn note(report: &Report) -> &'static str {
    if report.job.selection().is_by_path() { "Heatmaps know no paths, so these show all files." } else { "" }
}

/// `prefix` starts each title.
pub(super) fn heatmaps(report: &Report, prefix: &str) -> Vec<Figure> {
    let both = |activity| Direction::BOTH.map(|direction| heatmap(report, activity, direction, prefix));
    report.activity.iter().flat_map(both).flatten().collect()
}

fn heatmap(report: &Report, activity: &RankHeatmap, direction: Direction, prefix: &str) -> Option<Figure> {
    let rows = || activity.rows.iter().map(|(_, map)| direction.pick(&map.read, &map.written));
    let most = rows().flatten().copied().max().filter(|&most| most > 0)?;
    let most = i64::try_from((most as u64).next_power_of_two()).unwrap_or(most);
    let mut tops: Vec<i64> = (0..SHADES as u32).rev().map(|fainter| most / SHADE_STEP.pow(fainter)).collect();
    tops.retain(|&top| top > 0);
    let shade = |&moved: &i64| tops.iter().position(|&top| moved <= top).filter(|_| moved > 0);
    let cells: Vec<Vec<_>> = rows().map(|row| row.iter().map(shade).collect()).collect();

    let noun = if activity.of_ranks { "rank" } else { "process" };
    let firsts: Vec<_> = activity.rows.iter().map(|&(first, _)| first).collect();
    let y = Axis::numbered(if activity.of_ranks { "Rank" } else { "Process, in order" }, &firsts);
    let mut plot = Plot::new(time_axis("Time since the start", report.summary.wall_nanos as f64), y);
    let shades: Vec<_> = tops.iter().map(|&top| format!("≤ {}", bytes(top))).collect();
    plot.cells(colour(direction), &shades, &cells);
    let layer = if activity.layer.is_lowest() { "POSIX and stdio" } else { activity.layer.library() };
    let (who, bin) = (counted(activity.per_row as i64, noun), duration(activity.rows[0].1.bin_nanos));
    let figure = plot.figure(&format!("{prefix}{layer} {}", calls_of(direction)));
    Some(figure.note(format!("A cell is the bytes of {who} in {bin}.")))
}

pub(super) fn offsets<'a>(report: &'a Report) -> impl Iterator<Item = Figure> + 'a {
    report.offsets.iter().map(|file: &Offsets| {
        let y = Axis::up_to("Offset", AxisUnit::Bytes, file.bytes);
        let mut plot = Plot::new(time_axis("Time since the file's first call", file.nanos), y);
        for direction in Direction::BOTH {
            let points = file.points(direction).map(|(nanos, offset)| (seconds(nanos), offset));
            plot.dots(calls_of(direction), colour(direction), points);
        }
        let calls = counted(file.calls, "call");
        plot.figure(&file.name.to_string()).note(format!("{calls} in POSIX and stdio, of all ranks."))
    })
}

fn time_axis(title: &str, nanos: f64) -> Axis {
    Axis::up_to(title, AxisUnit::Seconds, seconds(nanos))
}

fn seconds(nanos: f64) -> f64 {
    nanos / NANOS_PER_SECOND as f64
}
