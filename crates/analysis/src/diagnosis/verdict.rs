//! Where the run time went, in parts that add up to it.

use std::collections::BTreeMap;

use iotrace_counters::{Direction, Kind, Layer, Text};
use serde::{Serialize, Serializer};

use super::rules::{INCOMPLETE, SLOW_STORAGE};
use super::words::{bytes, counted, duration};
use super::{Finding, RuleContext, unseen_waits};
use crate::FileGroupStats;
use crate::units::{self, percent};

/// With less of the run than this, I/O is not its problem.
const SLIGHT_SHARE: f64 = 0.1;
/// Findings that save this share of the largest part explain it.
const EXPLAINED_SHARE: f64 = 1.0 / 3.0;

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub headline: String,
    /// The largest first, and the rest of the run last.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    #[serde(rename = "part")]
    pub kind: PartKind,
    /// For a part that was spent in storage.
    pub mount: Option<Text>,
    #[serde(rename = "seconds", with = "crate::seconds")]
    pub nanos: i64,
    /// Of the run time.
    pub share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Transfers(Direction),
    Syncs,
    Metadata,
    PageFaults,
    WaitingForRanks,
    /// That library's own work.
    Inside(&'static str),
    OtherWork,
}

impl std::fmt::Display for PartKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Transfers(direction) => direction.pick("reads", "writes"),
            Self::Syncs => "syncs",
            Self::Metadata => "metadata",
            Self::PageFaults => "page faults",
            Self::WaitingForRanks => "waiting for ranks",
            Self::Inside(library) => return write!(out, "work inside {library}"),
            Self::OtherWork => "other work",
        })
    }
}

impl Serialize for PartKind {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl Part {
    /// `writes on /scratch`.
    pub fn name(&self) -> String {
        self.mount.as_ref().map_or(self.kind.to_string(), |mount| format!("{} on {mount}", self.kind))
    }
}

impl Verdict {
    pub(super) fn of(context: &RuleContext, findings: &[Finding]) -> Self {
        let (wall, mut parts) = (context.job.wall_nanos(), Vec::new());
        let mut left = wall;
        for (kind, mount, nanos) in waits(context) {
            let nanos = (nanos as i64).clamp(0, left);
            left -= nanos;
            parts.extend((nanos > 0).then(|| Part { kind, mount, nanos, share: nanos as f64 / wall as f64 }));
        }
        parts.sort_by_key(|part| -part.nanos);
        let share = if wall > 0 { left as f64 / wall as f64 } else { 1.0 };
        parts.push(Part { kind: PartKind::OtherWork, mount: None, nanos: left, share });
        Self { headline: headline(context, &parts, findings), parts }
    }
}

/// Storage holds the run up for as long as its busiest rank is in it. The rest of the time in I/O is spent in libraries.
fn waits(context: &RuleContext) -> Vec<(PartKind, Option<Text>, f64)> {
    let (job, mut parts) = (context.job, Vec::new());
    let (in_io, summed) = (
        job.elapsed_io_nanos() as f64,
        context.mounts.iter().map(|mount| mount.nanos() + mount.formatting_nanos).sum::<f64>(),
    );
    let own_work = own_work(context);
    let in_storage =
        if own_work.is_empty() { in_io } else { (summed / job.concurrency_below_libraries()).min(in_io) };
    let of_one_rank: f64 = context.mounts.iter().flat_map(|stats| stats.of_one_rank).sum();
    for stats in &context.mounts {
        let [reads, writes] = Direction::BOTH.map(PartKind::Transfers);
        for (kind, nanos) in
            [reads, writes, PartKind::Syncs, PartKind::Metadata].into_iter().zip(stats.of_one_rank)
        {
            let mount = stats.mount.as_ref().map(|mount| mount.point.clone());
            parts.push((kind, mount, nanos / of_one_rank.max(1.0) * in_storage));
        }
    }
    let formatting: f64 = context.mounts.iter().map(|stats| stats.of_one_rank[4]).sum();
    parts.push((
        PartKind::Inside(Layer::STDIO.library()),
        None,
        formatting / of_one_rank.max(1.0) * in_storage,
    ));
    let waited =
        unseen_waits::for_ranks(context).iter().map(|wait| wait.longest).sum::<f64>().min(in_io - in_storage);
    parts.push((PartKind::WaitingForRanks, None, waited));
    // Ranks that wait for an aggregator do so inside MPI-IO, which therefore gets what the other libraries leave.
    let (mut left, mpi_io) = (in_io - in_storage - waited, Layer::MPI_IO.library());
    let others = || own_work.iter().filter(|(library, _)| **library != mpi_io);
    let of_others: f64 = others().map(|(_, nanos)| nanos).sum();
    let for_others =
        if own_work.contains_key(mpi_io) { left.min(of_others / job.concurrency()) } else { left };
    parts.extend(
        others().map(|(library, nanos)| {
            (PartKind::Inside(library), None, nanos / of_others.max(1.0) * for_others)
        }),
    );
    left -= for_others;
    parts.push((PartKind::Inside(mpi_io), None, left));
    parts.push((PartKind::PageFaults, None, unseen_waits::for_page_faults(context)));
    parts
}

/// By library: its time apart from the layers below it, added up over ranks and threads.
fn own_work(context: &RuleContext) -> BTreeMap<&'static str, f64> {
    let (job, mut libraries) = (context.job, BTreeMap::new());
    for group in context.file_groups.groups.iter().filter(|group| !group.layer().is_lowest()) {
        // Older logs and Darshan's don't link layers, so the next level's time on the same files has to serve.
        let by_levels = || {
            let related = context.file_groups.related(group);
            let at = |level| {
                related
                    .clone()
                    .filter(|other| other.layer().level() == level)
                    .map(|other| other.totals().nanos() as f64)
                    .sum::<f64>()
            };
            let below = (0..group.layer().level()).rev().map(at).find(|&nanos| nanos > 0.0).unwrap_or(0.0);
            group.totals().nanos() as f64 * (1.0 - below / at(group.layer().level()).max(1.0)).max(0.0)
        };
        *libraries.entry(group.layer().library()).or_default() +=
            group.own_nanos(job).unwrap_or_else(by_levels);
    }
    libraries
}

