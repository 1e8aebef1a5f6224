//! Scaling in the terminal.

use std::io::{self, Write};

use anstyle::Style;
use iotrace_analysis::scale::{PartScaling, Scaling};

use super::{POINT_HEADINGS, conclusions, mode_sentence, part_cells, part_headings, point_cells};
use crate::style::{FAINT, HEADING, WARNING, paint};
use crate::table::Table;
use crate::units;

const COMMAND_WIDTH: usize = 100;
const NAME_WIDTH: usize = 44;
const MAX_PARTS: usize = 10;

pub fn text(scaling: &Scaling, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", paint(HEADING, units::shorten(&units::command(&scaling.command), COMMAND_WIDTH)))?;
    writeln!(out, "{}", mode_sentence(scaling))?;
    let mut table = numbers(None, POINT_HEADINGS);
    scaling.points.iter().for_each(|point| table.row(point_cells(point).map(|(_, text)| text)));
    write!(out, "\n{table}")?;
    write_parts(scaling, "Own time by layer", &scaling.layers, out)?;
    write_parts(scaling, "Time by file", &scaling.files, out)?;
    writeln!(out, "\n{}", conclusions(scaling).join("\n"))?;
    scaling.caveats.iter().try_for_each(|caveat| writeln!(out, "{} {caveat}", paint(WARNING, "Caution:")))
}

fn write_parts(scaling: &Scaling, kind: &str, parts: &[PartScaling], out: &mut dyn Write) -> io::Result<()> {
    let mut table = numbers(Some(kind), part_headings(scaling));
    for part in parts.iter().take(MAX_PARTS) {
        let style = if part.stops_at.is_some() { WARNING } else { Style::new() };
        let name = units::shorten(&part.name, NAME_WIDTH);
        table.styled_row(style, std::iter::once(name).chain(part_cells(part).map(|(_, text)| text)));
    }
    match parts.len() {
        0 => Ok(()),
        1..=MAX_PARTS => write!(out, "\n{table}"),
        all => writeln!(out, "\n{table}{}", paint(FAINT, format!("and {} more", all - MAX_PARTS))),
    }
}

/// A table of numbers, perhaps after a column of names.
fn numbers(names: Option<&str>, headings: impl IntoIterator<Item: AsRef<str>>) -> Table {
    let headings: Vec<_> = headings.into_iter().map(|heading| format!(">{}", heading.as_ref())).collect();
    Table::new(names.into_iter().chain(headings.iter().map(String::as_str)))
}
