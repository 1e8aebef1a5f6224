//! What users add to a baseline: ignores, tolerances and budgets.

use std::collections::BTreeMap;

use crate::Selection;
use crate::profile::{Metric, Place, Usage};

#[derive(Clone, Debug, Default)]
pub(super) struct Rules {
    pub(super) ignores: Vec<Scope>,
    pub(super) tolerances: Vec<Tolerances>,
    pub(super) budgets: Vec<Budget>,
}

/// The files and layers that a rule is about.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub(super) line: usize,
    pub(super) paths: Vec<String>,
    pub(super) selection: Selection,
    /// Whether it may match nothing.
    pub(super) optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tolerance {
    Any,
    /// A fraction of the baseline's value; for a share, of the whole.
    Relative(f64),
    /// In the metric's own unit.
    Absolute(f64),
}

#[derive(Clone, Debug)]
pub(super) struct Tolerances {
    pub(super) scope: Scope,
    pub(super) all: Option<Tolerance>,
    pub(super) by_metric: BTreeMap<Metric, Tolerance>,
}

#[derive(Clone, Debug)]
pub(super) struct Budget {
    pub(super) scope: Scope,
    pub(super) limits: BTreeMap<Metric, f64>,
}

impl Scope {
    /// A glob may be written for the real name or for the pattern that the baseline shows.
    pub(super) fn has_usage(&self, usage: &Usage) -> bool {
        self.selection.has(&usage.identity) || self.has_pattern(&usage.place)
    }

    pub(super) fn has_pattern(&self, place: &Place) -> bool {
        self.selection.has(&place.as_record())
    }

    /// The globs, for a message.
    pub(super) fn name(&self) -> String {
        if self.paths.is_empty() { "all files".to_owned() } else { self.paths.join(", ") }
    }
}

impl Rules {
    pub(super) fn ignores_usage(&self, usage: &Usage) -> bool {
        self.ignores.iter().any(|scope| scope.has_usage(usage))
    }

    /// The tolerance rules for a place, in which the run has `usages`, last first.
    pub(super) fn tolerances_of(&self, place: &Place, usages: &[&Usage]) -> Vec<&Tolerances> {
        let applies = |rule: &&Tolerances| {
            rule.scope.has_pattern(place)
                || usages.iter().any(|usage| rule.scope.selection.has(&usage.identity))
        };
        self.tolerances.iter().rev().filter(applies).collect()
    }
}
