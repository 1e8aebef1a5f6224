//! Labelled horizontal bars, each stacked from parts.

use askama::Template;

use super::figure::Key;
use super::{Colour, Figure, Html};

#[derive(Debug)]
pub struct Bar {
    pub label: String,
    /// For each entry of the legend: a value, and that value in words.
    pub parts: Vec<(f64, String)>,
    /// Shown after the bar, with its unit.
    pub total: String,
}

#[derive(Debug, Template)]
#[template(path = "bars.html")]
pub struct Bars {
    pub legend: Vec<(String, Colour)>,
    pub bars: Vec<Bar>,
    /// The value that fills the width.
    pub full: f64,
}

impl Bars {
    /// Scaled so that the longest bar fills the width.
    pub fn fitted(legend: Vec<(String, Colour)>, bars: Vec<Bar>) -> Self {
        let lengths = bars.iter().map(|bar| bar.parts.iter().map(|part| part.0).sum());
        Self { legend, full: lengths.fold(0.0, f64::max), bars }
    }

    pub fn figure(self, title: &str) -> Figure {
        let legend = self.legend.iter().map(|(label, colour)| Key::solid(label, *colour)).collect();
        Figure::new(title, legend, Html::of(&self))
    }

    fn percent(&self, value: &f64) -> String {
        format!("{:.2}", (100.0 * value / self.full).min(100.0))
    }
}
