//! Plain aligned tables for the terminal.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use crate::style::{HEADING, paint};

/// Cells are plain text. Pass names through [`Text`](iotrace_counters::Text)'s `Display`, which escapes them.
pub struct Table {
    table: comfy_table::Table,
    styles: Vec<anstyle::Style>,
}

impl Table {
    /// A heading that starts with `>` makes its column align to the right.
    pub(crate) fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let headings: Vec<_> = headings.into_iter().collect();
        let mut table = comfy_table::Table::new();
        table
            .load_preset(presets::NOTHING)
            .set_header(headings.iter().map(|text| text.trim_start_matches('>')));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, 2));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self { table, styles: vec![HEADING] }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(anstyle::Style::new(), cells);
    }

    pub(crate) fn styled_row(&mut self, style: anstyle::Style, cells: impl IntoIterator<Item = String>) {
        self.table.add_row(cells.into_iter().collect::<Vec<_>>());
        self.styles.push(style);
    }

    /// The heading and the rows, without styles.
    pub fn plain_lines(&self) -> impl Iterator<Item = String> {
        self.table.lines()
    }
}

/// Every line ends with a newline.
impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.table.lines().zip(&self.styles);
        lines.try_for_each(|(line, &style)| writeln!(out, "{}", paint(style, line.trim_end())))
    }
}
