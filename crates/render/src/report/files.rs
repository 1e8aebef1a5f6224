//! The table of files and datasets.

use iotrace_analysis::FileGroupStats;
use iotrace_analysis::layers;
use iotrace_analysis::report::Report;

use crate::html::{Cell, Table};
use crate::units::{self, bytes, count, duration, shorten};

/// Names have no limit of their own, and there are thousands of rows.
const NAME_WIDTH: usize = 300;

pub(super) fn note(report: &Report) -> String {
    let rest =
        " Each layer's last row pools the series that took the least time; --path brings any of them out.";
    let rest = if report.has_rest { rest } else { "" };
    format!(
        "A star stands for what differs within a series. Times are added up over ranks and threads.{rest}"
    )
}

pub(super) fn table(report: &Report) -> Option<Table> {
    let headings =
        ["Name", "Layer", "Names", "Ranks", "Reads", "Read", "Writes", "Written", "Other calls", "Time"];
    let mut table = Table::new(headings).searchable();
    report.files.iter().for_each(|group| table.push(row(group)));
    table.filled()
}

fn row(group: &FileGroupStats) -> [Cell; 10] {
    let totals = group.totals();
    let number =
        |value: i64, unit: fn(i64) -> String| Cell::number(value as f64, units::or_dash(value, unit));
    [
        Cell::name(shorten(group.name(), NAME_WIDTH)),
        Cell::label(layers::title(totals.layer)),
        number(group.files, count),
        number(group.all_ranks(), count),
        number(totals.reads, count),
        number(totals.bytes_read, bytes),
        number(totals.writes, count),
        number(totals.bytes_written, bytes),
        number(group.other_calls() as i64, count),
        number(totals.nanos(), duration),
    ]
}
