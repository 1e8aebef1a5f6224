//! What a rule is made of, and how it is applied.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Kind, Layer};

use super::symptom::Symptom;
use super::{RuleContext, Threshold};
use crate::FileGroupStats;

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
    pub(super) check: RuleCheck,
}

type Judge = fn(&RuleContext, &FileGroupStats) -> Option<Symptom>;

#[derive(Debug)]
pub(super) enum RuleCheck {
    /// Judges each step's use of each series, in each layer.
    Each(Judge),
    /// The same, with all steps together.
    AcrossSteps(Judge),
    /// Judges each series that fits a pattern, and then together those that were too slight on their own.
    Pooled { fits: fn(&RuleContext, &FileGroupStats) -> bool, judge: Judge },
    /// Judges the job as a whole.
    Job(fn(&RuleContext) -> Vec<Symptom>),
}

impl Rule {
    pub(super) fn apply(&self, context: &RuleContext) -> Vec<Symptom> {
        // Time on a terminal or a pipe is spent waiting for the other end.
        let all =
            if let RuleCheck::AcrossSteps(_) = self.check { context.whole_job } else { context.file_groups };
        let groups = all.groups.iter().filter(|group| group.merged.kind != Kind::Standard);
        match self.check {
            RuleCheck::Job(judge) => judge(context),
            RuleCheck::Each(judge) | RuleCheck::AcrossSteps(judge) => {
                in_one_layer(groups.filter_map(|group| judge(context, group)).collect())
            }
            RuleCheck::Pooled { fits, judge } => {
                let (mut symptoms, mut slight) = (Vec::new(), Vec::new());
                for group in groups.filter(|group| fits(context, group)) {
                    match judge(context, group) {
                        Some(symptom) => symptoms.push(symptom),
                        None => slight.push(group),
                    }
                }
                slight
                    .sort_by_key(|group| (group.layer(), group.is_software, Reverse(group.totals().nanos())));
                let pools = slight.chunk_by(|a, b| (a.layer(), a.is_software) == (b.layer(), b.is_software));
                symptoms.extend(pools.filter_map(|groups| together(context, groups, judge)));
                in_one_layer(symptoms)
            }
        }
    }
}

/// `groups` are of one layer, the costliest first.
fn together(context: &RuleContext, groups: &[&FileGroupStats], judge: Judge) -> Option<Symptom> {
    let mut symptom = judge(context, &FileGroupStats::pool(groups.iter().copied())?)?;
    let foremost: Vec<_> = groups.iter().take(FOREMOST).map(|group| group.name()).collect();
    symptom.evidence += &format!(" The costliest are {}.", foremost.join(", "));
    Some(symptom)
}

/// Layers nest, so a file's symptom shows in several. Keeps the layer in which it costs the most.
fn in_one_layer(mut symptoms: Vec<Symptom>) -> Vec<Symptom> {
    let mut costs = HashMap::<u64, BTreeMap<Layer, f64>>::new();
    for symptom in &symptoms {
        let Some(subject) = &symptom.subject else { continue };
        for &series_id in &subject.series_ids {
            *costs.entry(series_id).or_default().entry(subject.layer).or_default() += symptom.nanos;
        }
    }
    symptoms.retain(|symptom| {
        symptom.subject.as_ref().is_none_or(|subject| {
            let costs = &costs[&subject.series_ids[0]];
            costs.values().all(|&cost| cost <= costs[&subject.layer])
        })
    });
    symptoms
}
