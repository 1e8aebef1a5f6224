//! Divides a finding among the steps whose calls caused it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::symptom::Symptom;
use super::{Rule, RuleContext, Severity};

/// One step's part of a finding.
#[derive(Clone, Debug, Serialize)]
pub struct StepFinding {
    pub code: &'static str,
    /// That of the whole finding.
    pub severity: Severity,
    /// The step's part of the run time at stake.
    #[serde(rename = "seconds", with = "crate::seconds")]
    pub nanos: i64,
    /// The file, dataset or series where it costs the step the most, from the working directory.
    #[serde(rename = "file")]
    pub name: Option<String>,
    /// How many files or datasets that name stands for.
    pub files: i64,
    pub headline: String,
}

/// `symptoms` has the costliest first.
pub(super) fn divide(
    context: &RuleContext,
    rule: &Rule,
    severity: Severity,
    symptoms: &[&Symptom],
) -> BTreeMap<u32, StepFinding> {
    let mut parts = BTreeMap::new();
    for symptom in symptoms {
        let weights = weights(context, symptom);
        let all: f64 = weights.iter().map(|(_, weight)| weight).sum();
        for (step, weight) in weights {
            let part = parts.entry(step).or_insert_with(|| StepFinding {
                code: rule.code,
                severity,
                nanos: 0,
                name: symptom.subject.as_ref().map(|subject| subject.name.clone()),
                files: symptom.subject.as_ref().map_or(0, |subject| subject.files),
                headline: symptom.headline.clone(),
            });
            part.nanos = part.nanos.saturating_add((symptom.nanos * weight / all) as i64);
        }
    }
    parts
}

/// The steps that a symptom concerns, each with its time in the symptom's files.
fn weights(context: &RuleContext, symptom: &Symptom) -> Vec<(u32, f64)> {
    let step_of_run = context.job.step_numbers();
    let Some(subject) = &symptom.subject else {
        // Time that is lost in no one file is lost among the ranks of the main run. A gap in the log is no step's.
        let main = context.job.runs().iter().position(|run| std::ptr::eq(run, context.job.main_run()));
        return Vec::from_iter(main.filter(|_| symptom.nanos > 0.0).map(|run| (step_of_run[run], 1.0)));
    };
    let steps = BTreeSet::from_iter(subject.run_indexes.iter().map(|&run| step_of_run[run]));
    let time_of = |step| {
        let groups = subject.series_ids.iter().flat_map(|&id| context.file_groups.of_series(id, step));
        groups.map(|group| group.totals().outermost_nanos() as f64).sum::<f64>().max(1.0)
    };
    steps.into_iter().map(|step| (step, time_of(step))).collect()
}
