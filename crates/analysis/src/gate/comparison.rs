//! Compares a run with a baseline pattern by pattern, and then layer by layer.

use std::collections::BTreeMap;

use iotrace_counters::Layer;

use super::limits::{Deviation, factor};
use super::{Basis, Change, Check, Doubt, Limits, Trend};
use crate::profile::{FilePattern, Metric, MetricAmounts};

/// A layer may gain as much as this many of its patterns may each.
const PATTERNS_OF_SLACK: f64 = 8.0;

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
    /// Whether one of its patterns is reported already.
    explained: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(check: &'a mut Check) -> Self {
        Self { check, totals: BTreeMap::new() }
    }

    /// `known` says whether the baseline has the pattern, and `amounts` is `None` if the run lacks it.
    pub(super) fn add(&mut self, limits: &Limits, known: bool, amounts: Option<&MetricAmounts>) {
        let (pattern, absent) = (limits.pattern, MetricAmounts::default());
        let has_vanished = match amounts {
            Some(amounts) => limits.expected.moves_data() && !amounts.moves_data(),
            None => limits.expected.moves_data() || !pattern.layer.is_lowest(),
        };
        if has_vanished && !limits.expected.optional && !is_incidental(limits) {
            let detail = "is in the baseline, and this run did no I/O there";
            return self.check.doubts.push(Doubt::new("vanished", Some(pattern), detail));
        }
        let found_before = (self.check.regressions.len(), self.check.doubts.len());
        let basis = if known || pattern.is_lookups() { Basis::Baseline } else { Basis::New };
        let is_compared =
            |metric: &Metric| !limits.skipped.contains(metric) || limits.expected.values.contains_key(metric);
        for metric in Metric::of(pattern.layer).filter(is_compared) {
            self.compare(limits, metric, amounts.unwrap_or(&absent), basis);
        }
        if amounts.is_some() && found_before == (self.check.regressions.len(), self.check.doubts.len()) {
            let list =
                if basis == Basis::New { &mut self.check.small_new_files } else { &mut self.check.passed };
            list.push(pattern.clone());
        }
    }

    fn compare(&mut self, limits: &Limits, metric: Metric, amounts: &MetricAmounts, basis: Basis) {
        let pattern = limits.pattern;
        let Some(range) = limits.expected.range(metric) else { return };
        let Some(allowance) = limits.own_allowance(metric, range) else { return };
        if !amounts.is_measured(metric) && basis == Basis::Baseline && !pattern.is_lookups() {
            let detail = format!("has `{}` in the baseline, which this log did not measure", metric.key());
            return self.check.doubts.push(Doubt::new("not-measured", Some(pattern), detail));
        }
        let Some(after) = amounts.value(metric) else { return };
        let deviation = limits.deviation(metric, amounts);
        if metric.counts_names() {
            // More files show as more opens.
            let is_short = deviation.is_some_and(|deviation| deviation.trend == Trend::Better);
            if is_short && limits.expected.moves_data() && amounts.moves_data() {
                let detail = format!("has only {after} of the baseline's {} {}", range.low, metric.key());
                self.check.doubts.push(Doubt::new("vanished", Some(pattern), detail));
            }
            return;
        }
        if metric.per().is_none() && !pattern.is_lookups() {
            let total = self.totals.entry((pattern.layer, metric)).or_default();
            total.before += range.high;
            total.after += after;
            total.allowance +=
                if basis == Basis::New { allowance } else { limits.allowance(metric, range).unwrap_or(0.0) };
            total.slack = total.slack.max(if basis == Basis::New { limits.slack(metric) } else { 0.0 });
            total.explained |= deviation.is_some_and(|deviation| deviation.trend == Trend::Worse);
        }
        if let Some(deviation) = deviation {
            self.report(pattern, metric, after, deviation, basis);
        }
    }

    fn report(
        &mut self,
        pattern: &FilePattern,
        metric: Metric,
        after: f64,
        deviation: Deviation,
        basis: Basis,
    ) {
        let Deviation { trend, before, limit, weight } = deviation;
        let (name, layer) = (pattern.name.clone(), Some(pattern.layer));
        let list =
            if trend == Trend::Worse { &mut self.check.regressions } else { &mut self.check.improvements };
        list.push(Change { name, layer, metric, before: Some(before), after, limit, basis, weight });
    }

    pub(super) fn finish(mut self) {
        for ((layer, metric), total) in std::mem::take(&mut self.totals) {
            let limit = total.before + total.allowance + PATTERNS_OF_SLACK * total.slack;
            if total.after > limit && !total.explained {
                let weight = factor(metric, total.before, total.after);
                let deviation = Deviation { trend: Trend::Worse, before: total.before, limit, weight };
                self.report(&FilePattern::total(layer), metric, total.after, deviation, Basis::Baseline);
            }
        }
    }
}

/// Whether the pattern is a small file elsewhere that is only read, such as settings that not every user has.
fn is_incidental(limits: &Limits) -> bool {
    let high = |metric| limits.expected.range(metric).map_or(f64::INFINITY, |range| range.high);
    let is_small = high(Metric::BytesRead) <= limits.slack(Metric::BytesRead) * limits.processes;
    limits.pattern.is_elsewhere()
        && limits.pattern.layer.is_lowest()
        && high(Metric::Writes) == 0.0
        && is_small
}
