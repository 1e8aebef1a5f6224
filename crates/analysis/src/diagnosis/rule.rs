//! What a rule is made of, and how it is applied.

use std::cmp::Reverse;
use std::collections::HashMap;

use iotrace_counters::{Kind, Layer};

use super::symptom::Symptom;
use super::{Case, Threshold};
use crate::Usage;

/// How many of the series in a pool are named.
const FOREMOST: usize = 3;

/// Everything about a rule. `docs/rules.md` is generated from these.
#[derive(Debug)]
pub struct Rule {
    /// Stable: scripts may rely on it.
    pub code: &'static str,
    /// When it fires, and when it does not.
    pub doc: &'static str,
    /// How the time at stake is worked out.
    pub at_stake: &'static str,
    /// What is different on a Darshan log, if anything.
    pub on_darshan: Option<&'static str>,
    pub thresholds: &'static [Threshold],
    /// The codes of the rules whose symptoms this can cause. All come after it in [`RULES`](super::RULES).
    pub explains: &'static [&'static str],
    pub(super) check: Check,
}

type Judge = fn(&Case, &Usage) -> Option<Symptom>;

#[derive(Debug)]
pub(super) enum Check {
    /// Judges each series in each layer.
    Each(Judge),
    /// Judges each series that fits a pattern, and then together those that were too slight on their own.
    Pooled { fits: fn(&Case, &Usage) -> bool, judge: Judge },
    /// Judges the job as a whole.
    Job(fn(&Case) -> Vec<Symptom>),
}

impl Rule {
    pub(super) fn apply(&self, case: &Case) -> Vec<Symptom> {
        // Time on a terminal or a pipe is spent waiting for the other end.
        let usages = case.survey.usages().iter().filter(|usage| usage.total.kind != Kind::Standard);
        match self.check {
            Check::Job(judge) => judge(case),
            Check::Each(judge) => in_one_layer(usages.filter_map(|usage| judge(case, usage)).collect()),
            Check::Pooled { fits, judge } => {
                let (mut symptoms, mut slight) = (Vec::new(), Vec::new());
                for usage in usages.filter(|usage| fits(case, usage)) {
                    match judge(case, usage) {
                        Some(symptom) => symptoms.push(symptom),
                        None => slight.push(usage),
                    }
                }
                slight
                    .sort_by_key(|usage| (usage.layer(), usage.is_software, Reverse(usage.totals().nanos())));
                let pools = slight.chunk_by(|a, b| (a.layer(), a.is_software) == (b.layer(), b.is_software));
                symptoms.extend(pools.filter_map(|usages| together(case, usages, judge)));
                in_one_layer(symptoms)
            }
        }
    }
}

/// `usages` are of one layer, the costliest first.
fn together(case: &Case, usages: &[&Usage], judge: Judge) -> Option<Symptom> {
    let mut symptom = judge(case, &Usage::pool(usages.iter().copied())?)?;
    let foremost: Vec<_> = usages.iter().take(FOREMOST).map(|usage| usage.name()).collect();
    symptom.evidence += &format!(" The costliest are {}.", foremost.join(", "));
    Some(symptom)
}

/// Layers nest, so a file's symptom shows in several. Keeps the layer in which it costs the most.
fn in_one_layer(mut symptoms: Vec<Symptom>) -> Vec<Symptom> {
    let mut costs = HashMap::<usize, [f64; Layer::ALL.len()]>::new();
    for symptom in &symptoms {
        let Some(subject) = &symptom.subject else { continue };
        for &family in &subject.families {
            costs.entry(family).or_default()[subject.layer as usize] += symptom.nanos;
        }
    }
    symptoms.retain(|symptom| {
        symptom.subject.as_ref().is_none_or(|subject| {
            let costs = costs[&subject.families[0]];
            costs.iter().all(|&cost| cost <= costs[subject.layer as usize])
        })
    });
    symptoms
}
