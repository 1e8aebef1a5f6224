//! Holds a run against a baseline. It never passes for lack of evidence.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::{Baseline, Expected, RunConditions, incompleteness};
use super::comparison::Comparison;
use super::{Check, Doubt, Limits, Outcome};
use crate::Job;
use crate::profile::{FilePattern, Metric, Profile, ProfiledFile, library_files};

impl Baseline {
    pub fn check(&self, job: &Job) -> Check {
        let mut check = Check { doubts: incompleteness(job), ..Check::default() };
        let mut profile = Profile::of(job);
        profile.align(self.patterns.keys());
        check.doubts.extend(self.unmatched_rules(job, &profile));
        let patterns = self.patterns_in_view(job, &profile);
        profile.files.retain(|file| !self.rules.ignores_file(file));
        if let Some(expected) = self.job {
            check.doubts.extend(mismatches(expected, RunConditions::of(job)));
            self.compare(&patterns, &profile, &mut check);
        }
        self.rules.budgets.iter().for_each(|budget| budget.check(job, &profile, &mut check));
        check.doubts.extend(gone_unseen(job, &check));
        check.conclude()
    }

    /// The baseline's patterns, without those that are ignored or that the job's selection hides.
    fn patterns_in_view(&self, job: &Job, profile: &Profile) -> BTreeMap<&FilePattern, &Expected> {
        let (mut selected, mut kept) = (BTreeSet::new(), BTreeSet::new());
        for file in &profile.files {
            selected.insert(&file.pattern);
            kept.extend((!self.rules.ignores_file(file)).then_some(&file.pattern));
        }
        let is_in_view = |pattern: &FilePattern| {
            if selected.contains(pattern) {
                return kept.contains(pattern);
            }
            let (selection, record) = (job.selection(), pattern.as_record());
            let is_ignored = self.rules.ignores.iter().any(|scope| scope.has_pattern(pattern));
            selection.has_layer(pattern.layer) && selection.has_name(&record) && !is_ignored
        };
        self.patterns.iter().filter(|(pattern, _)| is_in_view(pattern)).collect()
    }

    fn unmatched_rules(&self, job: &Job, profile: &Profile) -> Vec<Doubt> {
        let ignores = self.rules.ignores.iter().map(|scope| ("ignore", scope));
        let tolerances = self.rules.tolerances.iter().map(|rule| ("tolerance", &rule.scope));
        ignores
            .chain(tolerances)
            .filter(|(_, scope)| {
                scope.must_match(job)
                    && !profile.files.iter().any(|file| scope.has_file(file))
                    && !self.patterns.keys().any(|pattern| scope.has_pattern(pattern))
            })
            .map(|(kind, scope)| {
                let detail = format!(
                    "{} matches nothing; correct it, or give it `optional = true`",
                    scope.title(kind)
                );
                Doubt::new("unmatched-rule", None, detail)
            })
            .collect()
    }

    fn compare(&self, known: &BTreeMap<&FilePattern, &Expected>, profile: &Profile, check: &mut Check) {
        let all_amounts = profile.by_pattern();
        let mut files = BTreeMap::<_, Vec<&ProfiledFile>>::new();
        profile.files.iter().for_each(|file| files.entry(&file.pattern).or_default().push(file));
        let mut patterns: BTreeSet<&FilePattern> = known.keys().chain(all_amounts.keys()).copied().collect();
        // Whatever recorded the baseline may not have known a library. The layers below it tell what changed.
        let (libraries, known_files): (BTreeSet<_>, BTreeSet<_>) =
            self.patterns.keys().map(|pattern| (pattern.layer.library(), pattern.file())).unzip();
        patterns.retain(|pattern| {
            !pattern.is_in_library()
                || libraries.contains(pattern.layer.library())
                || !known_files.contains(pattern.file())
        });
        let in_libraries = library_files(patterns.iter().copied());
        let mut comparison = Comparison::new(check);
        for pattern in patterns {
            let nothing = Expected::learn(pattern.layer, &[None]);
            let expected = known.get(pattern).copied();
            let mut limits =
                Limits::new(pattern, expected.unwrap_or(&nothing), profile.processes, &in_libraries);
            limits.rules = self.rules.tolerances_of(pattern, files.get(pattern).map_or(&[], Vec::as_slice));
            comparison.add(&limits, expected.is_some(), all_amounts.get(pattern));
        }
        comparison.finish();
    }
}

fn mismatches(expected: RunConditions, found: RunConditions) -> impl Iterator<Item = Doubt> {
    let ranks = expected.ranks.zip(found.ranks).filter(|(expected, found)| expected != found);
    let ranks = ranks.map(|(expected, found)| {
        Doubt::new(
            "other-ranks",
            None,
            format!("the number of ranks is {found}, and in the baseline {expected}"),
        )
    });
    let status = (found.exit_status != 0 && found.exit_status != expected.exit_status)
        .then(|| Doubt::new("failed-job", None, format!("the job exited with status {}", found.exit_status)));
    ranks.into_iter().chain(status)
}

/// Fewer bytes are no improvement if they only went where the library can't see them.
fn gone_unseen(job: &Job, check: &Check) -> Option<Doubt> {
    let unseen = job.unseen().filter(|unseen| unseen.notable)?;
    let is_hidden = |metric, unseen_bytes: i64| {
        let fallen = check
            .improvements
            .iter()
            .filter(|change| change.metric == metric && change.layer.is_some_and(|layer| layer.is_lowest()));
        let bytes: f64 = fallen.map(|change| change.before.unwrap_or(0.0) - change.after).sum();
        bytes > 0.0 && (0.5..2.0).contains(&(unseen_bytes as f64 / bytes))
    };
    let detail = "fewer bytes were recorded, but the kernel counted about as many that went past the library";
    (is_hidden(Metric::BytesRead, unseen.bytes_read) || is_hidden(Metric::BytesWritten, unseen.bytes_written))
        .then(|| Doubt::new("unseen-io", None, detail))
}

impl Check {
    fn conclude(mut self) -> Self {
        self.allow_trades();
        for changes in [&mut self.regressions, &mut self.improvements] {
            changes.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        }
        let is_empty = self.passed.iter().all(FilePattern::is_lookups)
            && self.trades.is_empty()
            && self.budgets_met.is_empty();
        if is_empty && self.regressions.is_empty() && self.doubts.is_empty() {
            let detail = "nothing was compared: the rules and filters leave no file and no budget";
            self.doubts.push(Doubt::new("nothing-compared", None, detail));
        }
        self.outcome = match (self.regressions.is_empty(), self.doubts.is_empty()) {
            (false, _) => Outcome::Regressed,
            (true, false) => Outcome::Inconclusive,
            (true, true) => Outcome::Passed,
        };
        self
    }
}
