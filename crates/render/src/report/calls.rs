//! What the calls were like: their sizes, their durations and their order.

use iotrace_analysis::layers;
use iotrace_analysis::report::{Outline, Split};
use iotrace_counters::{Direction, LATENCY_EDGES, Layer, SIZE_EDGES, Tallied};

use super::words::{calls_of, no_io};
use super::{Side, colour};
use crate::html::{Arrangement, Axis, AxisUnit, Bar, Bars, Cell, Colour, Figure, Plot, Section, Table};
use crate::units::{bytes, count, counted, duration, percent};

/// What a histogram sorts calls by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binned {
    Size,
    Latency,
}

/// Those of any of the page's jobs.
pub(super) fn histogram_kinds(all: &[&Outline]) -> Vec<(Layer, Binned)> {
    let mut kinds = Vec::new();
    for layer in all.iter().flat_map(|outline| &outline.histograms).map(|histograms| histograms.layer) {
        if !kinds.contains(&(layer, Binned::Size)) {
            kinds.extend([(layer, Binned::Size), (layer, Binned::Latency)]);
        }
    }
    kinds
}

pub(super) fn histogram_section(side: Side) -> Section {
    let has_latencies = side.outline.histograms.iter().any(|layer| layer.latencies.is_some());
    Section::new("Sizes and latencies")
        .note(if has_latencies { "" } else { "The log does not tell how long single calls took." })
        .with_all(histogram_kinds(side.all).into_iter().filter_map(|kind| histogram(side, kind)))
        .or_say(no_io(side.outline))
}

fn bins_of<'a>(outline: &'a Outline, (layer, binned): (Layer, Binned)) -> Option<&'a [Vec<f64>; 2]> {
    let histograms = outline.histograms.iter().find(|histograms| histograms.layer == layer)?;
    if binned == Binned::Size { histograms.sizes.as_ref() } else { histograms.latencies.as_ref() }
}

pub(super) fn histogram(side: Side, kind @ (layer, binned): (Layer, Binned)) -> Option<Figure> {
    let bins = bins_of(side.outline, kind)?;
    // The edges are whole numbers of their unit.
    let whole = |text: String| text.replace(".00 ", " ").replace(".0 ", " ");
    let (what, x, edges, [below, above]) = match binned {
        Binned::Size => {
            ("Sizes", "Size of a call", SIZE_EDGES.map(bytes).map(whole).to_vec(), ["up to", "over"])
        }
        Binned::Latency => (
            "Latencies",
            "Duration of a call",
            LATENCY_EDGES.map(duration).map(whole).to_vec(),
            ["under", "from"],
        ),
    };
    let tip = |bin: usize| {
        let bounds = [
            bin.checked_sub(1).map(|before| (above, &edges[before])),
            edges.get(bin).map(|edge| (below, edge)),
        ];
        let bounds =
            Vec::from_iter(bounds.into_iter().flatten().map(|(word, edge)| format!("{word} {edge}")));
        let calls = ["read", "write"].into_iter().zip(bins).filter(|(_, bins)| bins[bin] > 0.0);
        let calls = Vec::from_iter(calls.map(|(noun, bins)| counted(bins[bin] as i64, noun)));
        if calls.is_empty() {
            String::new()
        } else {
            format!("{}: {}", bounds.join(", "), calls.join(" and "))
        }
    };
    let tips = (0..bins[0].len()).map(tip).collect();
    let most =
        side.greatest(|outline| bins_of(outline, kind)?.iter().flatten().map(|&calls| calls as i64).max());
    let mut plot = Plot::new(Axis::bins(x, edges), Axis::linear("Calls", AxisUnit::Count, most as f64));
    let series = Direction::BOTH.map(|way| (calls_of(way), colour(way), bins[way as usize].clone()));
    plot.columns(&series, Arrangement::SideBySide, tips);
    Some(plot.figure(&format!("{}{what} in {}", side.prefix, layers::title(layer))))
}

pub(super) fn pattern_section(outline: &Outline) -> Section {
    let order = ["consecutive", "forward, past a gap", "backward, or first in a file"];
    let cooperation = ["collective", "non-blocking", "independent"];
    Section::new("Patterns")
        .with_all(shares("Order of the calls", order, &outline.order))
        .with_all(shares("Collective and independent calls", cooperation, &outline.cooperation))
        .with_all(most_frequent(outline))
        .or_say(if outline.histograms.is_empty() {
            no_io(outline)
        } else {
            "The log does not tell the order of these calls."
        })
}

fn shares(title: &str, kinds: [&str; 3], splits: &[Split]) -> Option<Figure> {
    let bar = |split: &Split| {
        let all: f64 = split.calls.iter().sum();
        let part =
            |(kind, calls): (&str, f64)| format!("{} {kind} ({})", count(calls as i64), percent(calls / all));
        Bar {
            label: format!("{} {}", layers::title(split.layer), calls_of(split.direction)),
            parts: split.calls.map(|calls| calls / all).into(),
            tip: Vec::from_iter(kinds.into_iter().zip(split.calls).map(part)).join("; "),
            total: counted(all as i64, "call"),
        }
    };
    let legend = kinds.map(str::to_owned).into_iter().zip(Colour::KINDS).collect();
    (!splits.is_empty())
        .then(|| Bars { legend, bars: splits.iter().map(bar).collect(), full: 1.0 }.figure(title))
}

fn most_frequent(outline: &Outline) -> Option<Table> {
    let list = |entries: &[Tallied]| {
        let words = entries.iter().map(|entry| format!("{} × {}", count(entry.count), bytes(entry.value)));
        Cell::text(words.map(|entry| entry.replace(' ', "\u{a0}")).collect::<Vec<_>>().join(" · "))
    };
    let mut table = Table::new(["Layer", "Most frequent sizes", "Most frequent gaps"]);
    for layer in outline.histograms.iter().filter(|layer| !layer.common_sizes.is_empty()) {
        table.push([
            Cell::label(layers::title(layer.layer)),
            list(&layer.common_sizes),
            list(&layer.common_strides),
        ]);
    }
    table.filled()
}
