//! Charts on two axes: lines, columns and shaded cells.
//!
//! Marks are SVG that stretches with the page. Labels are HTML, so they keep their size on any screen.

use std::fmt::Write;

use askama::Template;

use super::figure::LegendEntry;
use super::{Axis, Colour, Figure, Grid, Html};

/// Marks are placed in percent of the chart's width and height.
const FULL: f64 = 100.0;

#[derive(Debug)]
struct Mark {
    /// A class of the style sheet, which says how the path is painted.
    style: &'static str,
    colour: Colour,
    opacity: f64,
    path: String,
}

/// What tells its value when pointed at, or reached by the keyboard.
#[derive(Debug)]
struct Target {
    style: String,
    position: String,
    tip: String,
}

/// Of the series within one category.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrangement {
    SideBySide,
    Stacked,
}

#[derive(Debug, Template)]
#[template(path = "plot.html")]
pub(crate) struct Plot {
    x: Axis,
    y: Axis,
    marks: Vec<Mark>,
    targets: Vec<Target>,
    legend: Vec<LegendEntry>,
    grid: Option<Grid>,
}

impl Plot {
    pub(crate) fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, marks: Vec::new(), targets: Vec::new(), legend: Vec::new(), grid: None }
    }

    /// A line with a dot at each point.
    pub(crate) fn line(&mut self, name: &str, colour: Colour, points: &[(f64, f64)]) {
        self.draw(name, "line", colour, self.joined(points));
        for (x, y) in points {
            self.targets.push(Target {
                style: format!("point {colour}"),
                position: format!("left:{}%;top:{}%", self.across(x), self.down(y)),
                tip: format!(
                    "{name}, {} {}: {}",
                    self.x.title.to_lowercase(),
                    self.x.describe(*x),
                    self.y.describe(*y)
                ),
            });
        }
    }

    /// A dashed line to compare with, such as ideal scaling.
    pub(crate) fn guide(&mut self, name: &str, points: &[(f64, f64)]) {
        self.draw(name, "line dashed", Colour::MUTED, self.joined(points));
    }

    /// For each category of the x axis, a column of each series and a tip. An empty tip is left out.
    pub(crate) fn columns(
        &mut self,
        series: &[(&str, Colour, Vec<f64>)],
        how: Arrangement,
        tips: Vec<String>,
    ) {
        let is_stacked = how == Arrangement::Stacked;
        let (width, mut bases) =
            (if is_stacked { 0.84 } else { 0.84 / series.len() as f64 }, vec![0.0; tips.len()]);
        for (position, (name, colour, values)) in series.iter().enumerate() {
            let mut path = String::new();
            for (index, (&value, base)) in
                values.iter().zip(&mut bases).enumerate().filter(|(_, pair)| *pair.0 > 0.0)
            {
                let left = index as f64 + 0.08 + if is_stacked { 0.0 } else { position as f64 * width };
                // However small, a column stays visible.
                let (bottom, top) = (self.down(base), self.down(&(*base + value)).min(FULL - 0.6));
                let _ = write!(
                    path,
                    "M{} {bottom}V{top}H{}V{bottom}z",
                    self.across(&left),
                    self.across(&(left + width))
                );
                *base += if is_stacked { value } else { 0.0 };
            }
            self.draw(name, "column", *colour, path);
        }
        for (index, tip) in (0..).zip(tips).filter(|(_, tip)| !tip.is_empty()) {
            let position = format!("left:{}%;width:{}%", self.across(&f64::from(index)), self.across(&1.0));
            self.targets.push(Target { style: "strip".to_owned(), position, tip });
        }
    }

    /// Fills the chart with `grid`. Each shade has a name, a colour and an opacity.
    pub(crate) fn cells(&mut self, shades: &[(String, Colour, f64)], grid: Grid) {
        for (shade, (label, colour, opacity)) in shades.iter().cloned().enumerate() {
            let path = grid.outline_of(shade);
            // A scale keeps its unused steps, so that two charts on it have one legend.
            if !path.is_empty() || shades[0].2 < 1.0 {
                self.marks.push(Mark { style: "cells", colour, opacity, path });
                self.legend.push(LegendEntry { label, colour, opacity });
            }
        }
        self.grid = Some(grid);
    }

    pub(crate) fn figure(mut self, title: &str) -> Figure {
        let legend = std::mem::take(&mut self.legend);
        Figure::new(title, legend, Html::of(&self))
    }

    fn draw(&mut self, name: &str, style: &'static str, colour: Colour, path: String) {
        if !path.is_empty() {
            self.marks.push(Mark { style, colour, opacity: 1.0, path });
            self.legend.push(LegendEntry::solid(name, colour));
        }
    }

    fn view_box(&self) -> String {
        let (width, height) = self.grid.as_ref().map_or((FULL as usize, FULL as usize), Grid::size);
        format!("0 0 {width} {height}")
    }

    fn joined(&self, points: &[(f64, f64)]) -> String {
        let commands = std::iter::once('M').chain(std::iter::repeat('L'));
        commands
            .zip(points)
            .map(|(command, (x, y))| format!("{command}{} {}", self.across(x), self.down(y)))
            .collect()
    }

    fn across(&self, x: &f64) -> f64 {
        rounded(self.x.position(*x) * FULL)
    }

    fn down(&self, y: &f64) -> f64 {
        rounded(FULL - self.y.position(*y) * FULL)
    }
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
