//! What users add to a baseline: ignores, tolerances and budgets.

use std::collections::BTreeMap;

use crate::Selection;
use crate::profile::{FilePattern, Metric, ProfiledFile};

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
    pub(super) fn has_file(&self, file: &ProfiledFile) -> bool {
        self.selection.has(&file.identity) || self.has_pattern(&file.pattern)
    }

    pub(super) fn has_pattern(&self, pattern: &FilePattern) -> bool {
        self.selection.has(&pattern.as_record())
    }

    /// The globs, for a message.
    pub(super) fn name(&self) -> String {
        if self.paths.is_empty() { "all files".to_owned() } else { self.paths.join(", ") }
    }
}

impl Rules {
    /// Also a layer of a later version, which a baseline could not name.
    pub(super) fn ignores_file(&self, file: &ProfiledFile) -> bool {
        !file.pattern.layer.is_built_in() || self.ignores.iter().any(|scope| scope.has_file(file))
    }

    /// The tolerance rules for a pattern, in which the run has `files`, last first.
    pub(super) fn tolerances_of(&self, pattern: &FilePattern, files: &[&ProfiledFile]) -> Vec<&Tolerances> {
        let applies = |rule: &&Tolerances| {
            rule.scope.has_pattern(pattern)
                || files.iter().any(|file| rule.scope.selection.has(&file.identity))
        };
        self.tolerances.iter().rev().filter(applies).collect()
    }
}
