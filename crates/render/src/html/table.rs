//! Tables that sort by any column, and can be filtered.

use askama::Template;

use super::Html;

#[derive(Debug)]
pub(crate) struct Cell {
    text: String,
    /// A class of the style sheet.
    style: &'static str,
    /// What a number sorts by.
    value: Option<f64>,
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), style: "", value: None }
    }

    /// A few words that stay on one line.
    pub(crate) fn label(text: &str) -> Self {
        Self { style: "label", ..Self::text(text) }
    }

    /// Words that say by themselves whether the news is good, which the colour only repeats.
    pub(crate) fn verdict(text: String, is_good: bool) -> Self {
        Self { style: if is_good { "good" } else { "bad" }, ..Self::text(text) }
    }

    /// A path or the like: in a fixed-width font, and broken anywhere.
    pub(crate) fn name(name: impl ToString) -> Self {
        Self { style: "name", ..Self::text(name) }
    }

    /// `text` is `value` in human units.
    pub(crate) fn number(value: f64, text: impl ToString) -> Self {
        Self {
            style: if value == 0.0 { "number zero" } else { "number" },
            value: Some(value),
            ..Self::text(text)
        }
    }
}

#[derive(Debug, Template)]
#[template(path = "table.html")]
pub(crate) struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<Cell>>,
    searchable: bool,
}

impl Table {
    pub(crate) fn new(headings: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { headings: headings.into_iter().map(Into::into).collect(), rows: Vec::new(), searchable: false }
    }

    /// Adds a filter box, and shows the rows a page at a time.
    pub(crate) fn searchable(self) -> Self {
        Self { searchable: true, ..self }
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().collect());
    }

    /// `None` if it has no rows.
    pub(crate) fn filled(self) -> Option<Self> {
        (!self.rows.is_empty()).then_some(self)
    }

    fn is_numeric(&self, column: &usize) -> bool {
        self.rows.iter().any(|row| row.get(*column).is_some_and(|cell| cell.value.is_some()))
    }
}

impl From<Table> for Html {
    fn from(table: Table) -> Self {
        Self::of(&table)
    }
}
