//! Two runs side by side, grouped as in a baseline.

use std::collections::{BTreeMap, BTreeSet};

use iotrace_counters::{Layer, Text};
use serde::Serialize;

use crate::gate::{Expected, Judge, Trend, whole_if_possible};
use crate::profile::{Metric, Place, Profile, Tally, library_files};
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
    pub places: Vec<Pair>,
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

/// One place in both runs.
#[derive(Debug, Serialize)]
pub struct Pair {
    #[serde(flatten)]
    pub place: Place,
    pub in_old: bool,
    pub in_new: bool,
    pub differs: bool,
    /// The metrics that say something in either run.
    pub rows: Vec<Row>,
}

/// A value is `None` where it was not measured, or is a ratio of nothing.
#[derive(Debug, Serialize)]
pub struct Row {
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
        let [old_profile, mut new_profile] = [old, new].map(Profile::of);
        new_profile.align(old_profile.usages.iter().map(|usage| &usage.place));
        let [before, after] = [&old_profile, &new_profile].map(Profile::groups);
        let all: BTreeSet<&Place> = before.keys().chain(after.keys()).copied().collect();
        let in_libraries = library_files(all.iter().copied());
        let pair = |place: &Place, old: Option<&Tally>, new: Option<&Tally>| {
            let expected = Expected::learn(place.layer, &[old]);
            Pair::of(place, [old, new], &Judge::new(place, &expected, new_profile.processes, &in_libraries))
        };

        let mut places: Vec<_> =
            all.iter().map(|place| pair(place, before.get(place), after.get(place))).collect();
        places.retain(|pair| !pair.rows.is_empty());
        places.sort_by_key(|pair| std::cmp::Reverse((pair.count(Movement::Worse), pair.differs)));
        let [before, after] = [&before, &after].map(by_layer);
        let layers: BTreeSet<_> =
            before.keys().chain(after.keys()).map(|&layer| Place::total(layer)).collect();
        let total = |place: &Place| pair(place, before.get(&place.layer), after.get(&place.layer));
        let [old, new] = [old, new].map(Side::of);
        Self {
            differs: old.ranks != new.ranks || places.iter().any(|pair| pair.differs),
            old,
            new,
            totals: layers.iter().map(total).collect(),
            places,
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
    fn of(place: &Place, tallies: [Option<&Tally>; 2], judge: &Judge) -> Self {
        let absent = Tally::default();
        let [before, after] = tallies.map(|tally| tally.unwrap_or(&absent));
        let row = |metric: Metric| {
            let (old, new) = (before.value(metric), after.value(metric));
            let movement = match judge.judge(metric, after).filter(|_| !metric.is_census()) {
                Some(departure) if departure.trend == Trend::Worse => Movement::Worse,
                Some(_) => Movement::Better,
                None if old == new => Movement::Same,
                None if old.and(new).is_none() || !metric.is_recorded() || place.is_lookups() => {
                    Movement::Unjudged
                }
                None => Movement::Changed,
            };
            let is_dull =
                |value: Option<f64>| value.is_none_or(|value| value == 0.0 || value == metric.neutral());
            (!is_dull(old) || !is_dull(new)).then_some(Row { metric, old, new, movement })
        };
        let shown =
            |metric: &Metric| metric.is_recorded() || matches!(metric, Metric::FailedCalls | Metric::IoTime);
        let rows: Vec<_> = Metric::of(place.layer).filter(shown).filter_map(row).collect();
        let differs = rows.iter().any(Row::differs);
        Self {
            place: place.clone(),
            in_old: tallies[0].is_some(),
            in_new: tallies[1].is_some(),
            differs,
            rows,
        }
    }

    fn count(&self, movement: Movement) -> usize {
        self.rows.iter().filter(|row| row.movement == movement).count()
    }
}

impl Row {
    pub fn differs(&self) -> bool {
        !matches!(self.movement, Movement::Same | Movement::Unjudged)
    }
}

fn by_layer(groups: &BTreeMap<&Place, Tally>) -> BTreeMap<Layer, Tally> {
    let mut layers = BTreeMap::<_, Tally>::new();
    for (place, tally) in groups.iter().filter(|(place, _)| !place.is_lookups()) {
        layers.entry(place.layer).or_default().add(tally);
    }
    layers
}
