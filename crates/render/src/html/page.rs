//! The shell of a page, with its style and script inside it.

use askama::Template;

use super::Html;

/// `to_string` gives the whole file.
#[derive(Debug, Template)]
#[template(path = "page.html")]
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) runs: Vec<RunHeading>,
    /// What to know before reading any figure.
    pub(crate) notices: Vec<String>,
    pub(crate) tiles: Vec<Tile>,
    pub(crate) sections: Vec<Section>,
}

#[derive(Debug)]
pub(crate) struct RunHeading {
    pub(crate) facts: String,
    pub(crate) command: String,
}

/// A headline figure.
#[derive(Debug, Default)]
pub(crate) struct Tile {
    pub(crate) label: String,
    pub(crate) text: String,
    /// Not rounded, for programs that read the page.
    pub(crate) value: Option<f64>,
    pub(crate) note: String,
    /// Whether the note is good news or bad.
    pub(crate) is_good: Option<bool>,
}

impl Tile {
    pub(crate) fn new(label: &str, text: String) -> Self {
        Self { label: label.to_owned(), text, ..Self::default() }
    }
}

impl Page {
    const STYLE: &str = concat!(
        include_str!("../../templates/style/page.css"),
        include_str!("../../templates/style/findings.css"),
        include_str!("../../templates/style/charts.css"),
        include_str!("../../templates/style/flame.css"),
        include_str!("../../templates/style/tables.css"),
        include_str!("../../templates/style/print.css"),
    );
    const SCRIPT: &str = concat!(
        "\"use strict\";\n",
        include_str!("../../templates/script/findings.js"),
        include_str!("../../templates/script/values.js"),
        include_str!("../../templates/script/flame.js"),
        include_str!("../../templates/script/names.js"),
        include_str!("../../templates/script/tables.js"),
    );
}

/// Figures sit two to a row; other parts take the whole width.
#[derive(Debug)]
pub(crate) struct Section {
    title: String,
    note: String,
    parts: Vec<Html>,
}

impl Section {
    pub(crate) fn new(title: &str) -> Self {
        Self { title: title.to_owned(), note: String::new(), parts: Vec::new() }
    }

    /// A sentence on how to read the section.
    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub(crate) fn with(self, part: impl Into<Html>) -> Self {
        self.with_all([part])
    }

    pub(crate) fn with_all(mut self, parts: impl IntoIterator<Item: Into<Html>>) -> Self {
        self.parts.extend(parts.into_iter().map(Into::into));
        self
    }

    /// If it has no part so far, it says only `why`.
    pub(crate) fn or_say(self, why: &str) -> Self {
        if self.parts.is_empty() { self.note(why) } else { self }
    }

    /// The bytes of its markup.
    pub(crate) fn len(&self) -> usize {
        self.parts.iter().map(Html::len).sum()
    }

    fn anchor(&self) -> String {
        self.title.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
    }
}
