//! Holds a run against absolute limits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::limits::factor;
use super::rules::{Budget, Scope};
use super::{Basis, Change, Check, Doubt};
use crate::profile::{Metric, MetricAmounts, Profile, ProfiledFile};
use crate::{Job, seconds};

impl Budget {
    pub(super) fn check(&self, job: &Job, profile: &Profile, check: &mut Check) {
        let files: Vec<_> = profile.files.iter().filter(|file| self.scope.has_file(file)).collect();
        let found_before = (check.regressions.len(), check.doubts.len());
        for (&metric, &limit) in &self.limits {
            let counted = counted(&files, metric);
            let mut amounts = MetricAmounts::default();
            counted.iter().for_each(|file| amounts.add(&file.amounts));
            let value = match metric {
                Metric::RunTime => Some(seconds::of(job.wall_nanos())),
                _ => amounts.value(metric).filter(|_| !counted.is_empty()),
            };
            match value {
                Some(value) if value == limit || (value > limit) == metric.is_benefit() => {}
                Some(value) => check.regressions.push(self.exceeded(metric, value, &counted)),
                None if !amounts.is_measured(metric) => {
                    let detail = format!("the log lacks `{}`, which {} limits", metric.key(), self.title());
                    check.doubts.push(Doubt::new("not-measured", None, detail));
                }
                None if self.scope.must_match(job) => {
                    let detail = format!("{} matches nothing that has `{}`", self.title(), metric.key());
                    check.doubts.push(Doubt::new("unmatched-rule", None, detail));
                }
                None => {}
            }
        }
        if found_before == (check.regressions.len(), check.doubts.len()) {
            check.budgets_met.push(self.scope.line);
        }
    }

    fn title(&self) -> String {
        self.scope.title("budget")
    }

    fn exceeded(&self, metric: Metric, after: f64, counted: &[&ProfiledFile]) -> Change {
        let limit = self.limits[&metric];
        let layers: BTreeSet<_> = counted.iter().map(|file| file.pattern.layer).collect();
        Change {
            name: if metric == Metric::RunTime { "the job".to_owned() } else { self.scope.name() },
            layer: layers.first().copied().filter(|_| layers.len() == 1),
            metric,
            before: None,
            after,
            limit,
            basis: Basis::Budget { line: self.scope.line },
            weight: factor(metric, limit, after),
        }
    }
}

impl Scope {
    /// Filters on the command line may hide all that a sound rule is about.
    pub(super) fn must_match(&self, job: &Job) -> bool {
        !self.optional && !job.selection().is_narrowed()
    }

    pub(super) fn title(&self, kind: &str) -> String {
        format!("the {kind} on line {} ({})", self.line, self.name())
    }
}

/// One call shows in several layers, so each file counts in only one: where it reaches the file system, or for
/// what exists only further up, where the program made it. HDF5's own metadata is thus no independent write.
fn counted<'a>(files: &[&'a ProfiledFile], metric: Metric) -> Vec<&'a ProfiledFile> {
    let precedence = |file: &ProfiledFile| {
        let layer = file.pattern.layer;
        (!layer.is_lowest(), Reverse(layer.level()), layer.has_members())
    };
    let candidates = || files.iter().copied().filter(|file| metric.is_in(file.pattern.layer));
    let mut best = BTreeMap::new();
    for file in candidates() {
        let best = best.entry(file.identity.file_name()).or_insert(precedence(file));
        *best = precedence(file).min(*best);
    }
    candidates().filter(|file| precedence(file) == best[file.identity.file_name()]).collect()
}
