//! Runs of one program at several rank counts: how its I/O scales, and what stops it.

mod times;

use std::collections::{BTreeMap, BTreeSet};

use iotrace_counters::Text;
use serde::Serialize;

use times::TimeSplit;

use crate::{Job, Moved, seconds, units};

/// Below this efficiency, a layer or file has stopped scaling.
const LEAST_EFFICIENCY: f64 = 0.7;
/// Unless it loses less than this share of the largest run's time in I/O, or than this many seconds.
const LEAST_LOST_SHARE: f64 = 0.1;
const LEAST_LOST_SECONDS: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The same work on more ranks: ideally, time falls as ranks grow.
    Strong,
    /// The same work for each rank: ideally, time stays.
    Weak,
}

#[derive(Debug, Serialize)]
pub struct Scaling {
    /// Of the run with the fewest ranks.
    pub command: Vec<Text>,
    pub mode: Mode,
    /// Whether the mode was told from the bytes, and not given.
    pub mode_inferred: bool,
    /// By rising ranks. The first is what efficiencies compare with.
    pub points: Vec<Point>,
    /// Those that lose the most time first.
    pub layers: Vec<PartScaling>,
    pub files: Vec<PartScaling>,
    /// Reasons to distrust the comparison, each a clause.
    pub caveats: Vec<String>,
}

/// The medians of the runs at one rank count.
#[derive(Debug, Serialize)]
pub struct Point {
    pub ranks: u32,
    pub runs: usize,
    pub run_seconds: f64,
    /// An estimate of how much of the run time went on I/O.
    pub io_seconds: f64,
    pub io_share: f64,
    pub bytes: i64,
    pub bytes_per_second: Option<f64>,
    pub run_efficiency: Option<f64>,
    pub io_efficiency: Option<f64>,
}

/// A layer, or a group of files.
#[derive(Debug, Serialize)]
pub struct PartScaling {
    pub name: String,
    /// One for each point.
    pub seconds: Vec<f64>,
    /// At the most ranks.
    pub efficiency: Option<f64>,
    /// How much longer it takes at the most ranks than ideal scaling would have it.
    pub lost_seconds: f64,
    /// The rank count from which on it no longer scales.
    pub stops_at: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error("scaling needs runs at two or more rank counts, and {}", match .0 {
    1 => "there is only one run",
    _ => "all of these have the same",
})]
pub struct TooFewCounts(usize);

impl Mode {
    /// The time that `ranks` would take if it scaled perfectly from `base`, which is ranks and seconds.
    fn ideal_seconds(self, base: (u32, f64), ranks: u32) -> f64 {
        match self {
            Self::Strong => base.1 * f64::from(base.0) / f64::from(ranks),
            Self::Weak => base.1,
        }
    }

    fn efficiency(self, base: (u32, f64), (ranks, seconds): (u32, f64)) -> Option<f64> {
        (seconds > 0.0).then(|| self.ideal_seconds(base, ranks) / seconds)
    }

    /// Weak if the bytes are nearer to growing with the ranks than to staying the same.
    fn infer(first: &Point, last: &Point) -> Self {
        let growth = last.bytes as f64 / first.bytes.max(1) as f64;
        if growth > (f64::from(last.ranks) / f64::from(first.ranks)).sqrt() {
            Self::Weak
        } else {
            Self::Strong
        }
    }
}

impl Scaling {
    pub fn of(jobs: &[Job], mode: Option<Mode>) -> Result<Self, TooFewCounts> {
        let mut by_ranks = BTreeMap::<u32, Vec<&Job>>::new();
        jobs.iter().for_each(|job| by_ranks.entry(job.main_run().info.ranks.max(1)).or_default().push(job));
        let mut points: Vec<_> = by_ranks.iter().map(|(&ranks, jobs)| Point::of(ranks, jobs)).collect();
        let [first, .., last] = &points[..] else { return Err(TooFewCounts(jobs.len())) };
        let (mode_inferred, mode) = (mode.is_none(), mode.unwrap_or_else(|| Mode::infer(first, last)));
        let (base, run_seconds, io_seconds) = (first.ranks, first.run_seconds, first.io_seconds);
        for point in &mut points {
            point.run_efficiency = mode.efficiency((base, run_seconds), (point.ranks, point.run_seconds));
            point.io_efficiency = mode.efficiency((base, io_seconds), (point.ranks, point.io_seconds));
        }
        let times: Vec<Vec<_>> =
            by_ranks.values().map(|jobs| jobs.iter().map(|job| TimeSplit::of(job)).collect()).collect();
        Ok(Self {
            command: by_ranks[&base][0].main_run().info.command.clone(),
            layers: parts(&times, |times| &times.layers, &points, mode),
            files: parts(&times, |times| &times.files, &points, mode),
            caveats: caveats(jobs),
            mode,
            mode_inferred,
            points,
        })
    }

