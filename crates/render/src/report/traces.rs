//! The traced calls on single files: ranks over time, and offsets over time.

use std::ops::Range;

use iotrace_analysis::report::{FileTrace, Report, TraceCell, Workers};

use super::words::{layer_list, time_axis, time_spans, who, worker_axis};
use crate::html::{Axis, AxisUnit, Colour, Figure, Grid, GridCell, Plot, Section};
use crate::units::{bytes, count, counted, duration};

/// As many as there are colours.
const RANK_GROUPS: usize = 6;
/// Random access fills every cell. A section of this size takes no further file, which leaves the Files table its room.
const FULL_BYTES: usize = 250_000;

pub(super) fn section(report: &Report) -> Section {
    let (outline, workers) = (&report.outline, &report.outline.workers);
    let mut section = Section::new("Trace").note(format!(
        "The files whose traced calls took the most time. A long or large call counts in each cell that it touches.{}",
        if outline.lacks_shared_files { " Files that all ranks shared are included." } else { "" }
    ));
    for file in &report.traces {
        if section.len() > FULL_BYTES {
            break;
        }
        let calls = format!(
            "{} in {} took {}.",
            counted(file.calls, "call"),
            layer_list(&file.layers),
            duration(file.nanos)
        );
        let title = format!("{}: where in the file", file.name);
        let offsets = match file.by_offset.is_empty() {
            true => Figure::absent(&title, "The trace has no offsets for these calls."),
            false => by_offset(file, workers).figure(&title),
        };
        section = match workers.all.len() {
            1 => section.with(offsets.note(calls)),
            _ => section
                .with(by_rank(file, workers).figure(&format!("{}: who and when", file.name)).note(calls))
                .with(offsets),
        };
    }
    section.or_say(match outline.job.traced_runs().next() {
        Some(_) => "No traced call that moved bytes matches the filters.",
        None => {
            "The log has no trace of single calls. `iotrace run --trace` records one, as does Darshan's DXT."
        }
    })
}

fn by_rank(file: &FileTrace, workers: &Workers) -> Plot {
    let mut grid = Grid::new(time_spans(file.bins));
    for (group, row) in &file.by_rank {
        grid.push_row(who(workers, group), row.iter().map(grid_cell));
    }
    let calls = |row: &[TraceCell]| row.iter().flat_map(|cell| cell.calls).sum::<i64>() as f64;
    let mut plot = Plot::new(
        time_axis(file.bins),
        worker_axis(workers, file.by_rank.iter().map(|(group, row)| (group, calls(row)))),
    );
    plot.cells(&directions(), grid);
    plot
}

/// Coloured by rank, if there are several.
fn by_offset(file: &FileTrace, workers: &Workers) -> Plot {
    let groups = workers.grouped(RANK_GROUPS);
    let with_rank = |cell: &TraceCell| {
        let plain = grid_cell(cell)?;
        let holds = |group: &Range<usize>| group.start <= cell.workers.start && cell.workers.end <= group.end;
        let among = if cell.workers.len() > 1 { "among" } else { "by" };
        let words = format!("{} {among} {}", plain.words, who(workers, &cell.workers));
        Some(GridCell { shade: groups.iter().position(holds).unwrap_or(groups.len()), words, ..plain })
    };
    let mut grid = Grid::new(time_spans(file.bins));
    let edge = |row: usize| file.row_bytes.saturating_mul(row as i64);
    for (index, row) in file.by_offset.iter().enumerate() {
        let cells = row.iter().map(|cell| if groups.len() > 1 { with_rank(cell) } else { grid_cell(cell) });
        grid.push_row(format!("offset {} to {}", bytes(edge(index)), bytes(edge(index + 1))), cells);
    }
    let ranks =
        groups.iter().enumerate().map(|(index, group)| (who(workers, group), Colour::nth(index), 1.0));
    let ranks = Vec::from_iter(ranks.chain([("several of these".to_owned(), Colour::MUTED, 1.0)]));
    let y = Axis::up_to("Offset", AxisUnit::Bytes, edge(file.by_offset.len()) as f64);
    let mut plot = Plot::new(time_axis(file.bins), y);
    plot.cells(&if groups.len() > 1 { ranks } else { directions() }, grid);
    plot
}

fn directions() -> Vec<(String, Colour, f64)> {
    let shades = [("reads", Colour::READ), ("writes", Colour::WRITE), ("both", Colour::SYNC)];
    shades.map(|(name, colour)| (name.to_owned(), colour, 1.0)).into()
}

/// Its shade is one of the [`directions`].
fn grid_cell(cell: &TraceCell) -> Option<GridCell> {
    let noun = |calls: i64, noun: &str| format!("{noun}{}", if calls == 1 { "" } else { "s" });
    let (shade, value, words) = match cell.calls {
        [0, 0] => return None,
        [reads, 0] => (0, reads, noun(reads, "read")),
        [0, writes] => (1, writes, noun(writes, "write")),
        [reads, writes] => {
            (2, reads, format!("{} and {} {}", noun(reads, "read"), count(writes), noun(writes, "write")))
        }
    };
    Some(GridCell { shade, value, words })
}
