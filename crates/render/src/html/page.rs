//! The shell of a page, with its style and script inside it.

use askama::Template;

use super::Html;

/// `to_string` gives the whole file.
#[derive(Debug, Template)]
#[template(path = "page.html")]
pub(crate) struct Page {
    pub(crate) title: String,
    /// Shown in a fixed-width font, as a command line should be.
    pub(crate) subtitle: String,
    /// Headline figures, as label and value.
    pub(crate) tiles: Vec<(String, String)>,
    /// Empty ones are left out.
    pub(crate) sections: Vec<Section>,
}

impl Page {
    const STYLE: &str = include_str!("../../templates/page.css");
    const SCRIPT: &str = include_str!("../../templates/page.js");

    fn filled_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| !section.parts.is_empty())
    }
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

    fn anchor(&self) -> String {
        self.title.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
    }
}
