//! What the calls were like: their sizes, their durations and their order.

use iotrace_analysis::layers;
use iotrace_analysis::report::{Histograms, Report, Split};
use iotrace_counters::{Direction, LATENCY_EDGES, SIZE_EDGES, Tallied};

use super::{calls_of, colour};
use crate::html::{Axis, AxisUnit, Bar, Bars, Cell, Colour, Figure, Plot, Table};
use crate::units::{bytes, count, counted, duration, percent};

/// `prefix` starts each title.
pub(super) fn histograms(report: &Report, prefix: &str) -> Vec<Figure> {
    // The edges are whole numbers of their unit.
    let whole = |text: String| text.replace(".00 ", " ").replace(".0 ", " ");
    let sizes = Axis::bins("Size of a call", SIZE_EDGES.map(bytes).map(whole));
    let latencies = Axis::bins("Duration of a call", LATENCY_EDGES.map(duration).map(whole));
    let both = |layer: &Histograms| {
        let name = layers::title(layer.layer);
        [("Sizes", &sizes, &layer.sizes), ("Latencies", &latencies, &layer.latencies)].map(
            |(what, axis, bins)| {
                Some(histogram(axis, bins.as_ref()?).figure(&format!("{prefix}{what} in {name}")))
            },
        )
    };
    report.histograms.iter().flat_map(both).flatten().collect()
}

fn histogram(x: &Axis, bins: &[Vec<f64>; 2]) -> Plot {
    let most = bins.iter().flatten().copied().fold(0.0, f64::max);
    let mut plot = Plot::new(x.clone(), Axis::linear("Calls", AxisUnit::Count, most));
    plot.columns(&Direction::BOTH.map(|way| (calls_of(way), colour(way), bins[way as usize].clone())));
    plot
}

pub(super) fn patterns(report: &Report) -> impl Iterator<Item = Figure> {
    let order = ["consecutive", "forward, past a gap", "backward, or first in a file"];
    let figures = [
        shares("Order of the calls", order, &report.order),
        shares(
            "Collective and independent calls",
            ["collective", "non-blocking", "independent"],
            &report.cooperation,
        ),
    ];
    figures.into_iter().flatten()
}

fn shares(title: &str, kinds: [&str; 3], splits: &[Split]) -> Option<Figure> {
    let bar = |split: &Split| {
        let all: f64 = split.calls.iter().sum();
        let part = |calls: f64| (calls / all, format!("{} ({})", count(calls as i64), percent(calls / all)));
        Bar {
            label: format!("{} {}", layers::title(split.layer), calls_of(split.direction)),
            parts: split.calls.map(part).into(),
            total: counted(all as i64, "call"),
        }
    };
    let legend = kinds.map(str::to_owned).into_iter().zip(Colour::KINDS).collect();
    (!splits.is_empty())
        .then(|| Bars { legend, bars: splits.iter().map(bar).collect(), full: 1.0 }.figure(title))
}

pub(super) fn most_frequent(report: &Report) -> Option<Table> {
    let list = |entries: &[Tallied]| {
        let words = entries.iter().map(|entry| format!("{} × {}", count(entry.count), bytes(entry.value)));
        Cell::text(words.map(|entry| entry.replace(' ', "\u{a0}")).collect::<Vec<_>>().join(" · "))
    };
    let mut table = Table::new(["Layer", "Most frequent sizes", "Most frequent gaps"]);
    for layer in report.histograms.iter().filter(|layer| !layer.common_sizes.is_empty()) {
        table.push([
            Cell::label(layers::title(layer.layer)),
            list(&layer.common_sizes),
            list(&layer.common_strides),
        ]);
    }
    table.filled()
}
