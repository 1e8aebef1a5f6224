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
    /// For what is only there to compare with.
    pub(crate) const MUTED: Self = Self("grey");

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
    note: String,
    legend: Vec<LegendEntry>,
    chart: Html,
}

impl Figure {
    pub(super) fn new(title: &str, legend: Vec<LegendEntry>, chart: Html) -> Self {
        Self { title: title.to_owned(), note: String::new(), legend, chart }
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// A sentence under the chart.
    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl From<Figure> for Html {
    fn from(figure: Figure) -> Self {
        Self::of(&figure)
    }
}
