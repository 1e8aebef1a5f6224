//! The top of a page: which runs it is about, what the filters leave of them, and the headline figures.

use iotrace_analysis::diff::Movement;
use iotrace_analysis::profile::Metric;
use iotrace_analysis::report::{Change, Outline};
use iotrace_analysis::{Selection, layers, seconds};

use super::Side;
use crate::html::{RunHeading, Tile};
use crate::metric::{amount, movement};
use crate::summary::makeup;
use crate::units::{self, count, counted};

pub(super) fn program(outline: &Outline) -> String {
    let name = units::program(&outline.summary.command).filter(|name| !name.is_empty());
    name.map_or_else(|| "a job".to_owned(), |name| name.to_string())
}

pub(super) fn run(Side { outline, prefix, .. }: Side) -> RunHeading {
    let summary = &outline.summary;
    let (id, started) = (&summary.job_id, units::date_time(summary.start));
    RunHeading {
        facts: format!("{prefix}Job {id}, started {started}, with {}", makeup(summary)),
        command: units::command(&summary.command),
    }
}

pub(super) fn notices(outlines: &[&Outline]) -> Vec<String> {
    let selection = outlines[0].job.selection();
    let mut sentences = Vec::from_iter(filters(selection).map(|filters| {
        format!("Filtered by {filters}. The run time is the whole job's; any other figure that can't follow a filter says so.")
    }));
    if outlines.iter().any(|outline| outline.lacks_shared_files) {
        sentences.push(
            "A file that all ranks shared has one record, that of rank -1. So the verdict, findings, layers, sizes and files \
             leave such files out, and only figures that say so have these ranks' part in them."
                .to_owned(),
        );
    }
    if selection.has_runtime_files() {
        sentences.push(
            "With `--runtime-files`, the MPI runtime's own files are shown, but not in the figures by rank."
                .to_owned(),
        );
    }
    Vec::from_iter((!sentences.is_empty()).then(|| sentences.join(" ")))
}

fn filters(selection: &Selection) -> Option<String> {
    let paths = selection
        .patterns()
        .iter()
        .map(|pattern| format!("`--path {}`", units::command(&[pattern[..].into()])));
    let ranks = Vec::from_iter(selection.ranks().iter().map(|range| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }));
    let ranks = (!ranks.is_empty()).then(|| format!("`--rank {}`", ranks.join(",")));
    let titles = Vec::from_iter(selection.layers().iter().map(|&layer| layers::title(layer)));
    let layers = (!titles.is_empty()).then(|| format!("`--layer` ({})", titles.join(", ")));
    Some(Vec::from_iter(paths.chain(ranks).chain(layers)).join(" and ")).filter(|all| !all.is_empty())
}

/// A headline figure. Its metric only lends it a unit.
struct Headline {
    label: &'static str,
    metric: Metric,
    value: f64,
    /// Where `value` includes shared files that the selection leaves out: the figure without them.
    in_own_files: Option<f64>,
}

fn headlines(outline: &Outline) -> [Headline; 7] {
    let summary = &outline.summary;
    let plain = |label, metric, value| Headline { label, metric, value, in_own_files: None };
    let of_ranks = |label, metric, own: f64, all: Option<f64>| Headline {
        in_own_files: all.map(|_| own),
        ..plain(label, metric, all.unwrap_or(own))
    };
    let (all, wall) = (summary.with_shared_files, summary.wall_nanos.max(1) as f64);
    [
        plain("Run time", Metric::IoTime, seconds::of(summary.wall_nanos)),
        of_ranks(
            "In I/O, by estimate",
            Metric::IoTime,
            seconds::of(summary.io_nanos),
            all.map(|all| seconds::of(all.io_nanos)),
        ),
        of_ranks(
            "Share in I/O",
            Metric::SmallReads,
            summary.io_share(),
            all.map(|all| all.io_nanos as f64 / wall),
        ),
        of_ranks("Read", Metric::BytesRead, summary.bytes_read as f64, all.map(|all| all.bytes_read as f64)),
        of_ranks(
            "Written",
            Metric::BytesRead,
            summary.bytes_written as f64,
            all.map(|all| all.bytes_written as f64),
        ),
        plain("Files with data", Metric::Files, summary.data_file_count as f64),
        match summary.ranks() {
            0 => plain("Processes", Metric::Files, summary.other_processes as f64),
            ranks => plain("Ranks", Metric::Files, ranks as f64),
        },
    ]
}

impl Headline {
    fn tile(&self) -> Tile {
        let label = format!("{}{}", self.label, self.in_own_files.map_or("", |_| ", with shared files"));
        let note = self.in_own_files.map(|own| format!("{} in files of their own", amount(self.metric, own)));
        Tile {
            value: Some(self.value),
            note: note.unwrap_or_default(),
            ..Tile::new(&label, amount(self.metric, self.value))
        }
    }
}

pub(super) fn tiles(outline: &Outline) -> Vec<Tile> {
    let summary = &outline.summary;
    let mut tiles = headlines(outline).map(|headline| headline.tile());
    let [_, of_io @ .., files, ranks] = &mut tiles;
    if outline.lacks_shared_files && summary.with_shared_files.is_none() {
        of_io.iter_mut().for_each(|tile| tile.note = "without shared files".to_owned());
    }
    if summary.file_count > summary.data_file_count {
        files.note = format!("of {} used", counted(summary.file_count as i64, "name"));
    }
    if !outline.job.selection().ranks().is_empty() && !outline.workers.all.is_empty() {
        ranks.note = format!("{} selected", count(outline.workers.all.len() as i64));
    }
    tiles.into()
}

pub(super) fn compared_tiles(old: &Outline, new: &Outline) -> Vec<Tile> {
    let tile = |(old, new): (Headline, Headline)| {
        let (before, tile) = (old.tile().text, new.tile());
        let how = movement(new.metric, old.value, new.value);
        let (note, is_good) = match (Change { old: old.value, new: new.value }).movement() {
            Movement::Same => return Tile { note: "the same".to_owned(), ..tile },
            // More files or ranks are neither.
            _ if new.metric == Metric::Files => (how, None),
            Movement::Better => (format!("better: {how}"), Some(true)),
            Movement::Worse => (format!("worse: {how}"), Some(false)),
            Movement::Changed | Movement::Unjudged => (format!("about the same: {how}"), None),
        };
        Tile { text: format!("{before} → {}", tile.text), note, is_good, ..tile }
    };
    headlines(old).into_iter().zip(headlines(new)).map(tile).collect()
}
