//! Scaling as one offline page with plots.

use std::fmt::Display;

use iotrace_analysis::scale::{PartScaling, Point, Scaling};

use super::{POINT_HEADINGS, conclusions, mode_sentence, part_cells, part_headings, point_cells};
use crate::html::{Axis, AxisUnit, Cell, Colour, Figure, Html, Page, Plot, RunHeading, Section, Table, Tile};
use crate::units;

const MAX_LINES: usize = 5;
const MAX_ROWS: usize = 1000;

type Line = Vec<(f64, f64)>;

pub fn page(scaling: &Scaling) -> impl Display + use<> {
    let caveats = scaling.caveats.iter().map(|caveat| format!("Caution: {caveat}."));
    let sentences =
        conclusions(scaling).into_iter().chain(caveats).map(|sentence| Html::paragraph(&sentence));
    let mut points = Table::new(POINT_HEADINGS);
    for point in &scaling.points {
        points.push(point_cells(point).map(|(value, text)| Cell::number(value, text)));
    }
    let runs = Section::new("Runs").note(mode_sentence(scaling)).with(points).with_all(overall(scaling));
    let mut parts = Section::new("Layers and files")
        .note("Estimated run time spent in each. A layer's time is without that of the layers beneath it.");
    if scaling.files.is_empty() {
        parts = parts.or_say("The runs used no tracked file.");
    } else {
        let kinds = [("Layer", &scaling.layers), ("File", &scaling.files)];
        parts = parts.with_all(kinds.map(|(kind, parts)| parts_plot(scaling, kind, parts)));
        parts = parts.with_all(kinds.map(|(kind, parts)| parts_table(scaling, kind, parts)));
    }
    let at_most_ranks =
        scaling.points.last().into_iter().flat_map(|last| POINT_HEADINGS.into_iter().zip(point_cells(last)));
    Page {
        title: "I/O scaling".to_owned(),
        runs: vec![RunHeading { facts: String::new(), command: units::command(&scaling.command) }],
        notices: Vec::new(),
        tiles: at_most_ranks
            .filter(|(heading, _)| !matches!(*heading, "Runs" | "Bytes"))
            .map(|(heading, (_, text))| Tile::new(heading, text))
            .collect(),
        sections: vec![Section::new("What stops scaling").with_all(sentences), runs, parts],
    }
}

fn overall(scaling: &Scaling) -> [Figure; 4] {
    let line = |value: &dyn Fn(&Point) -> Option<f64>| -> Line {
        scaling.points.iter().filter_map(|point| Some((point.ranks.into(), value(point)?))).collect()
    };
    let ideal_time = line(&|at| Some(scaling.ideal_run_seconds(at)));
    let ideal_rate = line(&|at| scaling.ideal_bytes_per_second(at));
    let times = [("Run", line(&|at| Some(at.run_seconds))), ("I/O", line(&|at| Some(at.io_seconds)))];
    let efficiencies = [("Run", line(&|at| at.run_efficiency)), ("I/O", line(&|at| at.io_efficiency))];
    let rates = [("Bandwidth", line(&|at| at.bytes_per_second))];
    let shares = [("I/O", line(&|at| Some(at.io_share)))];
    [
        plot(scaling, "Time", AxisUnit::Seconds, &times, &ideal_time).figure("Run time and time in I/O"),
        plot(scaling, "Efficiency", AxisUnit::Share, &efficiencies, &line(&|_| Some(1.0)))
            .figure("Efficiency"),
        plot(scaling, "Bandwidth", AxisUnit::BytesPerSecond, &rates, &ideal_rate)
            .figure("Bandwidth while in I/O"),
        plot(scaling, "Share", AxisUnit::Share, &shares, &Line::new()).figure("Share of the run time in I/O"),
    ]
}

fn parts_plot(scaling: &Scaling, kind: &str, parts: &[PartScaling]) -> Figure {
    let ranks = || scaling.points.iter().map(|point| f64::from(point.ranks));
    let lines: Vec<_> = parts
        .iter()
        .take(MAX_LINES)
        .map(|part| (&part.name[..], ranks().zip(part.seconds.clone()).collect()))
        .collect();
    plot(scaling, "Time", AxisUnit::Seconds, &lines, &Line::new())
        .figure(&format!("Time by {}", kind.to_lowercase()))
}

fn parts_table(scaling: &Scaling, kind: &str, parts: &[PartScaling]) -> Table {
    let mut table = Table::new(std::iter::once(kind.to_owned()).chain(part_headings(scaling)));
    for part in parts.iter().take(MAX_ROWS) {
        let figures = part_cells(part).map(|(value, text)| Cell::number(value, text));
        table.push(std::iter::once(Cell::name(&part.name)).chain(figures));
    }
    if parts.len() > 2 * MAX_LINES { table.searchable() } else { table }
}

fn plot(scaling: &Scaling, quantity: &str, measure: AxisUnit, lines: &[(&str, Line)], ideal: &Line) -> Plot {
    let ranks: Vec<f64> = scaling.points.iter().map(|point| point.ranks.into()).collect();
    let most = lines.iter().flat_map(|(_, line)| line).chain(ideal).map(|point| point.1).fold(0.0, f64::max);
    let mut plot = Plot::new(Axis::logarithmic("Ranks", &ranks), Axis::linear(quantity, measure, most));
    for (index, (name, line)) in lines.iter().enumerate() {
        plot.line(name, Colour::nth(index), line);
    }
    if !ideal.is_empty() {
        plot.guide("Ideal", ideal);
    }
    plot
}
