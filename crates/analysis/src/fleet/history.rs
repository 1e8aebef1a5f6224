//! Compares each job with the earlier runs of its program by the same user, at the same number of ranks.

use std::cmp::Reverse;
use std::collections::HashMap;

use iotrace_counters::Text;
use serde::Serialize;

use super::row::{JobOrigin, metadata_calls};
use crate::software::is_interpreter;
use crate::units::last_part;
use crate::{FileGroups, seconds};

/// A job is held against the median of at most so many runs.
const LATEST_RUNS: usize = 10;
/// One run's time may have been luck. Counts repeat, so for them one earlier run will do.
const FEWEST_TIMED_RUNS: usize = 2;
const WORSE_FACTOR: f64 = 2.0;
/// Less added time than either of these is noise.
const LEAST_SECONDS: f64 = 0.05;
const LEAST_RUN_SHARE: f64 = 0.05;
const LEAST_CALLS: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Worsened {
    ElapsedIoSeconds,
    ReadsAndWrites,
    MetadataCalls,
}

#[derive(Clone, Debug, Serialize)]
pub struct Regression {
    pub measure: Worsened,
    pub value: f64,
    /// The median of the earlier runs.
    pub usual: f64,
    pub earlier_runs: usize,
}

/// A job that did worse than its earlier runs.
#[derive(Debug)]
pub struct WorseJob {
    pub key: u64,
    pub id: Text,
    pub user: Option<Text>,
    /// With the script, if it is an interpreter.
    pub program: Vec<Text>,
    pub start: i64,
    pub regressions: Vec<Regression>,
}

/// What the runs of one series have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Series {
    user: Option<Text>,
    program: Vec<Text>,
    ranks: u32,
    /// Darshan counts fewer kinds of call.
    is_darshans: bool,
}

/// All that is kept of every job.
pub(super) struct Sample {
    key: u64,
    /// `None` for a job that serves only as an earlier run.
    id: Option<Text>,
    start: i64,
    is_complete: bool,
    run_seconds: f32,
    bytes: f32,
    /// In the order of [`Worsened`].
    measures: [f64; 3],
}

impl Sample {
    pub(super) fn of(files: &FileGroups, origin: &JobOrigin, is_judged: bool) -> (Series, Self) {
        let (job, moved) = (files.job, files.job.moved());
        let (info, is_darshans) = (&job.main_run().info, job.main_run().is_from_darshan());
        let calls = moved.reads as f64 + moved.writes as f64;
        let sample = Self {
            key: origin.key(job),
            id: is_judged.then(|| job.id().clone()),
            start: job.start(),
            is_complete: job.gaps().is_empty(),
            run_seconds: seconds::of(job.wall_nanos()) as f32,
            bytes: moved.bytes_read as f32 + moved.bytes_written as f32,
            measures: [seconds::of(job.elapsed_io_nanos()), calls, metadata_calls(files) as f64],
        };
        (
            Series {
                user: origin.user.clone(),
                program: with_script(&info.command),
                ranks: info.ranks,
                is_darshans,
            },
            sample,
        )
    }
}

fn with_script(command: &[Text]) -> Vec<Text> {
    let Some((program, arguments)) = command.split_first() else { return Vec::new() };
    let program = last_part(program);
    let script = arguments.iter().find(|word| !word.starts_with(b"-")).filter(|_| is_interpreter(program));
    let script = script.map(|path| last_part(path));
    [program].into_iter().chain(script).map(Text::from).collect()
}

#[derive(Default)]
pub(super) struct History(HashMap<Series, Vec<Sample>>);

impl History {
    pub(super) fn add(&mut self, series: Series, sample: Sample) {
        self.0.entry(series).or_insert_with(|| Vec::with_capacity(1)).push(sample);
    }

    /// The newest first.
    pub(super) fn worse_jobs(self) -> Vec<WorseJob> {
        let mut found = Vec::new();
        for (series, mut samples) in self.0 {
            samples.sort_unstable_by_key(|sample| (sample.start, sample.key));
            // A run that was cut short did less than its program does.
            let mut complete = Vec::new();
            for sample in &samples {
                found.extend(WorseJob::of(
                    &series,
                    sample,
                    &complete[complete.len().saturating_sub(LATEST_RUNS)..],
                ));
                complete.extend(sample.is_complete.then_some(sample));
            }
        }
        found.sort_unstable_by_key(|job| Reverse((job.start, job.key)));
        found
    }
}

impl WorseJob {
    fn of(series: &Series, job: &Sample, earlier: &[&Sample]) -> Option<Self> {
        let id = job.id.as_ref()?;
        let measures = [Worsened::ElapsedIoSeconds, Worsened::ReadsAndWrites, Worsened::MetadataCalls];
        let regressions =
            Vec::from_iter(measures.into_iter().filter_map(|measure| judge(measure, job, earlier)));
        (!regressions.is_empty()).then(|| {
            let (user, program) = (series.user.clone(), series.program.clone());
            Self { key: job.key, id: id.clone(), user, program, start: job.start, regressions }
        })
    }
}

/// A larger problem takes more of everything, so a measure must have grown in itself and for each byte. Time may have
/// grown as a share of the run instead, as when the same data is read over and over.
fn judge(measure: Worsened, job: &Sample, earlier: &[&Sample]) -> Option<Regression> {
    let value = |sample: &Sample| sample.measures[measure as usize];
    let median = |of: &dyn Fn(&Sample) -> f64| {
        let mut values = Vec::from_iter(earlier.iter().map(|sample| of(sample)));
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    let grew = |of: &dyn Fn(&Sample) -> f64| median(of).is_some_and(|usual| of(job) >= WORSE_FACTOR * usual);
    let per_byte = |sample: &Sample| value(sample) / f64::from(sample.bytes).max(1.0);
    let per_run_second = |sample: &Sample| value(sample) / f64::from(sample.run_seconds).max(1e-9);
    let usual = median(&value)?;
    let is_worse = match measure {
        Worsened::ElapsedIoSeconds => {
            earlier.len() >= FEWEST_TIMED_RUNS
                && value(job) - usual >= LEAST_SECONDS.max(LEAST_RUN_SHARE * f64::from(job.run_seconds))
                && (grew(&per_byte) || grew(&per_run_second))
        }
        _ => value(job) - usual >= LEAST_CALLS && grew(&per_byte),
    };
    (is_worse && grew(&value)).then(|| Regression {
        measure,
        value: value(job),
        usual,
        earlier_runs: earlier.len(),
    })
}
