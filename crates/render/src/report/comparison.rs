//! The page that sets two jobs side by side.

use std::fmt::Display;

use iotrace_analysis::diff::{Diff, MetricChange, Movement, Pair};
use iotrace_analysis::layers;
use iotrace_analysis::report::Report;

use super::{activity, calls, findings, program, tiles, time};
use crate::diff::{cells, name};
use crate::html::{Cell, Figure, Html, Page, Section, Table};
use crate::units::{command, count};

const MOST_CHANGES: usize = 2000;

pub fn comparison(old: &Report, new: &Report, diff: &Diff) -> impl Display + use<> {
    let tile = |((label, before), (_, after)): ((&str, String), (&str, String))| {
        (label.to_owned(), if before == after { after } else { format!("{before} → {after}") })
    };
    let charts = [(old, "Old: "), (new, "New: ")];
    let times =
        charts.iter().filter_map(|(report, side)| time::by_layer(report, &format!("{side}Time by layer")));
    let sections = vec![
        Section::new("Verdict")
            .with_all(charts.iter().filter_map(|(report, side)| time::verdict(report, side))),
        Section::new("Findings").with_all(findings::compared(&old.diagnosis, &new.diagnosis)),
        Section::new("Time").with_all(times),
        changes(diff),
        Section::new("Totals").with_all(totals(diff)),
        Section::new("Activity")
            .note(activity::note(new))
            .with_all(paired(charts.map(|(report, side)| activity::heatmaps(report, side)))),
        Section::new("Sizes and latencies")
            .with_all(paired(charts.map(|(report, side)| calls::histograms(report, side)))),
    ];
    Page {
        title: format!("I/O of {}: old → new", program(new)),
        subtitle: format!("{} → {}", command(&old.summary.command), command(&new.summary.command)),
        tiles: tiles(old).into_iter().zip(tiles(new)).map(tile).collect(),
        sections,
    }
}

/// Puts each figure of the old run beside the new run's of the same title, and those without a partner last.
fn paired([old, mut new]: [Vec<Figure>; 2]) -> Vec<Figure> {
    let subject = |figure: &Figure| figure.title().split_once(": ").map(|(_, subject)| subject.to_owned());
    let (mut pairs, mut alone) = (Vec::new(), Vec::new());
    for figure in old {
        match new.iter().position(|other| subject(other) == subject(&figure)) {
            Some(partner) => pairs.extend([figure, new.remove(partner)]),
            None => alone.push(figure),
        }
    }
    pairs.into_iter().chain(alone).chain(new).collect()
}

fn changes(diff: &Diff) -> Section {
    let mut table = Table::new(["Name", "Layer", "What", "Old", "New", "Change"]).searchable();
    let rows = diff.patterns.iter().flat_map(|pair| pair.rows.iter().map(move |row| (pair, row)));
    let mut changed = rows.filter(|(_, row)| row.differs());
    for (pair, row) in changed.by_ref().take(MOST_CHANGES) {
        table.push([Cell::name(name(pair))].into_iter().chain(compared(pair, row)));
    }
    let section = Section::new("Changes").note(match changed.count() {
        0 => "What differs in each file and dataset, the worst first.".to_owned(),
        more => format!("The worst differences; `iotrace diff --json` has {} more.", count(more as i64)),
    });
    match table.filled() {
        Some(table) => section.with(table),
        None => section.with(Html::paragraph("No count differs in any file or dataset.")),
    }
}

fn totals(diff: &Diff) -> Option<Table> {
    let mut table = Table::new(["Layer", "What", "Old", "New", "Change"]).searchable();
    diff.totals.iter().for_each(|pair| pair.rows.iter().for_each(|row| table.push(compared(pair, row))));
    table.filled()
}

fn compared(pair: &Pair, row: &MetricChange) -> [Cell; 5] {
    let [what, old, new, change] = cells(row);
    let number = |value: Option<f64>, text| Cell::number(value.unwrap_or(0.0), text);
    [
        Cell::label(layers::title(pair.pattern.layer)),
        Cell::text(what),
        number(row.old, old),
        number(row.new, new),
        match row.movement {
            Movement::Better | Movement::Worse => Cell::verdict(change, row.movement == Movement::Better),
            _ => Cell::text(change),
        },
    ]
}
