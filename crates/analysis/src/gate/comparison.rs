//! Compares a run with a baseline place by place, and then layer by layer.

use std::collections::BTreeMap;

use iotrace_counters::Layer;

use super::limits::{Departure, factor};
use super::{Basis, Change, Check, Doubt, Judge, Trend};
use crate::profile::{Metric, Place, Tally};

/// A layer may gain as much as this many of its places may each.
const PLACES_OF_SLACK: f64 = 8.0;

pub(super) struct Comparison<'a> {
    check: &'a mut Check,
    totals: BTreeMap<(Layer, Metric), Total>,
}

/// One metric over a whole layer: many small new files pass one by one, but not together.
#[derive(Default)]
struct Total {
    before: f64,
    after: f64,
    allowance: f64,
    slack: f64,
    /// Whether one of its places is reported already.
    explained: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(check: &'a mut Check) -> Self {
        Self { check, totals: BTreeMap::new() }
    }

    /// `known` says whether the baseline has the place, and `tally` is `None` if the run lacks it.
    pub(super) fn add(&mut self, judge: &Judge, known: bool, tally: Option<&Tally>) {
        let (place, absent) = (judge.place, Tally::default());
        let has_vanished = match tally {
            Some(tally) => judge.expected.moves_data() && !tally.moves_data(),
            None => judge.expected.moves_data() || !place.layer.is_lowest(),
        };
        if has_vanished && !judge.expected.optional && !is_incidental(judge) {
            let detail = "is in the baseline, and this run did no I/O there";
            return self.check.doubts.push(Doubt::new("vanished", Some(place), detail));
        }
        let found_before = (self.check.regressions.len(), self.check.doubts.len());
        let basis = if known || place.is_lookups() { Basis::Baseline } else { Basis::New };
        for metric in Metric::of(place.layer) {
            self.compare(judge, metric, tally.unwrap_or(&absent), basis);
        }
        if tally.is_some() && found_before == (self.check.regressions.len(), self.check.doubts.len()) {
            let list =
                if basis == Basis::New { &mut self.check.small_new_files } else { &mut self.check.passed };
            list.push(place.clone());
        }
    }

    fn compare(&mut self, judge: &Judge, metric: Metric, tally: &Tally, basis: Basis) {
        let place = judge.place;
        let Some(range) = judge.expected.range(metric) else { return };
        let Some(allowance) = judge.own_allowance(metric, range) else { return };
        if !tally.is_measured(metric) && basis == Basis::Baseline && !place.is_lookups() {
            let detail = format!("has `{}` in the baseline, which this log did not measure", metric.key());
            return self.check.doubts.push(Doubt::new("not-measured", Some(place), detail));
        }
        let Some(after) = tally.value(metric) else { return };
        let departure = judge.judge(metric, tally);
        if metric.is_census() {
            // More files show as more opens.
            let is_short = departure.is_some_and(|departure| departure.trend == Trend::Better);
            if is_short && judge.expected.moves_data() && tally.moves_data() {
                let detail = format!("has only {after} of the baseline's {} {}", range.low, metric.key());
                self.check.doubts.push(Doubt::new("vanished", Some(place), detail));
            }
            return;
        }
        if metric.per().is_none() && !place.is_lookups() {
            let total = self.totals.entry((place.layer, metric)).or_default();
            total.before += range.high;
            total.after += after;
            total.allowance +=
                if basis == Basis::New { allowance } else { judge.allowance(metric, range).unwrap_or(0.0) };
            total.slack = total.slack.max(if basis == Basis::New { judge.slack(metric) } else { 0.0 });
            total.explained |= departure.is_some_and(|departure| departure.trend == Trend::Worse);
        }
        if let Some(departure) = departure {
            self.report(place, metric, after, departure, basis);
        }
    }

    fn report(&mut self, place: &Place, metric: Metric, after: f64, departure: Departure, basis: Basis) {
        let Departure { trend, before, limit, weight } = departure;
        let (name, layer) = (place.name.clone(), Some(place.layer));
        let list =
            if trend == Trend::Worse { &mut self.check.regressions } else { &mut self.check.improvements };
        list.push(Change { name, layer, metric, before: Some(before), after, limit, basis, weight });
    }

    pub(super) fn finish(mut self) {
        for ((layer, metric), total) in std::mem::take(&mut self.totals) {
            let limit = total.before + total.allowance + PLACES_OF_SLACK * total.slack;
            if total.after > limit && !total.explained {
                let weight = factor(metric, total.before, total.after);
                let departure = Departure { trend: Trend::Worse, before: total.before, limit, weight };
                self.report(&Place::total(layer), metric, total.after, departure, Basis::Baseline);
            }
        }
    }
}

/// Whether the place is a small file elsewhere that is only read, such as settings that not every user has.
fn is_incidental(judge: &Judge) -> bool {
    let high = |metric| judge.expected.range(metric).map_or(f64::INFINITY, |range| range.high);
    let is_small = high(Metric::BytesRead) <= judge.slack(Metric::BytesRead) * judge.processes;
    judge.place.is_elsewhere() && judge.place.layer.is_lowest() && high(Metric::Writes) == 0.0 && is_small
}
