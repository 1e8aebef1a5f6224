//! Charts on two axes, drawn as SVG: lines, columns, dots and shaded cells.

use std::fmt::Write;

use askama::Template;

use super::figure::LegendEntry;
use super::{Axis, Colour, Figure, Html};

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 270.0;
const LEFT: f64 = 56.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 44.0;

#[derive(Debug)]
struct Mark {
    /// A class of the style sheet, which says how the path is painted.
    style: &'static str,
    colour: Colour,
    opacity: f64,
    path: String,
    tip: String,
}

#[derive(Debug, Template)]
#[template(path = "plot.html")]
pub(crate) struct Plot {
    x: Axis,
    y: Axis,
    marks: Vec<Mark>,
    legend: Vec<LegendEntry>,
    gridded: bool,
}

impl Plot {
    pub(crate) fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, marks: Vec::new(), legend: Vec::new(), gridded: true }
    }

    /// A line with a dot at each point, which tells its value when pointed at.
    pub(crate) fn line(&mut self, name: &str, colour: Colour, points: &[(f64, f64)]) {
        self.mark("line", colour, self.joined(points), name.to_owned());
        for &point in points {
            let tip = format!("{name} at {}: {}", self.x.describe(point.0), self.y.describe(point.1));
            self.mark("point", colour, format!("M{}h0", self.at(point)), tip);
        }
        self.legend.push(LegendEntry::solid(name, colour));
    }

    /// A dashed line to compare with, such as ideal scaling.
    pub(crate) fn guide(&mut self, name: &str, points: &[(f64, f64)]) {
        self.mark("line dashed", Colour::MUTED, self.joined(points), name.to_owned());
        self.legend.push(LegendEntry::solid(name, Colour::MUTED));
    }

    /// For each category of the x axis, a column of each series, side by side.
    pub(crate) fn columns(&mut self, series: &[(&str, Colour, Vec<f64>)]) {
        let width = 0.84 / series.len() as f64;
        for (position, (name, colour, values)) in series.iter().enumerate() {
            for (index, &value) in values.iter().enumerate().filter(|&(_, &value)| value > 0.0) {
                let from = index as f64 + 0.08 + position as f64 * width;
                let tip = format!("{name}: {}", self.y.describe(value));
                self.mark("column", *colour, self.area((from, from + width), (0.0, value)), tip);
            }
            self.legend.push(LegendEntry::solid(name, *colour));
        }
    }

    /// Many small dots, without tips.
    pub(crate) fn dots(&mut self, name: &str, colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) {
        let path: String = points.into_iter().map(|point| format!("M{}h0", self.at(point))).collect();
        if !path.is_empty() {
            self.mark("dots", colour, path, String::new());
            self.legend.push(LegendEntry::solid(name, colour));
        }
    }

    /// Fills the chart with a grid of cells, the first row at the bottom. A cell holds an index into
    /// `shades`, which names them from faintest to strongest, or nothing.
    pub(crate) fn cells(&mut self, colour: Colour, shades: &[String], rows: &[Vec<Option<usize>>]) {
        self.gridded = false;
        let mut paths = vec![String::new(); shades.len()];
        let height = (BOTTOM - TOP) / rows.len() as f64;
        for (index, row) in rows.iter().enumerate() {
            let (width, top) = ((RIGHT - LEFT) / row.len() as f64, BOTTOM - (index + 1) as f64 * height);
            let mut left = LEFT;
            for alike in row.chunk_by(|a, b| a == b) {
                let right = left + alike.len() as f64 * width;
                if let Some(path) = alike[0].and_then(|shade| paths.get_mut(shade)) {
                    let _ = write!(path, "M{left:.1} {top:.1}H{right:.1}V{:.1}H{left:.1}z", top + height);
                }
                left = right;
            }
        }
        for (index, (path, label)) in paths.into_iter().zip(shades).enumerate() {
            let opacity = (100 * (index + 1) / shades.len()) as f64 / 100.0;
            self.marks.push(Mark { style: "cells", colour, opacity, path, tip: label.clone() });
            self.legend.push(LegendEntry { label: label.clone(), colour, opacity });
        }
    }

    pub(crate) fn figure(mut self, title: &str) -> Figure {
        let legend = std::mem::take(&mut self.legend);
        Figure::new(title, legend, Html::of(&self))
    }

    fn mark(&mut self, style: &'static str, colour: Colour, path: String, tip: String) {
        self.marks.push(Mark { style, colour, opacity: 1.0, path, tip });
    }

    fn joined(&self, points: &[(f64, f64)]) -> String {
        let commands = std::iter::once('M').chain(std::iter::repeat('L'));
        commands.zip(points).map(|(command, &point)| format!("{command}{}", self.at(point))).collect()
    }

    fn area(&self, (left, right): (f64, f64), (low, high): (f64, f64)) -> String {
        // However small, a value other than 0 stays visible.
        let top = self.down(&high).min(self.down(&low) - 1.0);
        format!("M{}V{top}H{}V{}z", self.at((left, low)), self.across(&right), self.down(&low))
    }

    fn at(&self, (x, y): (f64, f64)) -> String {
        format!("{} {}", self.across(&x), self.down(&y))
    }

    fn across(&self, x: &f64) -> f64 {
        tenths(LEFT + self.x.position(*x) * (RIGHT - LEFT))
    }

    fn down(&self, y: &f64) -> f64 {
        tenths(BOTTOM - self.y.position(*y) * (BOTTOM - TOP))
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
