//! Two runs side by side in the terminal.

use std::io::{self, Write};

use anstyle::Style;
use iotrace_analysis::diff::{Diff, MetricChange, Movement, Pair, Side};
use iotrace_analysis::layers;

use crate::metric::{amount, movement};
use crate::style::{BAD, FAINT, GOOD, paint};
use crate::table::Table;
use crate::units::{self, counted, duration};

const COMMAND_WIDTH: usize = 60;
const MAX_PLACES: usize = 30;

/// Without `all`, only what differs is listed by file.
pub fn text(diff: &Diff, all: bool, out: &mut dyn Write) -> io::Result<()> {
    describe("Old", &diff.old, out)?;
    describe("New", &diff.new, out)?;
    let mut totals = Table::new(["Layer", "What", ">Old", ">New", "Change"]);
    for pair in &diff.totals {
        add_rows(&mut totals, &[layers::title(pair.pattern.layer)], pair.rows.iter());
    }
    if !diff.totals.is_empty() {
        write!(out, "\n{totals}")?;
    }

    let listed: Vec<_> = diff.patterns.iter().filter(|pair| all || pair.differs).collect();
    let shown = &listed[..if all { listed.len() } else { listed.len().min(MAX_PLACES) }];
    let mut patterns = Table::new(["File or dataset", "Layer", "What", ">Old", ">New", "Change"]);
    for pair in shown {
        let rows = pair.rows.iter().filter(|row| all || row.differs());
        add_rows(&mut patterns, &[&name(pair), layers::title(pair.pattern.layer)], rows);
    }
    if !shown.is_empty() {
        write!(out, "\n{patterns}")?;
    }
    match (diff.patterns.len() - shown.len(), diff.differs) {
        _ if diff.patterns.is_empty() => writeln!(out, "\nNeither run has I/O on a file that is compared."),
        (_, false) => writeln!(out, "\nThe runs did the same I/O. Times and lookups always vary."),
        (0, true) => Ok(()),
        (rest, true) => {
            writeln!(out, "{}", paint(FAINT, format!("--all shows {}", counted(rest as i64, "more group"))))
        }
    }
}

/// What, old, new and change.
pub(crate) fn cells(row: &MetricChange) -> [String; 4] {
    let value = |value: Option<f64>| units::known(value.map(|value| amount(row.metric, value)));
    let how = row.old.zip(row.new).map(|(old, new)| movement(row.metric, old, new)).unwrap_or_default();
    let verdict = match row.movement {
        Movement::Worse => ", worse",
        Movement::Better => ", better",
        Movement::Same | Movement::Changed | Movement::Unjudged => "",
    };
    [row.metric.label().to_owned(), value(row.old), value(row.new), how + verdict]
}

pub(crate) fn name(pair: &Pair) -> String {
    match (pair.in_old, pair.in_new) {
        (false, _) => format!("{} (new)", pair.pattern.name),
        (_, false) => format!("{} (gone)", pair.pattern.name),
        _ => pair.pattern.name.clone(),
    }
}

fn describe(label: &str, side: &Side, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{label}: {} on {}; ran {}, about {} of it in I/O",
        units::shorten(&units::command(&side.command), COMMAND_WIDTH),
        counted(side.ranks.into(), "rank"),
        duration(side.wall_nanos),
        duration(side.io_nanos),
    )?;
    side.incomplete.iter().try_for_each(|gap| writeln!(out, "     {} {gap}", paint(BAD, "Incomplete:")))
}

/// Only the first row carries `labels`.
fn add_rows<'a>(table: &mut Table, labels: &[&str], rows: impl Iterator<Item = &'a MetricChange>) {
    for (index, row) in rows.enumerate() {
        let style = match row.movement {
            Movement::Worse => BAD,
            Movement::Better => GOOD,
            Movement::Same | Movement::Changed | Movement::Unjudged => Style::new(),
        };
        let labels = labels.iter().map(|&label| if index == 0 { label } else { "" }.to_owned());
        table.styled_row(style, labels.chain(cells(row)));
    }
}
