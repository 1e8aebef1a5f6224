//! How far a value may move before that counts: the tolerances, and the noise that is allowed for.

use std::collections::BTreeSet;

use super::baseline::{Expected, Range};
use super::rules::{Tolerance, Tolerances};
use crate::Measure;
use crate::profile::{FilePattern, Metric, MetricAmounts};

const DEFAULT_TOLERANCE: f64 = 0.1;
/// Decimal fractions are inexact, and a value right at its limit must pass.
const ROUNDING: f64 = 1e-12;
/// Lookups follow the length of search paths and the depth of the working directory.
const LOOKUP_TOLERANCE: f64 = 1.0;
const LOOKUPS_PER_PROCESS: f64 = 100.0;

/// One more line in a header or a log is no regression, however small the file was.
const CALL_SLACK: f64 = 2.0;
const BYTE_SLACK: f64 = 4096.0;
/// How much further a program may read before it finds its pipe broken.
const PIPE_BYTES: f64 = (256 << 10) as f64;
/// A library's own metadata moves with its version and with every attribute.
const LIBRARY_SLACK_FACTOR: f64 = 4.0;
/// Checking for a file that an earlier run left, and removing it, takes a few calls.
const METADATA_SLACK_PER_FILE: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trend {
    Worse,
    Better,
}

/// A value that left the band which its baseline allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deviation {
    pub(crate) trend: Trend,
    pub(super) before: f64,
    pub(super) limit: f64,
    /// By what factor the cost changed, in either direction.
    pub(super) weight: f64,
}

/// Holds one pattern's values against its baseline.
pub(crate) struct Limits<'a> {
    pub(super) pattern: &'a FilePattern,
    pub(super) expected: &'a Expected,
    pub(super) rules: Vec<&'a Tolerances>,
    pub(super) processes: f64,
    /// How many processes ended by `SIGPIPE`.
    pub(super) broken_pipes: f64,
    /// Metrics that are compared only where the baseline states them.
    pub(super) skipped: &'a [Metric],
    /// Whether a library such as HDF5 made these calls, and not the program.
    beneath_library: bool,
}

impl<'a> Limits<'a> {
    /// `in_libraries` are the files that a library such as HDF5 has open.
    pub(crate) fn new(
        pattern: &'a FilePattern,
        expected: &'a Expected,
        processes: u32,
        in_libraries: &BTreeSet<&str>,
    ) -> Self {
        let beneath_library = !pattern.is_in_library() && in_libraries.contains(pattern.file());
        Self {
            pattern,
            expected,
            rules: Vec::new(),
            processes: processes.into(),
            broken_pipes: 0.0,
            skipped: &[],
            beneath_library,
        }
    }

    pub(crate) fn deviation(&self, metric: Metric, amounts: &MetricAmounts) -> Option<Deviation> {
        let (range, value) = (self.expected.range(metric)?, amounts.value(metric)?);
        let allowance = self.allowance(metric, range)?;
        let (rose, before, limit) = match value {
            _ if value > (range.high + allowance) * (1.0 + ROUNDING) => {
                (true, range.high, range.high + allowance)
            }
            _ if value < (range.low - allowance) * (1.0 - ROUNDING) => {
                (false, range.low, range.low - allowance)
            }
            _ => return None,
        };
        let trend = if rose == metric.is_benefit() { Trend::Better } else { Trend::Worse };
        let weight = match metric.per() {
            None => factor(metric, before, value),
            Some(per) => self.weigh_ratio(metric, per, trend, (before, value), amounts)?,
        };
        Some(Deviation { trend, before, limit, weight })
    }

    /// A ratio counts only if the cost behind it moved too. Merging large writes raises the share of small ones,
    /// and is no regression.
    fn weigh_ratio(
        &self,
        metric: Metric,
        per: Metric,
        trend: Trend,
        ratios: (f64, f64),
        amounts: &MetricAmounts,
    ) -> Option<f64> {
        let cost = |ratio: f64, whole: f64| if metric.is_benefit() { 1.0 - ratio } else { ratio } * whole;
        let whole_now = amounts.value(per)?;
        let whole_before = self.expected.range(per).map_or(whole_now, |range| range.high);
        let (before, now) = (cost(ratios.0, whole_before), cost(ratios.1, whole_now));
        let is_exact = metric.is_benefit() || self.tolerance(metric) == Tolerance::Absolute(0.0);
        let slack = if is_exact { 0.0 } else { self.slack(per) };
        let moved = if trend == Trend::Worse { now - before } else { before - now };
        let weight =
            if metric.is_benefit() { factor(per, before, now) } else { factor(metric, ratios.0, ratios.1) };
        (whole_before > 0.0 && moved > slack).then_some(weight)
    }

