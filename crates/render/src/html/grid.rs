//! The cells of a heatmap. They are too many for an element each, so `values.js` reads their values from one text.

use std::collections::HashMap;
use std::fmt::Write;

#[derive(Debug)]
pub(crate) struct GridCell {
    /// An index into the plot's shades.
    pub(crate) shade: usize,
    /// Its tip ends in this number and these words.
    pub(crate) value: i64,
    pub(crate) words: String,
}

#[derive(Debug)]
pub(crate) struct Grid {
    columns: Vec<String>,
    /// From the bottom up, with each cell's shade.
    rows: Vec<(String, Vec<Option<usize>>)>,
    /// A line for each row. Between commas, a cell is empty, or its value and any index but 0 of its words: `12:3`.
    values: String,
    words: HashMap<String, usize>,
}

impl Grid {
    /// With a label for each column.
    pub(crate) fn new(columns: Vec<String>) -> Self {
        Self { columns, rows: Vec::new(), values: String::new(), words: HashMap::new() }
    }

    pub(crate) fn push_row(&mut self, label: String, cells: impl IntoIterator<Item = Option<GridCell>>) {
        let mut shades = Vec::new();
        for cell in cells {
            shades.push(cell.as_ref().map(|cell| cell.shade));
            if let Some(GridCell { value, words, .. }) = cell {
                let next = self.words.len();
                let _ = match *self.words.entry(words).or_insert(next) {
                    0 => write!(self.values, "{value}"),
                    index => write!(self.values, "{value}:{index}"),
                };
            }
            self.values.push(',');
        }
        self.values.truncate(self.values.trim_end_matches(',').len());
        self.values.push('\n');
        self.rows.push((label, shades));
    }

    pub(super) fn size(&self) -> (usize, usize) {
        (self.columns.len(), self.rows.len())
    }

    /// An SVG path around the cells of one shade, where each cell is a unit square.
    pub(super) fn outline_of(&self, shade: usize) -> String {
        let mut path = String::new();
        for (top, (_, row)) in self.rows.iter().rev().enumerate() {
            let mut left = 0;
            for alike in row.chunk_by(|a, b| a == b) {
                if alike[0] == Some(shade) {
                    let _ = write!(path, "M{left} {top}h{}v1H{left}", alike.len());
                }
                left += alike.len();
            }
        }
        path
    }

    /// The labels of the columns, those of the rows, the words and the values. Labels hold no line break.
    pub(super) fn data(&self) -> [(&str, String); 4] {
        let mut words = Vec::from_iter(&self.words);
        words.sort_by_key(|(_, index)| **index);
        [
            ("columns", self.columns.join("\n")),
            ("rows", Vec::from_iter(self.rows.iter().map(|(label, _)| &label[..])).join("\n")),
            ("words", Vec::from_iter(words.into_iter().map(|(words, _)| &words[..])).join("\n")),
            ("values", self.values.clone()),
        ]
    }
}
