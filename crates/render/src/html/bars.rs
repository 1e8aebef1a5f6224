//! Labelled horizontal bars, each stacked from parts.

use askama::Template;

use super::figure::LegendEntry;
use super::{Colour, Figure, Html};

#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: String,
    /// A value for each entry of the legend.
    pub(crate) parts: Vec<f64>,
    /// The exact values, for whoever points at the bar.
    pub(crate) tip: String,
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
    /// Scaled so that the longest bar fills the width, with a legend of only what any bar has.
    pub(crate) fn fitted(mut legend: Vec<(String, Colour)>, mut bars: Vec<Bar>) -> Self {
        let is_used = |index| bars.iter().any(|bar| bar.parts.get(index) > Some(&0.0));
        let used = Vec::from_iter((0..legend.len()).filter(|&index| is_used(index)));
        legend = used.iter().map(|&index| legend[index].clone()).collect();
        for bar in &mut bars {
            bar.parts = used.iter().filter_map(|&index| bar.parts.get(index).copied()).collect();
        }
        let lengths = bars.iter().map(|bar| bar.parts.iter().sum());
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
