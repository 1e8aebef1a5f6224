//! The frame around a chart, and the colours inside it.

use std::fmt;

use askama::Template;

use super::Html;

/// A colour of the style sheet. The hues are Okabe and Ito's, which colour-blind readers can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(&'static str);

impl Colour {
    pub(crate) const READ: Self = Self("blue");
    pub(crate) const WRITE: Self = Self("orange");
    pub(crate) const SYNC: Self = Self("purple");
    pub(crate) const METADATA: Self = Self("green");
    /// For time in I/O of any kind.
    pub(crate) const TIME: Self = Self("sky");
    /// For three kinds of call, from the best to the worst.
    pub(crate) const KINDS: [Self; 3] = [Self("green"), Self("sky"), Self("red")];
    pub(crate) const BAD: Self = Self("red");
    /// For what is only there to compare with.
    pub(crate) const MUTED: Self = Self("grey");

    /// For what a log does not tell apart.
    pub(crate) const UNKNOWN: Self = Self("hatched");

    /// The colour of one of several series. They repeat after six.
    pub(crate) fn nth(index: usize) -> Self {
        let all = [Self::READ, Self::WRITE, Self::METADATA, Self::SYNC, Self("sky"), Self("red")];
        all[index % all.len()]
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

#[derive(Debug)]
pub(super) struct LegendEntry {
    pub(super) label: String,
    pub(super) colour: Colour,
    pub(super) opacity: f64,
}

impl LegendEntry {
    pub(super) fn solid(label: &str, colour: Colour) -> Self {
        Self { label: label.to_owned(), colour, opacity: 1.0 }
    }
}

#[derive(Debug, Template)]
#[template(path = "figure.html")]
pub(crate) struct Figure {
    title: String,
    notes: Vec<String>,
    legend: Vec<LegendEntry>,
    chart: Html,
}

impl Figure {
    pub(super) fn new(title: &str, legend: Vec<LegendEntry>, chart: Html) -> Self {
        Self { title: title.to_owned(), notes: Vec::new(), legend, chart }
    }

    /// Without a legend.
    pub(crate) fn plain(title: &str, chart: Html) -> Self {
        Self::new(title, Vec::new(), chart)
    }

    /// Holds the place of a chart that there is nothing to draw in, and says `why`.
    pub(crate) fn absent(title: &str, why: &str) -> Self {
        Self::plain(title, Html::default()).note(why)
    }

    /// Adds a sentence under the chart, unless it is empty.
    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.extend(Some(note.into()).filter(|note| !note.is_empty()));
        self
    }
}

impl From<Figure> for Html {
    fn from(figure: Figure) -> Self {
        Self::of(&figure)
    }
}
