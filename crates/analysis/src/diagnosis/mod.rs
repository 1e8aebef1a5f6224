//! Findings: what made a job's I/O slow, what that cost, and what to do about it.
//!
//! The [`Verdict`] splits the run time into parts. Each [`Rule`] looks at each step's series of files and names symptoms.
//! Causes then absorb the symptoms that they explain, and what is left is gathered into findings and ranked.

mod by_step;
mod caller;
mod causes;
mod context;
mod finding;
mod rule;
mod rules;
mod sites;
mod symptom;
#[cfg(test)]
mod tests;
mod threshold;
mod unseen_waits;
mod verdict;
mod words;

use std::cell::LazyCell;
use std::cmp::Reverse;

use serde::Serialize;

pub use by_step::StepFinding;
pub use finding::{AbsorbedSymptom, Finding, Severity};
pub use rule::Rule;
pub use rules::RULES;
pub use threshold::{Threshold, ThresholdError, Thresholds};
pub use verdict::{Part, PartKind, Verdict};

use crate::{FileGroups, Job};
use context::RuleContext;
use sites::SiteFinder;
use symptom::Symptom;

/// So many ranks are taken to share a host, where a log names no hosts.
pub(crate) const USUAL_RANKS_PER_HOST: f64 = 64.0;

/// The thresholds that belong to no rule.
pub const GENERAL_THRESHOLDS: &[Threshold] = &[
    finding::HIGH_SHARE,
    finding::MEDIUM_SHARE,
    finding::NEGLIGIBLE_SHARE,
    causes::CAUSE_SHARE,
    context::NOTABLE_TIME,
    context::CALL_COST,
    context::STORAGE_RATE,
    context::SLOW_RATE,
];

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub verdict: Verdict,
    /// The most severe first, and within one severity by the seconds at stake.
    pub findings: Vec<Finding>,
    /// Whether there was any record to judge.
    #[serde(skip)]
    pub has_io: bool,
}

pub fn diagnose(job: &Job, thresholds: &Thresholds) -> Diagnosis {
    Diagnosis::of(&FileGroups::by_series(job), thresholds)
}

impl Diagnosis {
    pub fn of(file_groups: &FileGroups, thresholds: &Thresholds) -> Self {
        Self::new(file_groups, thresholds, true)
    }

    /// Spares reading the job's programs.
    pub fn without_sites(file_groups: &FileGroups, thresholds: &Thresholds) -> Self {
        Self::new(file_groups, thresholds, false)
    }

    fn new(file_groups: &FileGroups, thresholds: &Thresholds, with_sites: bool) -> Self {
        let by_step = FileGroups::by_step_and_series(file_groups.job);
        let context = RuleContext::new(file_groups, by_step.as_ref().unwrap_or(file_groups), thresholds);
        let mut found: Vec<_> = RULES.iter().map(|rule| (rule, rule.apply(&context))).collect();
        causes::absorb(&context, &mut found);
        let finder = LazyCell::new(|| SiteFinder::new(&context));
        let sites = |same_fix: &[&Symptom]| if with_sites { finder.sites(same_fix) } else { Vec::new() };
        let gathered =
            found.into_iter().flat_map(|(rule, symptoms)| finding::gather(&context, rule, symptoms, &sites));
        let mut findings: Vec<_> = gathered.collect();
        findings.sort_by_key(|finding| Reverse((finding.severity, finding.nanos)));
        Self { verdict: Verdict::of(&context, &findings), findings, has_io: !file_groups.groups.is_empty() }
    }
}
