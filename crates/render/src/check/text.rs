//! A check in the terminal.

use std::io::{self, Write};

use anstyle::Style;
use iotrace_analysis::gate::{Change, Check, Outcome};

use super::{HEADINGS, advice, cells, cut, doubt_sentence, headline, notes};
use crate::style::{BAD, FAINT, GOOD, WARNING, paint};
use crate::table::Table;

/// Shows up to `most` rows of each list.
pub fn text(check: &Check, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let (style, word) = match check.outcome {
        Outcome::Passed => (GOOD, "PASSED"),
        Outcome::Regressed => (BAD, "FAILED"),
        Outcome::Inconclusive => (WARNING, "INCONCLUSIVE"),
    };
    writeln!(out, "{}  {}", paint(style, word), headline(check))?;
    let doubts: Vec<_> = check.doubts.iter().map(doubt_sentence).collect();
    changes(BAD, "Worse, worst first", &check.regressions, most, out)?;
    sentences(WARNING, "Missing evidence", &doubts, most, out)?;
    changes(GOOD, "Better", &check.improvements, most, out)?;
    sentences(FAINT, "Notes", &notes(check), most, out)?;
    advice(check).map_or(Ok(()), |advice| writeln!(out, "\n{advice}"))
}

fn changes(
    style: Style,
    title: &str,
    changes: &[Change],
    most: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    list(style, title, changes, most, out, |shown| {
        let mut table = Table::new(HEADINGS);
        shown.iter().for_each(|change| table.row(cells(change)));
        table.to_string()
    })
}

fn sentences(
    style: Style,
    title: &str,
    lines: &[String],
    most: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    list(style, title, lines, most, out, |shown| shown.iter().map(|line| format!("- {line}\n")).collect())
}

fn list<T>(
    style: Style,
    title: &str,
    items: &[T],
    most: usize,
    out: &mut dyn Write,
    body: impl FnOnce(&[T]) -> String,
) -> io::Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let (shown, rest) = cut(items, most);
    write!(out, "\n{}\n{}", paint(style, format_args!("{title}:")), body(shown))?;
    rest.map_or(Ok(()), |rest| writeln!(out, "{}", paint(FAINT, format_args!("{rest}, which --all shows"))))
}
