//! The result of a check, for the terminal, a review and a CI server. All three share these words.

mod junit;
mod markdown;
mod text;

use iotrace_analysis::gate::{Basis, Change, Check, Doubt, Outcome};
use iotrace_analysis::layers;
use iotrace_analysis::profile::FilePattern;

pub use junit::junit;
pub use markdown::markdown;
pub use text::text;

use crate::metric::{amount, movement};
use crate::units::{self, counted};

const HEADINGS: [&str; 6] = ["File or dataset", "Layer", "What", ">Baseline", ">Now", "Change"];
/// Longer lists are cut, since one cause often shows in many rows.
pub const MAX_ROWS: usize = 20;

fn headline(check: &Check) -> String {
    let number = |len: usize, noun| counted(len as i64, noun);
    let budgets = (!check.budgets_met.is_empty())
        .then(|| format!(", {} met", number(check.budgets_met.len(), "budget")));
    match check.outcome {
        Outcome::Regressed => format!("I/O got worse: {}", number(check.regressions.len(), "regression")),
        Outcome::Inconclusive => "I/O can't be shown to be as expected".to_owned(),
        Outcome::Passed => {
            format!(
                "I/O is no worse: {} compared{}",
                number(check.passed.len(), "group"),
                budgets.unwrap_or_default()
            )
        }
    }
}

fn advice(check: &Check) -> Option<&'static str> {
    let is_stale = |change: &Change| !matches!(change.basis, Basis::Budget { .. });
    if check.regressions.iter().any(is_stale) || check.doubts.iter().any(|doubt| doubt.code == "vanished") {
        Some(
            "`iotrace diagnose` may name the cause. If the change is meant, run `iotrace baseline --update`.",
        )
    } else {
        (check.outcome == Outcome::Passed && !check.improvements.is_empty())
            .then_some("To hold later runs to these gains, run `iotrace baseline --update`.")
    }
}

/// One for each of [`HEADINGS`].
fn cells(change: &Change) -> [String; 6] {
    let value = |value| amount(change.metric, value);
    let (before, how) = match (change.basis, change.before) {
        (Basis::Budget { line }, _) => {
            let bound = if change.metric.is_benefit() { "at least" } else { "at most" };
            (format!("{bound} {}", value(change.limit)), format!("breaks the budget on line {line}"))
        }
        (Basis::New, _) | (_, None) => ("-".to_owned(), "not in the baseline".to_owned()),
        (Basis::Baseline, Some(before)) => (value(before), movement(change.metric, before, change.after)),
    };
    let layer = change.layer.map_or("-", layers::title).to_owned();
    [change.name.clone(), layer, change.metric.label().to_owned(), before, value(change.after), how]
}

fn pattern_name(pattern: &FilePattern) -> String {
    format!("{} ({})", pattern.name, layers::title(pattern.layer))
}

fn doubt_sentence(doubt: &Doubt) -> String {
    match &doubt.pattern {
        Some(pattern) => format!("{} {}", pattern_name(pattern), doubt.detail),
        None => doubt.detail.clone(),
    }
}

/// What changed and still passes.
fn notes(check: &Check) -> Vec<String> {
    let trades = check.trades.iter().map(|change| {
        let [file, layer, what, before, now, _] = cells(change);
        format!("{file} ({layer}): {what} rose from {before} to {now}, but the file system gained more")
    });
    let new_file = |pattern| {
        format!("{} is not in the baseline, but has too little I/O to count", pattern_name(pattern))
    };
    trades.chain(check.small_new_files.iter().map(new_file)).collect()
}

/// The first `most` of `items`, and a line about the rest.
fn cut<T>(items: &[T], most: usize) -> (&[T], Option<String>) {
    let (shown, rest) = items.split_at(items.len().min(most));
    (shown, (!rest.is_empty()).then(|| format!("and {} more", units::count(rest.len() as i64))))
}