    /// The run time at a point, had it scaled perfectly from the first.
    pub fn ideal_run_seconds(&self, at: &Point) -> f64 {
        let first = &self.points[0];
        self.mode.ideal_seconds((first.ranks, first.run_seconds), at.ranks)
    }

    /// The same for the bandwidth, which in either mode should grow with the ranks.
    pub fn ideal_bytes_per_second(&self, at: &Point) -> Option<f64> {
        let first = &self.points[0];
        Some(first.bytes_per_second? * f64::from(at.ranks) / f64::from(first.ranks))
    }
}

impl Point {
    fn of(ranks: u32, jobs: &[&Job]) -> Self {
        let typical = |figure: fn(&Job) -> f64| median(jobs.iter().map(|job| figure(job)));
        let run_seconds = typical(|job| seconds::of(job.wall_nanos()));
        let io_seconds = typical(|job| seconds::of(job.elapsed_io_nanos()));
        let bytes = typical(|job| {
            let moved = Moved::nearest_storage(job.totals());
            moved.bytes_read as f64 + moved.bytes_written as f64
        });
        Self {
            ranks,
            runs: jobs.len(),
            run_seconds,
            io_seconds,
            io_share: if run_seconds > 0.0 { io_seconds / run_seconds } else { 0.0 },
            bytes: bytes as i64,
            bytes_per_second: (io_seconds > 0.0).then(|| bytes / io_seconds),
            run_efficiency: None,
            io_efficiency: None,
        }
    }
}

/// `times` has the runs of each point.
fn parts(
    times: &[Vec<TimeSplit>],
    pick: fn(&TimeSplit) -> &BTreeMap<String, f64>,
    points: &[Point],
    mode: Mode,
) -> Vec<PartScaling> {
    let names: BTreeSet<_> = times.iter().flatten().flat_map(|times| pick(times).keys()).collect();
    let part = |name: &String| {
        let at_point = |runs: &Vec<TimeSplit>| {
            median(runs.iter().map(|run| pick(run).get(name).copied().unwrap_or(0.0)))
        };
        PartScaling::of(name, times.iter().map(at_point).collect(), points, mode)
    };
    let mut parts: Vec<_> = names.into_iter().map(part).collect();
    parts.sort_by(|one, other| other.lost_seconds.total_cmp(&one.lost_seconds));
    parts
}

impl PartScaling {
    fn of(name: &str, seconds: Vec<f64>, points: &[Point], mode: Mode) -> Self {
        let series: Vec<_> = points.iter().map(|point| point.ranks).zip(seconds.iter().copied()).collect();
        let (base, last) = (series[0], series[series.len() - 1]);
        let lost_seconds = last.1 - mode.ideal_seconds(base, last.0);
        let matters =
            lost_seconds >= LEAST_LOST_SECONDS.max(LEAST_LOST_SHARE * points[points.len() - 1].io_seconds);
        let is_poor =
            |at: &&(u32, f64)| mode.efficiency(base, **at).is_some_and(|share| share < LEAST_EFFICIENCY);
        let stops_at = series.iter().rev().take_while(is_poor).last().filter(|_| matters).map(|at| at.0);
        Self {
            name: name.to_owned(),
            efficiency: mode.efficiency(base, last),
            seconds,
            lost_seconds,
            stops_at,
        }
    }
}

fn caveats(jobs: &[Job]) -> Vec<String> {
    let program = |job: &Job| units::program(&job.main_run().info.command);
    let programs: Vec<_> =
        BTreeSet::from_iter(jobs.iter().filter_map(program)).iter().map(Text::to_string).collect();
    let mixed = (programs.len() > 1)
        .then(|| format!("these are runs of different programs: {}", programs.join(", ")));
    let gaps = jobs.iter().flat_map(|job| {
        let ranks = job.main_run().info.ranks;
        job.gaps().into_iter().map(move |gap| format!("a {ranks}-rank run is incomplete: {gap}"))
    });
    mixed.into_iter().chain(gaps).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