fn headline(context: &RuleContext, parts: &[Part], findings: &[Finding]) -> String {
    let is_narrowed = context.job.selection().is_narrowed();
    let [largest, .., rest] = parts else {
        return if is_narrowed {
            "No time went on I/O that matches the filters."
        } else {
            "No time went on I/O."
        }
        .to_owned();
    };
    if 1.0 - rest.share < SLIGHT_SHARE {
        let subject = match findings.iter().any(|finding| finding.code == INCOMPLETE) {
            _ if is_narrowed => "The selected I/O",
            true => "The I/O that could be seen",
            false => "I/O",
        };
        return format!(
            "{subject} is not the problem: {} of the run went on other work.",
            percent(rest.share)
        );
    }
    let (fixes, of_storage): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.code != SLOW_STORAGE);
    let saved = |findings: Vec<&Finding>| findings.first().map_or(0.0, |finding| finding.nanos as f64);
    let (by_fix, by_storage) = (saved(fixes), saved(of_storage));
    let stats = context
        .mounts
        .iter()
        .find(|stats| stats.mount.as_ref().map(|mount| &mount.point) == largest.mount.as_ref());
    let reason = match (largest.kind, stats) {
        _ if by_fix >= by_storage.max(EXPLAINED_SHARE * largest.nanos as f64) => {
            format!(". The first finding could save about {}", duration(by_fix))
        }
        (PartKind::Transfers(direction), Some(stats)) => {
            let (transfers, rate) = (stats.transfers[direction as usize], stats.bytes_per_second(direction));
            let size =
                (transfers.calls > 0.0).then(|| format!(" in calls of {}", bytes(transfers.mean_size())));
            let is_stream =
                |group: &&FileGroupStats| group.merged.kind == Kind::Standard && stats.mount.is_none();
            let on_streams: f64 =
                context.file_groups.groups.iter().filter(is_stream).map(|group| group.nanos(direction)).sum();
            let pace = if on_streams > transfers.nanos / 2.0 {
                "the other end of a pipe or terminal"
            } else {
                "the storage"
            };
            format!(
                ", at {}{}: {pace} sets the pace",
                units::rate(rate.unwrap_or(0.0)),
                size.unwrap_or_default()
            )
        }
        (PartKind::Metadata, Some(stats)) => {
            format!(
                ", in {} of {} on average",
                counted(stats.other_calls, "call"),
                duration(stats.meta_nanos / stats.other_calls.max(1.0))
            )
        }
        (PartKind::Syncs | PartKind::PageFaults, _) => ": the storage sets the pace".to_owned(),
        (PartKind::Inside(library), _) if library == Layer::MPI_IO.library() => {
            ", which packs data and passes it between ranks".to_owned()
        }
        (PartKind::Inside(library), _) if library == Layer::STDIO.library() => {
            ", which formats and parses text".to_owned()
        }
        (PartKind::Inside(_), _) => ", not in the file system".to_owned(),
        _ => String::new(),
    };
    format!("{} of the run went on {}{reason}.", percent(largest.share), largest.name())
}
