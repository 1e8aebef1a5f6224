//! The page that sets two jobs side by side.

use std::fmt::Display;

use iotrace_analysis::diff::{MetricChange, Movement, Pair};
use iotrace_analysis::layers;
use iotrace_analysis::report::Comparison;

use super::{Side, activity, calls, findings, header, time, words};
use crate::diff::{cells, name};
use crate::html::{Cell, Figure, Page, Section, Table};
use crate::units::count;

const MOST_CHANGES: usize = 2000;

pub fn comparison(comparison: &Comparison) -> impl Display + use<> {
    let (old, new) = (&comparison.old, &comparison.new);
    let all = &[old, new];
    let sides = [Side { outline: old, all, prefix: "Old: " }, Side { outline: new, all, prefix: "New: " }];
    let heatmaps =
        activity::KINDS.into_iter().flat_map(|kind| pair(sides, |side| activity::heatmap(side, kind)));
    let histograms = calls::histogram_kinds(all)
        .into_iter()
        .flat_map(|kind| pair(sides, |side| calls::histogram(side, kind)));
    let sections = vec![
        Section::new("Verdict")
            .note("Charts that stand side by side share their scales.")
            .with_all(pair(sides, time::verdict))
            .or_say(words::no_io(new)),
        Section::new("Findings").with_all(findings::compared(comparison)),
        Section::new("Time").with_all(pair(sides, time::by_layer)).or_say(words::no_io(new)),
        changes(comparison),
        Section::new("Totals").with_all(totals(comparison)).or_say(words::no_io(new)),
        Section::new("Activity").with_all(heatmaps).or_say(activity::why_absent(new)),
        Section::new("Sizes and latencies")
            .with_all(histograms)
            .or_say("Neither run has a read or write to show."),
    ];
    Page {
        title: format!("I/O of {}: old → new", header::program(new)),
        runs: sides.map(header::run).into(),
        notices: header::notices(all),
        tiles: header::compared_tiles(old, new),
        sections,
    }
}

/// One chart of each run, or none. Where only one run has it, the other's place is kept.
fn pair(sides: [Side; 2], chart: impl Fn(Side) -> Option<Figure>) -> Vec<Figure> {
    let absent = |side: Side| {
        Figure::absent(&format!("{}nothing to compare", side.prefix), "This run's log has none of these.")
    };
    match sides.map(chart) {
        [None, None] => Vec::new(),
        charts => {
            charts.into_iter().zip(sides).map(|(chart, side)| chart.unwrap_or_else(|| absent(side))).collect()
        }
    }
}

fn changes(comparison: &Comparison) -> Section {
    let mut table = Table::new(["Name", "Layer", "What", "Old", "New", "Change"]).searchable();
    let changes = comparison.changes();
    for (pair, row) in changes.iter().take(MOST_CHANGES) {
        table.push([Cell::name(name(pair))].into_iter().chain(compared(pair, row)));
    }
    let note = match changes.len().saturating_sub(MOST_CHANGES) {
        0 => "What differs in each file and dataset, by the largest factor first.".to_owned(),
        more => format!("The largest differences; `iotrace diff --json` has {} more.", count(more as i64)),
    };
    Section::new("Changes")
        .note(note)
        .with_all(table.filled())
        .or_say("No count differs in any file or dataset.")
}

fn totals(comparison: &Comparison) -> Option<Table> {
    let mut table = Table::new(["Layer", "What", "Old", "New", "Change"]).searchable();
    comparison.totals().iter().for_each(|(pair, row)| table.push(compared(pair, row)));
    table.filled()
}

fn compared(pair: &Pair, row: &MetricChange) -> [Cell; 5] {
    let [what, old, new, change] = cells(row);
    let number = |value: Option<f64>, text| Cell::number(value.unwrap_or(0.0), text);
    let change = Cell::number(row.factor(), change);
    [
        Cell::label(layers::title(pair.pattern.layer)),
        Cell::text(what),
        number(row.old, old),
        number(row.new, new),
        match row.movement {
            Movement::Better | Movement::Worse => change.judged(row.movement == Movement::Better),
            _ => change,
        },
    ]
}
