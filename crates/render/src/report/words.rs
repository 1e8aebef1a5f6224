//! Phrases that several sections share.

use std::collections::BTreeSet;
use std::ops::Range;

use iotrace_analysis::layers;
use iotrace_analysis::report::{Outline, TimeBins, Worker, Workers};
use iotrace_counters::{Direction, Layer, NANOS_PER_SECOND};

use crate::html::{Axis, AxisUnit};
use crate::units::{duration, shorten};

const TICK_WIDTH: usize = 9;

pub(super) fn calls_of(direction: Direction) -> &'static str {
    direction.pick("reads", "writes")
}

/// `POSIX and stdio`.
pub(super) fn layer_list(list: &BTreeSet<Layer>) -> String {
    let mut titles = Vec::from_iter(list.iter().map(|&layer| layers::title(layer)));
    titles.sort_unstable();
    titles.join(" and ")
}

pub(super) fn no_io(outline: &Outline) -> &'static str {
    match (outline.lacks_shared_files, outline.summary.filtered) {
        (true, _) => {
            "These ranks have no such I/O in files of their own. `--rank -1` selects the shared files."
        }
        (false, true) => "No such I/O matches the filters.",
        (false, false) => "The log has no such I/O.",
    }
}

/// `rank 3`, `ranks 16 to 23`, `cp (pid 812)`.
pub(super) fn who(workers: &Workers, range: &Range<usize>) -> String {
    let one = |worker: &Worker| match worker {
        Worker::Rank { rank, launch: None } => format!("rank {rank}"),
        Worker::Rank { rank, launch: Some(launch) } => format!("rank {rank} of launch {launch}"),
        Worker::Process { program, pid: 0 } => program.to_string(),
        Worker::Process { program, pid } => format!("{program} (pid {pid})"),
    };
    match &workers.all[range.clone()] {
        [Worker::Rank { rank: first, launch: None }, .., Worker::Rank { rank: last, .. }] => {
            format!("ranks {first} to {last}")
        }
        [first, .., last] => format!("{} to {}", one(first), one(last)),
        only => only.iter().map(one).collect(),
    }
}

/// With a category for each of `groups`, labelled by its first worker. Where programs are named and not all fit, those
/// of the greatest weight are.
pub(super) fn worker_axis<'a>(
    workers: &Workers,
    groups: impl Iterator<Item = (&'a Range<usize>, f64)>,
) -> Axis {
    let label = |(group, weight): (&Range<usize>, f64)| match &workers.all[group.start] {
        Worker::Rank { rank, .. } => (rank.to_string(), weight),
        Worker::Process { program, .. } => (shorten(&program.to_string(), TICK_WIDTH), weight),
    };
    let (labels, weights): (Vec<_>, Vec<_>) = groups.map(label).unzip();
    match workers.are_ranks() {
        true => Axis::categories("Rank", labels),
        false => Axis::weighted_categories("Rank or process, in the order of their start", labels, &weights),
    }
}

pub(super) fn time_axis(bins: TimeBins) -> Axis {
    let seconds = bins.count as f64 * bins.nanos as f64 / NANOS_PER_SECOND as f64;
    Axis::up_to("Time since the job's start", AxisUnit::Seconds, seconds)
}

/// `1.20 s to 1.30 s`, for each bin.
pub(super) fn time_spans(bins: TimeBins) -> Vec<String> {
    let edge = |index: usize| duration(bins.nanos.saturating_mul(index as i64));
    (0..bins.count).map(|index| format!("{} to {}", edge(index), edge(index + 1))).collect()
}

/// `read 12 ms, write 3 s`, of the parts that are not 0.
pub(super) fn parts<'a>(parts: impl IntoIterator<Item = (&'a str, i64)>, unit: fn(i64) -> String) -> String {
    let some = parts.into_iter().filter(|&(_, amount)| amount > 0);
    let listed = Vec::from_iter(some.map(|(name, amount)| format!("{name} {}", unit(amount))));
    if listed.is_empty() { unit(0) } else { listed.join(", ") }
}
