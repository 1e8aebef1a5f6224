//! Holds a run against a baseline. It never passes for lack of evidence.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::{Baseline, Expected, incompleteness};
use super::comparison::Comparison;
use super::conditions::RunConditions;
use super::{Check, Doubt, Limits, Outcome, first_format};
use crate::Job;
use crate::profile::{FilePattern, Metric, Profile, ProfiledFile, TemporaryNames, library_files};

impl Baseline {
    pub fn check(&self, job: &Job) -> Check {
        let mut check = Check { doubts: incompleteness(job), ..Check::default() };
        let (found, view) = (RunConditions::of(job), self.has_first_format.then(|| first_format::view(job)));
        let mut profile = view
            .as_ref()
            .map_or_else(|| Profile::of(job, TemporaryNames::All), |view| self.first_format_profile(view));
        profile.align(self.patterns.keys());
        check.doubts.extend(self.unmatched_rules(job, &profile));
        let patterns = self.patterns_in_view(job, &profile);
        profile.files.retain(|file| !self.rules.ignores_file(file));
        let knows_less = self.has_first_format || first_format::is_as_old(job);
        if let Some(expected) = &self.job {
            check.doubts.extend(expected.mismatches(&found));
            self.compare(&patterns, &profile, job, knows_less, &mut check);
        }
        self.rules.budgets.iter().for_each(|budget| budget.check(job, &profile, &mut check));
        let out_of_sight = self
            .job
            .as_ref()
            .filter(|_| !knows_less)
            .map(|expected| expected.moved_out_of_sight(&found, job));
        check
            .doubts
            .extend(gone_unseen(job, &check).map(|doubt| vec![doubt]).or(out_of_sight).unwrap_or_default());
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

    fn compare(
        &self,
        known: &BTreeMap<&FilePattern, &Expected>,
        profile: &Profile,
        job: &Job,
        knows_less: bool,
        check: &mut Check,
    ) {
        let all_amounts = profile.by_pattern();
        let mut files = BTreeMap::<_, Vec<&ProfiledFile>>::new();
        profile.files.iter().for_each(|file| files.entry(&file.pattern).or_default().push(file));
        let patterns: BTreeSet<&FilePattern> = known.keys().chain(all_amounts.keys()).copied().collect();
        let in_libraries = library_files(patterns.iter().copied());
        let (mut comparison, broken_pipes) = (Comparison::new(check), job.broken_pipes() as f64);
        for pattern in patterns {
            let nothing = Expected::learn(pattern.layer, &[None]);
            let expected = known.get(pattern).copied();
            let mut limits =
                Limits::new(pattern, expected.unwrap_or(&nothing), profile.processes, &in_libraries);
            limits.rules = self.rules.tolerances_of(pattern, files.get(pattern).map_or(&[], Vec::as_slice));
            limits.broken_pipes = broken_pipes;
            limits.skipped = if knows_less { &first_format::LATER_METRICS } else { &[] };
            comparison.add(&limits, expected.is_some(), all_amounts.get(pattern));
        }
        comparison.finish();
    }
}

/// Fewer bytes are no improvement if they only went where the library can't see them.
fn gone_unseen(job: &Job, check: &Check) -> Option<Doubt> {
    let unseen =
        job.unseen().filter(|unseen| unseen.notable).map(|unseen| [unseen.bytes_read, unseen.bytes_written]);
    let all = job.untraced_programs().into_iter().filter_map(|program| program.bytes).chain(unseen);
    let [read, written] = all.reduce(|sum, more| [0, 1].map(|side| sum[side].saturating_add(more[side])))?;
    let is_hidden = |metric, unseen_bytes: i64| {
        let fallen = check
            .improvements
            .iter()
            .filter(|change| change.metric == metric && change.layer.is_some_and(|layer| layer.is_lowest()));
        let bytes: f64 = fallen.map(|change| change.before.unwrap_or(0.0) - change.after).sum();
        bytes > 0.0 && (0.5..2.0).contains(&(unseen_bytes as f64 / bytes))
    };
    let detail = "fewer bytes were recorded, but the kernel counted about as many that went past the library";
    (is_hidden(Metric::BytesRead, read) || is_hidden(Metric::BytesWritten, written))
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
