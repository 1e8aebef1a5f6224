//! Labelled horizontal bars, each stacked from parts.

use askama::Template;

use super::figure::LegendEntry;
use super::{Colour, Figure, Html};

#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: String,
    /// For each entry of the legend: a value, and that value in words.
    pub(crate) parts: Vec<(f64, String)>,
    /// Shown after the bar, with its unit.
    pub(crate) total: String,
}

#[derive(Debug, Template)]
#[template(path = "bars.html")]
pub(crate) struct Bars {
    pub(crate) legend: Vec<(String, Colour)>,
    pub(crate) bars: Vec<Bar>,
    /// The value that fills the width.
    pub(crate) full: f64,
}

impl Bars {
    /// Scaled so that the longest bar fills the width.
    pub(crate) fn fitted(legend: Vec<(String, Colour)>, bars: Vec<Bar>) -> Self {
        let lengths = bars.iter().map(|bar| bar.parts.iter().map(|part| part.0).sum());
        Self { legend, full: lengths.fold(0.0, f64::max), bars }
    }

    pub(crate) fn figure(self, title: &str) -> Figure {
        let legend = self.legend.iter().map(|(label, colour)| LegendEntry::solid(label, *colour)).collect();
        Figure::new(title, legend, Html::of(&self))
    }

    fn percent(&self, value: &f64) -> String {
        format!("{:.2}", (100.0 * value / self.full).min(100.0))
    }
}
