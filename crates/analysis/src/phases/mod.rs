//! Phases: I/O that comes in regular bursts, such as checkpoints, found with no help from the program.
//!
//! [`sources`] tells when bytes moved, and [`rhythm`] whether that makes regular bursts. Steady I/O has no bursts, and
//! irregular I/O no rhythm, so neither makes a phase.

mod rhythm;
mod sources;

use std::cmp::Reverse;

use iotrace_counters::Direction;
use serde::Serialize;

use crate::{FileGroups, seconds};

/// A burst is slow if it took this many times the usual, for each byte too.
const SLOW_RATIO: f64 = 2.0;
/// It must also have lost this much time, and this share of a period.
const SLOW_NANOS: i64 = 50_000_000;
const SLOW_SHARE: f64 = 0.01;

/// Bursts of like size at regular times. Its figures are those of the median burst.
#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    #[serde(serialize_with = "verb")]
    pub direction: Direction,
    /// The files or series that it moves, where that is known. They are escaped, and from the working directory.
    pub files: Vec<String>,
    pub bytes: i64,
    /// From the start of one burst to that of the next.
    #[serde(rename = "period_seconds", with = "seconds")]
    pub period_nanos: i64,
    #[serde(rename = "seconds", with = "seconds")]
    pub nanos: i64,
    /// The width of the bins that the times were read from. It is 0 where they are exact.
    #[serde(rename = "resolution_seconds", with = "seconds")]
    pub resolution_nanos: i64,
    /// In the order of time.
    pub bursts: Vec<Burst>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Burst {
    /// From the start of the job.
    #[serde(rename = "start_seconds", with = "seconds")]
    pub start: i64,
    #[serde(rename = "seconds", with = "seconds")]
    pub nanos: i64,
    pub bytes: i64,
    /// Whether it took much longer than the others.
    pub slow: bool,
}

impl Burst {
    fn new(start: i64, end: i64, bytes: i64) -> Self {
        Self { start, nanos: end.saturating_sub(start).max(0), bytes, slow: false }
    }

    fn end(&self) -> i64 {
        self.start.saturating_add(self.nanos)
    }

    fn joined(self, other: Self) -> Self {
        Self::new(
            self.start.min(other.start),
            self.end().max(other.end()),
            self.bytes.saturating_add(other.bytes),
        )
    }
}

impl Phase {
    /// The largest first. `file_groups` are [by series](FileGroups::by_series).
    pub(crate) fn all(file_groups: &FileGroups) -> Vec<Self> {
        let of_series = sources::of_series(file_groups);
        let mut all = Vec::new();
        for direction in Direction::BOTH {
            let mut phases = Vec::<Self>::new();
            for phase in of_series.iter().filter(|source| source.direction == direction).filter_map(Self::of)
            {
                match phases.iter_mut().find_map(|known| known.joined(&phase).map(|both| (known, both))) {
                    Some((known, both)) => *known = both,
                    None => phases.push(phase),
                }
            }
            // A file that every burst appends to or overwrites shows them only in the heatmaps.
            let explained = phases.iter().map(Self::all_bytes).fold(0, i64::saturating_add);
            let heatmaps = sources::of_heatmaps(file_groups, direction);
            let coarse = heatmaps.filter_map(|source| Self::of(&source)).next();
            if let Some(coarse) = coarse.filter(|coarse| coarse.all_bytes() / 2 > explained) {
                phases.retain(|phase| phase.bursts.len() != coarse.bursts.len());
                phases.push(coarse);
            }
            all.append(&mut phases);
        }
        all.sort_by_key(|phase| Reverse(phase.all_bytes()));
        all
    }

    fn of(source: &sources::Source) -> Option<Self> {
        let bursts = rhythm::bursts(&source.spans, source.resolution_nanos)?;
        Some(Self::new(source.direction, source.files.clone(), source.resolution_nanos, bursts))
    }

    fn new(direction: Direction, files: Vec<String>, resolution_nanos: i64, mut bursts: Vec<Burst>) -> Self {
        let (bytes, nanos) =
            (median(bursts.iter().map(|burst| burst.bytes)), median(bursts.iter().map(|burst| burst.nanos)));
        let period_nanos = median(rhythm::periods(&bursts));
        let least_loss =
            (SLOW_SHARE * period_nanos as f64).max(SLOW_NANOS.max(resolution_nanos.saturating_mul(2)) as f64);
        for burst in &mut bursts {
            let usual = nanos as f64 * (burst.bytes as f64 / bytes as f64).max(1.0);
            burst.slow = burst.nanos as f64 >= (SLOW_RATIO * usual).max(usual + least_loss);
        }
        Self { direction, files, bytes, period_nanos, nanos, resolution_nanos, bursts }
    }

    /// One phase of two whose bursts come together, as when a checkpoint has several kinds of file.
    fn joined(&self, other: &Self) -> Option<Self> {
        let pairs = || self.bursts.iter().zip(&other.bursts);
        let are_close = |(ours, theirs): (&Burst, &Burst)| {
            ours.start.max(theirs.start).saturating_sub(ours.end().min(theirs.end()))
                <= self.period_nanos / 10
        };
        (self.bursts.len() == other.bursts.len() && pairs().all(are_close)).then(|| {
            let bursts = pairs().map(|(ours, theirs)| ours.joined(*theirs)).collect();
            Self::new(self.direction, [&self.files[..], &other.files].concat(), self.resolution_nanos, bursts)
        })
    }

    fn all_bytes(&self) -> i64 {
        self.bursts.iter().map(|burst| burst.bytes).fold(0, i64::saturating_add)
    }

    /// Whether the usual burst is too short for the bins to tell its time. [`nanos`](Self::nanos) is then a bound.
    pub fn is_below_resolution(&self) -> bool {
        self.nanos <= self.resolution_nanos.saturating_mul(2) && self.resolution_nanos > 0
    }

    /// The slow bursts with their numbers, which count from 1. The slowest comes first.
    pub fn slow_bursts(&self) -> Vec<(usize, &Burst)> {
        let mut slow = Vec::from_iter((1..).zip(&self.bursts).filter(|(_, burst)| burst.slow));
        slow.sort_by_key(|(_, burst)| Reverse(burst.nanos));
        slow
    }
}

/// Of two in the middle, the lower. 0 if there are none.
fn median(values: impl Iterator<Item = i64>) -> i64 {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0)
}

fn verb<S: serde::Serializer>(direction: &Direction, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(direction.pick("read", "write"))
}
