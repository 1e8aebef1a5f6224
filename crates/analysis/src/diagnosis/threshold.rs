//! The numbers that rules compare with, and the user's changes to them.

use std::collections::BTreeMap;

use super::{GENERAL_THRESHOLDS, RULES, words};
use crate::{Measure, quantity};

const SECOND: f64 = iotrace_counters::NANOS_PER_SECOND as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    Number(f64),
    Bytes(u64),
    Seconds(f64),
    /// From 0 to 1.
    Share(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    pub name: &'static str,
    default: Amount,
    pub doc: &'static str,
}

impl Threshold {
    pub(super) const fn new(name: &'static str, default: Amount, doc: &'static str) -> Self {
        Self { name, default, doc }
    }

    /// The default, in a form that [`Thresholds::set`] accepts.
    pub fn default_in_words(&self) -> String {
        match self.default {
            Amount::Number(number) => number.to_string(),
            Amount::Bytes(bytes) => words::bytes(bytes as f64),
            Amount::Seconds(seconds) => format!("{seconds} s"),
            Amount::Share(share) => format!("{}%", share * 100.0),
        }
    }

    /// Times are in nanoseconds.
    fn parse(&self, text: &str) -> Option<f64> {
        let (measure, scale) = match self.default {
            Amount::Number(_) => (Measure::Factor, 1.0),
            Amount::Bytes(_) => (Measure::Bytes, 1.0),
            Amount::Seconds(_) => (Measure::Seconds, SECOND),
            Amount::Share(_) => (Measure::Share, 1.0),
        };
        Some(quantity::parse(&text.into(), measure)? * scale)
    }

    fn all() -> impl Iterator<Item = &'static Threshold> {
        GENERAL_THRESHOLDS.iter().chain(RULES.iter().flat_map(|rule| rule.thresholds))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ThresholdError {
    #[error("expected NAME=VALUE")]
    Form,
    #[error("there is no such threshold; the nearest is {0}, and `iotrace diagnose --rules` lists all")]
    Unknown(&'static str),
    #[error("{} takes a value such as {}", .0.name, .0.default_in_words())]
    Value(&'static Threshold),
}

/// The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Thresholds(BTreeMap<&'static str, f64>);

impl Thresholds {
    /// Applies a setting such as `small-size=100K`.
    pub fn set(&mut self, setting: &str) -> Result<(), ThresholdError> {
        let (name, value) = setting.split_once('=').ok_or(ThresholdError::Form)?;
        let distance = |threshold: &&Threshold| strsim::levenshtein(threshold.name, name.trim());
        let nearest = Threshold::all().min_by_key(distance).expect("there are thresholds");
        if distance(&nearest) > 0 {
            return Err(ThresholdError::Unknown(nearest.name));
        }
        self.0.insert(nearest.name, nearest.parse(value.trim()).ok_or(ThresholdError::Value(nearest))?);
        Ok(())
    }

    /// Times are in nanoseconds.
    pub(super) fn get(&self, threshold: Threshold) -> f64 {
        self.0.get(threshold.name).copied().unwrap_or(match threshold.default {
            Amount::Number(value) | Amount::Share(value) => value,
            Amount::Bytes(bytes) => bytes as f64,
            Amount::Seconds(seconds) => seconds * SECOND,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_one_threshold_and_its_printed_default_reads_back() {
        assert_ne!(Threshold::all().count(), 0);
        for threshold in Threshold::all() {
            assert!(Threshold::all().all(|other| other.name != threshold.name || other == threshold));
            let mut set = Thresholds::default();
            set.set(&format!("{}={}", threshold.name, threshold.default_in_words())).unwrap();
            let ratio = set.get(*threshold) / Thresholds::default().get(*threshold);
            assert!((ratio - 1.0).abs() < 1e-9, "{threshold:?}");
        }
    }

    #[test]
    fn a_bad_setting_says_what_is_wrong() {
        let error = |setting| Thresholds::default().set(setting).unwrap_err().to_string();
        assert_eq!(error("small-size"), "expected NAME=VALUE");
        assert!(error("smal_size=1").contains("the nearest is small-size"));
        for setting in ["high-share=20", "high-share=-1%", "high-share=NaN", "high-share=1K", "high-share="] {
            assert_eq!(error(setting), "high-share takes a value such as 20%");
        }
    }
}
