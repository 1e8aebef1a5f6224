//! Each layer's bytes and time by rank.

use iotrace_analysis::layers;
use iotrace_analysis::report::{LayerByRank, RankAmount, Report, Spread, Workers};
use iotrace_counters::NANOS_PER_SECOND;

use super::time::CALL_KINDS;
use super::words::{self, who, worker_axis};
use crate::html::{Arrangement, Axis, AxisUnit, Bar, Bars, Colour, Figure, Plot, Section};
use crate::units::{bytes, duration, exact_bytes, percent};

/// How to write and draw bytes or time.
struct Quantity {
    name: &'static str,
    short: fn(i64) -> String,
    exact: fn(i64) -> String,
    axis: AxisUnit,
    per_axis_unit: f64,
}

const BYTES: Quantity =
    Quantity { name: "Bytes", short: bytes, exact: exact_bytes, axis: AxisUnit::Bytes, per_axis_unit: 1.0 };
const TIME: Quantity = Quantity {
    name: "Time",
    short: duration,
    exact: duration,
    axis: AxisUnit::Seconds,
    per_axis_unit: NANOS_PER_SECOND as f64,
};

pub(super) fn section(report: &Report) -> Section {
    let (outline, section) = (&report.outline, Section::new("Ranks"));
    if outline.workers.all.len() == 1 && outline.job.selection().ranks().is_empty() {
        return section.or_say("One process did all the I/O.");
    }
    let figure = |layer: &LayerByRank, spread: &Spread, quantity: &Quantity| {
        let noun = if outline.summary.launches.is_empty() { "process" } else { "rank" };
        let title = format!("{} by {noun} in {}", quantity.name, layers::title(layer.layer));
        match spread.total {
            0 => Figure::absent(&title, "None."),
            _ if spread.is_sampled => columns(spread, quantity, &outline.workers, &title),
            _ => bars(spread, quantity, &outline.workers).figure(&title),
        }
        .note(unsplit_note(spread, quantity))
    };
    // Layers that move no bytes come last, so that the others keep their two charts side by side.
    let (moving, others): (Vec<_>, Vec<_>) = report.by_rank.iter().partition(|layer| layer.bytes.total > 0);
    let pairs = moving
        .iter()
        .flat_map(|layer| [figure(layer, &layer.bytes, &BYTES), figure(layer, &layer.nanos, &TIME)]);
    let note = match (outline.lacks_shared_files, outline.summary.with_shared_files) {
        (false, _) => "",
        (true, Some(_)) => "With these ranks' part in the files that all ranks shared.",
        (true, None) => {
            "Without the files that all ranks shared: the log does not tell these ranks' part in them."
        }
    };
    let singles = others.iter().map(|layer| figure(layer, &layer.nanos, &TIME));
    section.note(note).with_all(pairs.chain(singles)).or_say(words::no_io(outline))
}

/// In the order of a [`RankAmount`]'s parts.
fn kinds() -> impl Iterator<Item = (&'static str, Colour)> {
    CALL_KINDS.into_iter().chain([("in shared files", Colour::TIME)])
}

fn tip(amount: &RankAmount, quantity: &Quantity) -> String {
    words::parts(kinds().map(|(name, _)| name).zip(amount.parts), quantity.exact)
}

fn name(amount: &RankAmount, workers: &Workers) -> String {
    who(workers, &(amount.worker..amount.worker + 1))
}

fn bars(spread: &Spread, quantity: &Quantity, workers: &Workers) -> Bars {
    let sums = [
        ("the others, in sum", Colour::MUTED, spread.others),
        ("not split by rank", Colour::UNKNOWN, spread.unsplit),
    ];
    let of_rank = |amount: &RankAmount| Bar {
        label: name(amount, workers),
        parts: amount.parts.map(|part| part as f64).into(),
        tip: tip(amount, quantity),
        total: (quantity.short)(amount.total()),
    };
    let of_many = |(index, (label, _, sum)): (usize, (&str, Colour, i64))| Bar {
        label: label.to_owned(),
        parts: std::iter::repeat_n(0.0, kinds().count() + index).chain([sum as f64]).collect(),
        tip: (quantity.exact)(sum),
        total: (quantity.short)(sum),
    };
    let rest = sums.into_iter().enumerate().filter(|(_, sum)| sum.2 > 0).map(of_many);
    let legend = kinds().chain(sums.map(|(name, colour, _)| (name, colour)));
    Bars::fitted(
        legend.map(|(name, colour)| (name.to_owned(), colour)).collect(),
        spread.amounts.iter().map(of_rank).chain(rest).collect(),
    )
}

fn columns(spread: &Spread, quantity: &Quantity, workers: &Workers, title: &str) -> Figure {
    let amounts = &spread.amounts;
    let on_axis = |amount: i64| amount as f64 / quantity.per_axis_unit;
    let series = |(index, (name, colour)): (usize, (&'static str, Colour))| {
        (name, colour, amounts.iter().map(|amount| on_axis(amount.parts[index])).collect())
    };
    let tip = |amount: &RankAmount| {
        let among = if amount.among.len() > 1 {
            format!(", the most of {}", who(workers, &amount.among))
        } else {
            String::new()
        };
        format!("{}{among}: {}", name(amount, workers), tip(amount, quantity))
    };
    let busiest = amounts.iter().rev().max_by_key(|amount| amount.total()).expect("a sample has ranks");
    let x = worker_axis(workers, amounts.iter().map(|amount| (&amount.among, amount.total() as f64)));
    let mut plot = Plot::new(x, Axis::linear(quantity.name, quantity.axis, on_axis(busiest.total())));
    plot.columns(
        &Vec::from_iter(kinds().enumerate().map(series)),
        Arrangement::Stacked,
        amounts.iter().map(tip).collect(),
    );
    let (most, share) =
        ((quantity.short)(busiest.total()), percent(busiest.total() as f64 / spread.total as f64));
    let figure = plot
        .figure(title)
        .note(format!("The most is that of {}: {most}, {share} of all.", name(busiest, workers)));
    match amounts[0].among.len() {
        1 => figure,
        each => figure.note(format!("A column is the greatest of {each} ranks.")),
    }
}

fn unsplit_note(spread: &Spread, quantity: &Quantity) -> String {
    if spread.unsplit == 0 {
        return String::new();
    }
    format!(
        "{} ({}) can't be split by rank: of a shared file, the log has only the sum, the slowest rank and the fastest. \
         So a rank may have more than is drawn.",
        (quantity.short)(spread.unsplit),
        percent(spread.unsplit as f64 / spread.total as f64)
    )
}
