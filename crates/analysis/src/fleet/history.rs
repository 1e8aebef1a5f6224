//! Compares each job with the earlier runs of its program by the same user, at the same number of ranks.

use std::collections::HashMap;

use iotrace_counters::Text;
use serde::Serialize;

use super::row::metadata_calls;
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

/// What the runs of one series have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Series {
    uid: u32,
    /// With the script, if it is an interpreter.
    program: Vec<Text>,
    ranks: u32,
    /// Darshan counts fewer kinds of call.
    is_darshans: bool,
}

/// All that is kept of every job.
pub(super) struct Sample {
    pub(super) key: u64,
    start: i64,
    is_complete: bool,
    run_seconds: f32,
    bytes: f32,
    /// In the order of [`Worsened`].
    measures: [f64; 3],
}

impl Sample {
    pub(super) fn of(files: &FileGroups, key: u64) -> (Series, Self) {
        let (job, moved) = (files.job, files.job.moved());
        let (info, is_darshans) = (&job.main_run().info, job.main_run().is_from_darshan());
        let calls = moved.reads as f64 + moved.writes as f64;
        let sample = Self {
            key,
            start: job.start(),
            is_complete: job.gaps().is_empty(),
            run_seconds: seconds::of(job.wall_nanos()) as f32,
            bytes: moved.bytes_read as f32 + moved.bytes_written as f32,
            measures: [seconds::of(job.elapsed_io_nanos()), calls, metadata_calls(files) as f64],
        };
        (
            Series { uid: info.uid, program: with_script(&info.command), ranks: info.ranks, is_darshans },
            sample,
        )
    }
}

fn with_script(command: &[Text]) -> Vec<Text> {
    let mut words = command.iter().filter(|word| !word.starts_with(b"-")).map(|word| last_part(word));
    let Some(program) = words.next() else { return Vec::new() };
    let script = words.next().filter(|_| crate::software::is_interpreter(program));
    [program].into_iter().chain(script).map(Text::from).collect()
}

#[derive(Default)]
pub(super) struct History(HashMap<Series, Vec<Sample>>);

impl History {
    pub(super) fn add(&mut self, series: Series, sample: Sample) {
        self.0.entry(series).or_insert_with(|| Vec::with_capacity(1)).push(sample);
    }

    /// By the job's key.
    pub(super) fn regressions(self) -> HashMap<u64, Vec<Regression>> {
        let mut found = HashMap::new();
        for mut samples in self.0.into_values() {
            samples.sort_unstable_by_key(|sample| (sample.start, sample.key));
            // A run that was cut short did less than its program does.
            let mut complete = Vec::new();
            for sample in &samples {
                let earlier = &complete[complete.len().saturating_sub(LATEST_RUNS)..];
                let measures =
                    [Worsened::ElapsedIoSeconds, Worsened::ReadsAndWrites, Worsened::MetadataCalls];
                let worse =
                    Vec::from_iter(measures.into_iter().filter_map(|one| judge(one, sample, earlier)));
                found.extend((!worse.is_empty()).then_some((sample.key, worse)));
                complete.extend(sample.is_complete.then_some(sample));
            }
        }
        found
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
