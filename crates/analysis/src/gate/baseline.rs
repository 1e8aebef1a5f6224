//! What a job is expected to do, and how that is learnt from its logs.

use std::collections::BTreeMap;

use iotrace_counters::{Kind, Layer};
use iotrace_logfmt::Run;

use super::conditions::RunConditions;
use super::rules::{Rules, Tolerance};
use super::{Doubt, first_format};
use crate::Job;
use crate::profile::{FilePattern, Metric, MetricAmounts, Profile, TemporaryNames};

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// `None` in a file that holds only budgets.
    pub(super) job: Option<RunConditions>,
    pub(super) patterns: BTreeMap<FilePattern, Expected>,
    pub(super) rules: Rules,
    /// See [`first_format`].
    pub(super) has_first_format: bool,
}

/// The values of one pattern.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Expected {
    /// A recorded metric that is not here has its neutral value.
    pub(super) values: BTreeMap<Metric, Stated>,
    /// Whether a run may lack the pattern.
    pub(super) optional: bool,
    pub(super) tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stated {
    Range(Range),
    /// The user turned the comparison off.
    Any,
    /// The log that the baseline came from lacks the counters.
    Unmeasured,
}

/// The lowest and highest value seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub(super) low: f64,
    pub(super) high: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    #[error("a baseline needs a whole log, but {0}")]
    Incomplete(String),
    #[error("these are runs on {0} and on {1} ranks; a baseline is for one number of ranks")]
    Ranks(u32, u32),
    #[error("one of these runs exited with status {0} and another with {1}")]
    ExitStatus(i32, i32),
    #[error(
        "there is no I/O to record: the job moved no data, other than in standard streams, its own code, and \
         files that are filtered out or ignored"
    )]
    Nothing,
    #[error("these runs have no file in common; name the logs of one program")]
    Unrelated,
}

impl Range {
    pub(super) fn only(value: f64) -> Self {
        Self { low: value, high: value }
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Expected {
    /// From what each run did in a pattern; `None` for a run that lacks it.
    pub(crate) fn learn(layer: Layer, runs: &[Option<&MetricAmounts>]) -> Self {
        let absent = MetricAmounts::default();
        let all_amounts = || runs.iter().map(|amounts| amounts.unwrap_or(&absent));
        let state = |metric| {
            if all_amounts().any(|amounts| !amounts.is_measured(metric)) {
                return Some((metric, Stated::Unmeasured));
            }
            let range = all_amounts()
                .filter_map(|amounts| amounts.value(metric))
                .map(Range::only)
                .reduce(Range::join)?;
            (range != Range::only(metric.neutral())).then_some((metric, Stated::Range(range)))
        };
        let values = Metric::of(layer).filter(|metric| metric.is_recorded()).filter_map(state).collect();
        Self { values, optional: runs.contains(&None), tolerance: None }
    }

    /// `None` if the metric is not to be compared.
    pub(super) fn range(&self, metric: Metric) -> Option<Range> {
        match self.values.get(&metric) {
            Some(&Stated::Range(range)) => Some(range),
            Some(Stated::Any | Stated::Unmeasured) => None,
            None => metric.is_recorded().then(|| Range::only(metric.neutral())),
        }
    }

    pub(super) fn moves_data(&self) -> bool {
        MetricAmounts::DATA.iter().any(|metric| match self.values.get(metric) {
            Some(Stated::Range(range)) => range.low > 0.0,
            Some(Stated::Any) => true,
            Some(Stated::Unmeasured) | None => false,
        })
    }
}

impl Baseline {
    /// Each job is one run of the same program. Where they differ, the baseline holds the range.
    pub fn learn(jobs: &[Job]) -> Result<Self, LearnError> {
        Self::learn_under(jobs, Rules::default())
    }

    pub(super) fn learn_under(jobs: &[Job], rules: Rules) -> Result<Self, LearnError> {
        if let Some(doubt) = jobs.iter().flat_map(incompleteness).next() {
            return Err(LearnError::Incomplete(doubt.detail));
        }
        let (job, has_first_format) =
            (RunConditions::shared_by(jobs)?, jobs.iter().any(first_format::is_as_old));
        let profile = |job| match has_first_format {
            true => Profile::of(&first_format::view(job), TemporaryNames::Marked),
            false => Profile::of(job, TemporaryNames::All),
        };
        let mut profiles: Vec<_> = jobs.iter().map(profile).collect();
        profiles.iter_mut().for_each(|profile| profile.files.retain(|file| !rules.ignores_file(file)));
        let runs: Vec<_> = profiles.iter().map(Profile::by_pattern).collect();
        let mut patterns = BTreeMap::new();
        for &pattern in runs.iter().flat_map(BTreeMap::keys) {
            patterns.entry(pattern.clone()).or_insert_with(|| {
                let mut expected = Expected::learn(
                    pattern.layer,
                    &runs.iter().map(|run| run.get(pattern)).collect::<Vec<_>>(),
                );
                expected
                    .values
                    .retain(|metric, _| !has_first_format || !first_format::LATER_METRICS.contains(metric));
                if pattern.is_lookups() {
                    expected.values.retain(|&metric, _| !metric.counts_names() && metric.per().is_none());
                    expected.optional = false;
                }
                expected
            });
        }
        patterns.retain(|pattern, expected| !pattern.is_lookups() || !expected.values.is_empty());
        if patterns.keys().all(FilePattern::is_lookups) {
            return Err(LearnError::Nothing);
        }
        if patterns.iter().all(|(pattern, expected)| pattern.is_lookups() || expected.optional) {
            return Err(LearnError::Unrelated);
        }
        Ok(Self { job, patterns, rules, has_first_format })
    }
}

/// Why the log can't show all that the job did to each file.
pub(super) fn incompleteness(job: &Job) -> Vec<Doubt> {
    let mut reasons: Vec<_> = job.gaps().iter().map(ToString::to_string).collect();
    if job.runs().iter().flat_map(Run::records).any(|record| record.kind == Kind::Condensed) {
        reasons.push("some files lost their names for lack of memory; raise IOTRACE_MEMORY".to_owned());
    }
    reasons.into_iter().map(|reason| Doubt::new("incomplete-log", None, reason)).collect()
}
