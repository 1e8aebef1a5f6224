//! `failed-calls`: storms of calls that fail, as when a long search path is tried for every file.

use super::prelude::*;
use crate::failures;

const LEAST_CALLS: Threshold = Threshold::new("failed-count", Number(500.0), "The fewest failed calls");

pub(super) const RULE: Rule = Rule {
    code: "failed-calls",
    doc: "Many calls fail, on names where most calls do. Usually a program, an interpreter or a loader tries \
          each folder of a search path for each file.",
    at_stake: "The time in the failed calls.",
    on_darshan: Some("It never fires, since Darshan does not count failed calls."),
    thresholds: &[LEAST_CALLS],
    explains: &["metadata-heavy", "straggler"],
    check: RuleCheck::Pooled { fits, judge },
};

fn fits(_: &RuleContext, group: &FileGroupStats) -> bool {
    group.sum(failures::counters()) > group.get(Counter::META_CALLS) + group.both(Direction::calls)
}

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (failed, not_found) = (group.sum(failures::counters()), group.get(Counter::FAILED_NOT_FOUND));
    if !context.are_enough(failed, LEAST_CALLS, group.get(Counter::F_FAILED_TIME)) {
        return None;
    }
    let (headline, advice) = if not_found >= failed / 2.0 {
        (
            format!("{} looked for files that don't exist", counted(not_found, "call")),
            "Shorten the search path (PATH, PYTHONPATH, LD_LIBRARY_PATH or the program's own) and put the \
             likeliest folder first.",
        )
    } else {
        (
            format!("{} failed", counted(failed, "call")),
            "Find out why they fail (strace -Z shows the errors), and stop retrying what can't succeed.",
        )
    };
    let kinds = failures::KINDS.into_iter().filter(|&(counter, _)| group.get(counter) > 0.0);
    let kinds: Vec<_> = kinds.map(|(counter, noun)| counted(group.get(counter), noun)).collect();
    let nanos = group.get(Counter::F_FAILED_TIME);
    let evidence = format!(
        "{} failed on {}, and took {}.",
        kinds.join(", "),
        counted(group.files as f64, "name"),
        duration(nanos),
    );
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice))
}
