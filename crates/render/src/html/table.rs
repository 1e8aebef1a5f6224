//! Tables that sort by any column, and can be filtered.

use askama::Template;

use super::{Html, name_list};
use crate::units::{count, or_dash};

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

    /// A path or the like: in a fixed-width font, with its spaces, and broken anywhere.
    pub(crate) fn name(name: impl ToString) -> Self {
        Self { style: "name", ..Self::text(name) }
    }

    /// `text` is `value` in human units.
    pub(crate) fn number(value: f64, text: impl ToString) -> Self {
        Self { value: Some(value), ..Self::text(text) }
    }

    /// In its `unit`, or a dash for 0.
    pub(crate) fn amount(value: i64, unit: fn(i64) -> String) -> Self {
        Self::number(value as f64, or_dash(value, unit))
    }

    /// For words that say by themselves whether the news is good, which the colour only repeats.
    pub(crate) fn judged(self, is_good: bool) -> Self {
        Self { style: if is_good { "good" } else { "bad" }, ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Row {
    cells: Vec<Cell>,
    /// Shown under it once it is opened.
    members: Vec<Row>,
    /// Further names by which the filter finds it, [packed](name_list).
    names: String,
    /// How many names it stands for that are not in the page at all.
    unlisted: usize,
}

impl Row {
    pub(crate) fn new(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().collect(), ..Self::default() }
    }

    /// For a row that stands for `count` names: `members`, and others, of which `names` take their bytes from `room`.
    pub(crate) fn holding(self, members: Vec<Row>, names: Vec<&str>, count: usize, room: &mut usize) -> Self {
        let (names, packed) = name_list::pack(names, room);
        Self { unlisted: count.saturating_sub(members.len() + packed), members, names, ..self }
    }

    /// The most bytes of markup that its own cells take, but for escapes.
    pub(crate) fn len(&self) -> usize {
        let cell =
            |cell: &Cell| cell.text.len() + cell.value.map_or(20, |value| 18 + value.to_string().len());
        32 + self.cells.iter().map(cell).sum::<usize>()
    }
}

#[derive(Debug, Default, Template)]
#[template(path = "table.html")]
pub(crate) struct Table {
    headings: Vec<String>,
    rows: Vec<Row>,
    /// These stay below the others, however those are sorted.
    last_rows: Vec<Row>,
    searchable: bool,
    directory: String,
}

impl Table {
    /// With more columns than this, each row becomes a card on a narrow screen.
    const MOST_NARROW_COLUMNS: usize = 2;
    const MOST_PLAIN_ROWS: usize = 10;

    pub(crate) fn new(headings: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { headings: headings.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// With the first `most` of `rows`, and a last one that counts the others. A long one gets a filter box.
    pub(crate) fn of_first<const N: usize>(
        most: usize,
        headings: [&str; N],
        mut rows: impl Iterator<Item = Row>,
    ) -> Self {
        let mut table = Self { rows: rows.by_ref().take(most).collect(), ..Self::new(headings) };
        table.searchable = table.rows.len() > Self::MOST_PLAIN_ROWS;
        if let more @ 1.. = rows.count() {
            table.push_last(Row::new([Cell::text(format!("and {} more", count(more as i64)))]));
        }
        table
    }

    /// Adds a filter box, and shows the rows a page at a time.
    pub(crate) fn searchable(self) -> Self {
        Self { searchable: true, ..self }
    }

    /// Lets the filter find relative names by their full paths.
    pub(crate) fn relative_to(self, directory: impl ToString) -> Self {
        Self { directory: directory.to_string(), ..self }
    }

    pub(crate) fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push_row(Row::new(cells));
    }

    pub(crate) fn push_row(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub(crate) fn push_last(&mut self, row: Row) {
        self.last_rows.push(row);
    }

    /// `None` if it has no rows.
    pub(crate) fn filled(self) -> Option<Self> {
        (!self.rows.is_empty() || !self.last_rows.is_empty()).then_some(self)
    }

    fn is_numeric(&self, column: &usize) -> bool {
        self.rows.iter().any(|row| row.cells.get(*column).is_some_and(|cell| cell.value.is_some()))
    }
}

impl From<Table> for Html {
    fn from(table: Table) -> Self {
        Self::of(&table)
    }
}
