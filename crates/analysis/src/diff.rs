//! Two runs side by side, grouped as in a baseline.

use std::collections::{BTreeMap, BTreeSet};

use iotrace_counters::{Layer, Text};
use serde::Serialize;

use crate::fold::TemporaryNames;
use crate::gate::{Expected, Limits, Trend, whole_if_possible};
use crate::profile::{FilePattern, Metric, MetricAmounts, Profile, library_files};
use crate::{Gap, Job, seconds};

#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether the ranks, or anything repeatable in any file, differ. Times and lookups don't count.
    pub differs: bool,
    pub old: Side,
    pub new: Side,
    /// One for each layer.
    pub totals: Vec<Pair>,
    /// Those with the most regressions first, then those with other differences, then the rest.
    #[serde(rename = "places")]
    pub patterns: Vec<Pair>,
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub command: Vec<Text>,
    pub ranks: u32,
    #[serde(rename = "run_seconds", with = "seconds")]
    pub wall_nanos: i64,
    /// An estimate of how much of the run time went on I/O.
    #[serde(rename = "io_seconds", with = "seconds")]
    pub io_nanos: i64,
    pub incomplete: Vec<Gap>,
}

/// One pattern in both runs.
#[derive(Debug, Serialize)]
pub struct Pair {
    #[serde(flatten)]
    pub pattern: FilePattern,
    pub in_old: bool,
    pub in_new: bool,
    pub differs: bool,
    /// The metrics that say something in either run.
    pub rows: Vec<MetricChange>,
}

/// A value is `None` where it was not measured, or is a ratio of nothing.
#[derive(Debug, Serialize)]
pub struct MetricChange {
    pub metric: Metric,
    #[serde(serialize_with = "whole_if_possible")]
    pub old: Option<f64>,
    #[serde(serialize_with = "whole_if_possible")]
    pub new: Option<f64>,
    pub movement: Movement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    Same,
    /// By more than `check` allows by default.
    Worse,
    Better,
    /// Within those tolerances, or neither better nor worse.
    Changed,
    /// It varies from run to run, or only one side has it.
    Unjudged,
}

impl Diff {
    pub fn of(old: &Job, new: &Job) -> Self {
        let [old_profile, mut new_profile] = [old, new].map(|job| Profile::of(job, TemporaryNames::All));
        new_profile.align(old_profile.files.iter().map(|file| &file.pattern));
        let [before, after] = [&old_profile, &new_profile].map(Profile::by_pattern);
        let all: BTreeSet<&FilePattern> = before.keys().chain(after.keys()).copied().collect();
        let in_libraries = library_files(all.iter().copied());
        let pair = |pattern: &FilePattern, old: Option<&MetricAmounts>, new: Option<&MetricAmounts>| {
            let expected = Expected::learn(pattern.layer, &[old]);
            Pair::of(
                pattern,
                [old, new],
                &Limits::new(pattern, &expected, new_profile.processes, &in_libraries),
            )
        };

        let mut patterns: Vec<_> =
            all.iter().map(|pattern| pair(pattern, before.get(pattern), after.get(pattern))).collect();
        patterns.retain(|pair| !pair.rows.is_empty());
        patterns.sort_by_key(|pair| std::cmp::Reverse((pair.count(Movement::Worse), pair.differs)));
        let [before, after] = [&before, &after].map(by_layer);
        let layers: BTreeSet<_> =
            before.keys().chain(after.keys()).map(|&layer| FilePattern::total(layer)).collect();
        let total =
            |pattern: &FilePattern| pair(pattern, before.get(&pattern.layer), after.get(&pattern.layer));
        let [old, new] = [old, new].map(Side::of);
        Self {
            differs: old.ranks != new.ranks || patterns.iter().any(|pair| pair.differs),
            old,
            new,
            totals: layers.iter().map(total).collect(),
            patterns,
        }
    }
}

impl Side {
    fn of(job: &Job) -> Self {
        let info = &job.main_run().info;
        Self {
            command: info.command.clone(),
            ranks: info.ranks,
            wall_nanos: job.wall_nanos(),
            io_nanos: job.elapsed_io_nanos(),
            incomplete: job.gaps(),
        }
    }
}

impl Pair {
    fn of(pattern: &FilePattern, all_amounts: [Option<&MetricAmounts>; 2], limits: &Limits) -> Self {
        let absent = MetricAmounts::default();
        let [before, after] = all_amounts.map(|amounts| amounts.unwrap_or(&absent));
        let row = |metric: Metric| {
            let (old, new) = (before.value(metric), after.value(metric));
            let movement = match limits.deviation(metric, after).filter(|_| !metric.counts_names()) {
                Some(deviation) if deviation.trend == Trend::Worse => Movement::Worse,
                Some(_) => Movement::Better,
                None if old == new => Movement::Same,
                None if old.and(new).is_none() || !metric.is_recorded() || pattern.is_lookups() => {
                    Movement::Unjudged
                }
                None => Movement::Changed,
            };
            let is_dull =
                |value: Option<f64>| value.is_none_or(|value| value == 0.0 || value == metric.neutral());
            (!is_dull(old) || !is_dull(new)).then_some(MetricChange { metric, old, new, movement })
        };
        let shown =
            |metric: &Metric| metric.is_recorded() || matches!(metric, Metric::FailedCalls | Metric::IoTime);
        let rows: Vec<_> = Metric::of(pattern.layer).filter(shown).filter_map(row).collect();
        let differs = rows.iter().any(MetricChange::differs);
        Self {
            pattern: pattern.clone(),
            in_old: all_amounts[0].is_some(),
            in_new: all_amounts[1].is_some(),
            differs,
            rows,
        }
    }

    fn count(&self, movement: Movement) -> usize {
        self.rows.iter().filter(|row| row.movement == movement).count()
    }
}

impl MetricChange {
    pub fn differs(&self) -> bool {
        !matches!(self.movement, Movement::Same | Movement::Unjudged)
    }
}

fn by_layer(by_pattern: &BTreeMap<&FilePattern, MetricAmounts>) -> BTreeMap<Layer, MetricAmounts> {
    let mut layers = BTreeMap::<_, MetricAmounts>::new();
    for (pattern, amounts) in by_pattern.iter().filter(|(pattern, _)| !pattern.is_lookups()) {
        layers.entry(pattern.layer).or_default().add(amounts);
    }
    layers
}