    /// `None` if any value will do.
    pub(super) fn allowance(&self, metric: Metric, range: Range) -> Option<f64> {
        let share = self.own_allowance(metric, range)?;
        let is_relative = matches!(self.tolerance(metric), Tolerance::Relative(_));
        Some(if is_relative { share.max(self.slack(metric)) } else { share })
    }

    /// The allowance without the slack for small numbers, which would add up over many patterns.
    pub(super) fn own_allowance(&self, metric: Metric, range: Range) -> Option<f64> {
        match self.tolerance(metric) {
            Tolerance::Any => None,
            Tolerance::Absolute(amount) => Some(amount),
            Tolerance::Relative(fraction) => {
                let whole = if metric.measure() == Measure::Share { 1.0 } else { range.high };
                // A few runs don't show the whole spread, so as much again is allowed.
                Some((fraction * whole).max(range.high - range.low))
            }
        }
    }

    fn tolerance(&self, metric: Metric) -> Tolerance {
        let named = self.rules.iter().find_map(|rule| rule.by_metric.get(&metric).copied());
        let blanket = || self.expected.tolerance.or_else(|| self.rules.iter().find_map(|rule| rule.all));
        match named.or_else(blanket) {
            Some(Tolerance::Relative(0.0)) => Tolerance::Absolute(0.0),
            Some(tolerance) => tolerance,
            // A series that is one file short is a job that stopped early.
            None if metric.counts_names() => Tolerance::Relative(0.0),
            None if self.pattern.is_lookups() => Tolerance::Relative(LOOKUP_TOLERANCE),
            None => Tolerance::Relative(DEFAULT_TOLERANCE),
        }
    }

    pub(super) fn slack(&self, metric: Metric) -> f64 {
        let count_metric = if self.pattern.is_dataset() { Metric::Datasets } else { Metric::Files };
        let files = self.expected.range(count_metric).map_or(1.0, |range| range.high);
        let library = if self.beneath_library { LIBRARY_SLACK_FACTOR } else { 1.0 };
        // Every rank reads a small file of settings that only some machines have.
        let readers = if self.pattern.is_elsewhere() && files == 0.0 { self.processes } else { 1.0 };
        match metric {
            Metric::Opens | Metric::MetadataCalls if self.pattern.is_lookups() => {
                LOOKUPS_PER_PROCESS * self.processes
            }
            // HDF5 opens a file once more if it is there already.
            Metric::Opens if self.beneath_library => files.max(1.0),
            Metric::Opens if files == 0.0 => readers,
            Metric::MetadataCalls => METADATA_SLACK_PER_FILE * files.max(1.0) * readers,
            Metric::Reads if self.broken_pipes > 0.0 => self.broken_pipes * PIPE_BYTES / BYTE_SLACK,
            Metric::BytesRead if self.broken_pipes > 0.0 => self.broken_pipes * PIPE_BYTES,
            Metric::Reads | Metric::Writes => CALL_SLACK * library * readers,
            _ if metric.measure() == Measure::Bytes => BYTE_SLACK * library * readers,
            _ => 0.0,
        }
    }
}

/// The larger value over the smaller, with a floor under both so that 0 is not infinitely better than 1.
pub(super) fn factor(metric: Metric, one: f64, other: f64) -> f64 {
    let floor = match metric.measure() {
        Measure::Bytes => BYTE_SLACK,
        Measure::Seconds => 1e-3,
        Measure::Share => DEFAULT_TOLERANCE,
        Measure::Count | Measure::Factor => 1.0,
    };
    one.max(other).max(floor) / one.min(other).max(floor)
}
