//! How a program scales, as tables in the terminal and as a page with plots. Both share these words.

mod page;
mod text;

use iotrace_analysis::scale::{Mode, PartScaling, Point, Scaling};

pub use page::page;
pub use text::text;

use crate::metric::seconds;
use crate::units::{self, bytes, count, counted, percent};

const POINT_HEADINGS: [&str; 9] = [
    "Ranks",
    "Runs",
    "Run time",
    "I/O time",
    "I/O share",
    "Bytes",
    "Bandwidth",
    "Efficiency",
    "I/O efficiency",
];

/// A value to sort by, and its text.
type SortableText = (f64, String);

fn point_cells(point: &Point) -> [SortableText; 9] {
    [
        (point.ranks.into(), count(point.ranks.into())),
        (point.runs as f64, count(point.runs as i64)),
        cell(Some(point.run_seconds), seconds),
        cell(Some(point.io_seconds), seconds),
        cell(Some(point.io_share), percent),
        (point.bytes as f64, bytes(point.bytes)),
        cell(point.bytes_per_second, units::rate),
        cell(point.run_efficiency, percent),
        cell(point.io_efficiency, percent),
    ]
}

/// The headings of [`part_cells`].
fn part_headings(scaling: &Scaling) -> Vec<String> {
    let ranks = scaling.points.iter().map(|point| counted(point.ranks.into(), "rank"));
    ranks.chain(["Efficiency".to_owned(), "Stops scaling at".to_owned()]).collect()
}

fn part_cells(part: &PartScaling) -> impl Iterator<Item = SortableText> {
    let stop = cell(part.stops_at.map(f64::from), |ranks| counted(ranks as i64, "rank"));
    part.seconds.iter().map(|&time| cell(Some(time), seconds)).chain([cell(part.efficiency, percent), stop])
}

fn cell(value: Option<f64>, unit: fn(f64) -> String) -> SortableText {
    value.map_or((0.0, "-".to_owned()), |value| (value, unit(value)))
}

fn mode_sentence(scaling: &Scaling) -> &'static str {
    match (scaling.mode, scaling.mode_inferred) {
        (Mode::Weak, true) => "Weak scaling, since the bytes grow with the ranks. --strong says otherwise.",
        (Mode::Strong, true) => {
            "Strong scaling, since the bytes don't grow with the ranks. --weak says otherwise."
        }
        (Mode::Weak, false) => "Weak scaling: ideally, time stays the same.",
        (Mode::Strong, false) => "Strong scaling: ideally, time falls as the ranks grow.",
    }
}

/// Which layers and files stop scaling. At most ten of each can, as each loses a tenth of the time.
fn conclusions(scaling: &Scaling) -> Vec<String> {
    let Some(last) = scaling.points.last() else { return Vec::new() };
    let sentence = |subject: String, part: &PartScaling| {
        Some(format!(
            "{subject} stops scaling at {}: on {} it takes about {} longer than it ideally would ({} of the run).",
            counted(part.stops_at?.into(), "rank"),
            count(last.ranks.into()),
            seconds(part.lost_seconds),
            percent(part.lost_seconds / last.run_seconds),
        ))
    };
    let layers = scaling.layers.iter().filter_map(|part| sentence(format!("The {} layer", part.name), part));
    let files = scaling.files.iter().filter_map(|part| sentence(format!("I/O on {}", part.name), part));
    let mut sentences: Vec<_> = layers.chain(files).collect();
    if scaling.files.is_empty() {
        sentences.push("These runs have no I/O on any selected file.".to_owned());
    } else if sentences.is_empty() {
        sentences
            .push(format!("No layer or file stops scaling up to {}.", counted(last.ranks.into(), "rank")));
    }
    sentences
}
