//! What a check found.

use serde::{Serialize, Serializer};

use crate::profile::{FilePattern, Metric};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Regressed,
    /// Nothing got worse as far as the log shows, but it does not show enough.
    #[default]
    Inconclusive,
}

#[derive(Debug, Default, Serialize)]
pub struct Check {
    pub outcome: Outcome,
    /// Worst first.
    pub regressions: Vec<Change>,
    pub doubts: Vec<Doubt>,
    /// Largest first.
    pub improvements: Vec<Change>,
    /// Rises in a higher layer that a larger gain beneath it pays for.
    pub trades: Vec<Change>,
    /// Places that the baseline lacks, with too little I/O to count.
    pub small_new_files: Vec<FilePattern>,
    /// Places with neither a regression nor a doubt.
    pub passed: Vec<FilePattern>,
    /// The lines of the budgets that were met.
    pub budgets_met: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// A pattern; for a budget, its globs.
    pub name: String,
    /// `None` for a budget that spans layers.
    #[serde(serialize_with = "module")]
    pub layer: Option<iotrace_counters::Layer>,
    pub metric: Metric,
    /// `None` for a budget.
    #[serde(serialize_with = "whole_if_possible")]
    pub before: Option<f64>,
    #[serde(serialize_with = "whole")]
    pub after: f64,
    /// The last value that would have passed unremarked.
    #[serde(serialize_with = "whole")]
    pub limit: f64,
    #[serde(flatten)]
    pub basis: Basis,
    /// What changes are ranked by: the factor by which the cost moved.
    #[serde(skip)]
    pub(super) weight: f64,
}

/// What a value was held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "basis", rename_all = "snake_case")]
pub enum Basis {
    Baseline,
    /// The baseline lacks the pattern, so it expects nothing there.
    New,
    Budget {
        line: usize,
    },
}

/// A reason why the run can't be said to pass.
#[derive(Clone, Debug, Serialize)]
pub struct Doubt {
    /// Stable, for scripts.
    pub code: &'static str,
    #[serde(flatten)]
    pub pattern: Option<FilePattern>,
    /// A clause.
    pub detail: String,
}

impl Doubt {
    pub(super) fn new(code: &'static str, pattern: Option<&FilePattern>, detail: impl Into<String>) -> Self {
        Self { code, pattern: pattern.cloned(), detail: detail.into() }
    }
}

fn module<S: Serializer>(layer: &Option<iotrace_counters::Layer>, out: S) -> Result<S::Ok, S::Error> {
    layer.map(|layer| layer.module()).serialize(out)
}

/// Counts are written as `48`, not as `48.0`.
fn whole<S: Serializer>(value: &f64, out: S) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 { out.serialize_i64(*value as i64) } else { out.serialize_f64(*value) }
}

pub(crate) fn whole_if_possible<S: Serializer>(value: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => whole(value, out),
        None => out.serialize_none(),
    }
}
