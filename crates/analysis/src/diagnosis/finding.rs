//! A finding: all symptoms of one rule that have the same fix, with a severity.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::by_step::{self, StepFinding};
use super::symptom::{AffectedFiles, Symptom};
use super::threshold::Amount::Share;
use super::{Rule, RuleContext, Threshold};
use crate::sites::Site;

pub(super) const HIGH_SHARE: Threshold =
    Threshold::new("high-share", Share(0.2), "The share of the run time at stake that makes a finding high");
pub(super) const MEDIUM_SHARE: Threshold =
    Threshold::new("medium-share", Share(0.05), "The share of the run time at stake that makes it medium");
pub(super) const NEGLIGIBLE_SHARE: Threshold = Threshold::new(
    "negligible-share",
    Share(0.01),
    "A finding with less than this share of the run time at stake is left out",
);

/// How many further files a finding names.
const LISTED_OTHERS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(["low", "medium", "high"][*self as usize])
    }
}

impl Serialize for Severity {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// A symptom that a finding absorbed.
#[derive(Clone, Debug, Serialize)]
pub struct AbsorbedSymptom {
    pub code: &'static str,
    pub headline: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    /// An estimate of the run time at stake, over all the files that it concerns.
    #[serde(rename = "seconds", with = "crate::seconds")]
    pub nanos: i64,
    /// That time's share of the run time.
    pub share: f64,
    /// The path of the file, dataset or series where it costs the most.
    pub file: Option<String>,
    /// The same, from the working directory.
    #[serde(skip)]
    pub name: Option<String>,
    /// How many files or datasets that name stands for.
    pub files: i64,
    /// The cause, in a clause.
    pub headline: String,
    pub evidence: String,
    pub advice: String,
    /// Where the calls were made, the largest share first. Empty if no stack was sampled in them.
    pub sites: Vec<Site>,
    pub explains: Vec<AbsorbedSymptom>,
    /// The costliest of the other files and series where the same holds, and how many those are in all.
    pub others: Vec<String>,
    pub other_count: usize,
    /// By step number: the part of the finding that is that step's.
    #[serde(skip)]
    pub(crate) by_step: BTreeMap<u32, StepFinding>,
}

pub(super) fn gather(
    context: &RuleContext,
    rule: &Rule,
    mut symptoms: Vec<Symptom>,
    sites: &dyn Fn(&[&Symptom]) -> Vec<Site>,
) -> Vec<Finding> {
    symptoms.sort_by(|a, b| b.nanos.total_cmp(&a.nanos));
    let mut by_fix = BTreeMap::<_, Vec<&Symptom>>::new();
    for symptom in &symptoms {
        by_fix
            .entry(symptom.advice.replace(|letter: char| letter.is_ascii_digit(), ""))
            .or_default()
            .push(symptom);
    }
    let with_sites = |same_fix: &Vec<&Symptom>| {
        let finding = finding(context, rule, same_fix)?;
        // A gap in the log is no call's doing.
        Some(Finding { sites: if finding.nanos > 0 { sites(same_fix) } else { Vec::new() }, ..finding })
    };
    by_fix.values().filter_map(with_sites).collect()
}

/// `same_fix` has the costliest first.
fn finding(context: &RuleContext, rule: &Rule, same_fix: &[&Symptom]) -> Option<Finding> {
    let (main, others) = same_fix.split_first()?;
    let wall = context.job.wall_nanos() as f64;
    let nanos = same_fix.iter().map(|symptom| symptom.nanos).sum::<f64>().min(wall);
    let share = nanos / wall.max(1.0);
    let by_time = match share {
        _ if share >= context.limit(HIGH_SHARE) => Some(Severity::High),
        _ if share >= context.limit(MEDIUM_SHARE) => Some(Severity::Medium),
        _ => (share >= context.limit(NEGLIGIBLE_SHARE)).then_some(Severity::Low),
    };
    let mut explains = Vec::<AbsorbedSymptom>::new();
    for (code, headline) in same_fix.iter().flat_map(|symptom| &symptom.explains) {
        if explains.iter().all(|known| known.code != *code) {
            explains.push(AbsorbedSymptom { code, headline: headline.clone() });
        }
    }
    let others = others.iter().filter_map(|symptom| symptom.subject.as_ref());
    let severity = by_time.max(main.floor)?;
    Some(Finding {
        code: rule.code,
        severity,
        by_step: by_step::divide(context, rule, severity, same_fix),
        nanos: nanos as i64,
        share,
        file: main.subject.as_ref().map(|subject| full_path(context, subject)),
        name: main.subject.as_ref().map(|subject| subject.name.clone()),
        files: main.subject.as_ref().map_or(0, |subject| subject.files),
        headline: main.headline.clone(),
        evidence: main.evidence.clone(),
        advice: main.advice.clone(),
        sites: Vec::new(),
        explains,
        other_count: others.clone().count(),
        others: others.take(LISTED_OTHERS).map(|subject| subject.name.clone()).collect(),
    })
}

fn full_path(context: &RuleContext, subject: &AffectedFiles) -> String {
    let directory = context.job.runs()[0].info.directory.to_string();
    if directory.is_empty() || subject.name.starts_with(['/', '<']) {
        return subject.name.clone();
    }
    format!("{}/{}", directory.trim_end_matches('/'), subject.name)
}
