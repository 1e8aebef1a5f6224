//! `reopening`, `relisting` and `polling`: one process asks the file system about the same name again and again.

use super::prelude::*;

const REPEATS: Threshold =
    Threshold::new("lookup-repeats", Number(4.0), "How often a process asks about each name");
const LEAST_CALLS: Threshold = Threshold::new("repeated-lookups", Number(500.0), "The fewest such calls");
const MOST_BYTES: Threshold =
    Threshold::new("reopen-bytes", Bytes(1 << 20), "With this much data for each open, they are fine");
const AT_STAKE: &str = "The time in those calls, but for the first on each name.";

pub(super) const REOPENING: Rule = Rule {
    code: "reopening",
    doc: "A process opens and closes the same file or dataset again and again, and moves little each time.",
    at_stake: AT_STAKE,
    on_darshan: None,
    thresholds: &[REPEATS, LEAST_CALLS, MOST_BYTES],
    explains: &[
        "polling",
        "metadata-heavy",
        "random-access",
        "rereads",
        "flush-heavy",
        "small-writes",
        "small-reads",
        "straggler",
    ],
    check: RuleCheck::Each(reopening),
};

pub(super) const RELISTING: Rule = Rule {
    code: "relisting",
    doc: "A process lists the same folder again and again.",
    at_stake: AT_STAKE,
    on_darshan: Some("It never fires, since Darshan does not count listings."),
    thresholds: &[REPEATS, LEAST_CALLS],
    explains: &["polling", "metadata-heavy", "straggler"],
    check: RuleCheck::Each(relisting),
};

pub(super) const POLLING: Rule = Rule {
    code: "polling",
    doc: "A process looks at the same name again and again, whether or not it exists, and hardly reads or writes it.",
    at_stake: AT_STAKE,
    on_darshan: Some("Only the calls of `stat` that succeeded are counted."),
    thresholds: &[REPEATS, LEAST_CALLS],
    explains: &["failed-calls", "metadata-heavy", "straggler"],
    check: RuleCheck::Each(polling),
};

fn opens(group: &FileGroupStats) -> f64 {
    group.get(Counter::OPENS) - group.sum([Counter::DUPS, Counter::FILENOS, Counter::FDOPENS])
}

/// Time in the calls that move no data and sync none.
fn meta_nanos(group: &FileGroupStats) -> f64 {
    group.totals().meta_nanos.max(0) as f64
}

/// `calls` took `nanos`. The headline's subject is `what`.
fn repeated(
    context: &RuleContext,
    group: &FileGroupStats,
    calls: f64,
    nanos: f64,
    what: &str,
) -> Option<Symptom> {
    let repeats = calls / group.uses.max(1.0);
    let is_repeated =
        repeats >= context.limit(REPEATS).max(1.0) && context.are_enough(calls, LEAST_CALLS, nanos);
    is_repeated.then(|| {
        let evidence = format!(
            "That is {} in all, on {}. It took {} each time.",
            times(calls),
            counted(group.files as f64, "name"),
            duration(nanos / calls)
        );
        context
            .symptom(
                group,
                nanos * (1.0 - 1.0 / repeats),
                format!("{what} {} by one process", times(repeats)),
            )
            .evidence(evidence)
    })
}

fn reopening(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (layer, related) = (group.layer(), context.file_groups.related(group));
    let moved = related.map(|other| other.both(Direction::bytes)).fold(0.0, f64::max);
    // A file that is made anew each time, as a lock or a journal is, can't be kept open.
    let is_remade = group.sum([Counter::UNLINKS, Counter::RENAME_SOURCES]) >= opens(group) / 2.0;
    if group.get(Counter::READDIRS) > 0.0 || is_remade || moved >= context.limit(MOST_BYTES) * opens(group) {
        return None;
    }
    // Whoever reopens a file must reopen its datasets too.
    let members = context.file_groups.members(group).filter(|_| !layer.has_members());
    let nanos = meta_nanos(group) + members.map(meta_nanos).sum::<f64>();
    let what = if layer.has_members() { "the dataset is opened" } else { "the file is opened" };
    let symptom = repeated(context, group, opens(group), nanos, what)?;
    Some(symptom.advice(match context.caller(group).language {
        _ if layer.has_members() => "Open the dataset once, outside the loop, and keep it open.",
        Language::Shell => "Open the file once, with `exec 3>> FILE`, and redirect to it with `>&3`.",
        Language::Python => "Open the file once in each process, outside the loop, and keep it open. In a data loader's workers, do so at the first sample.",
        _ => "Open the file once, outside the loop, and keep it open.",
    }))
}

fn relisting(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let opened = if group.get(Counter::READDIRS) > 0.0 { opens(group) } else { 0.0 };
    let listings = opened + group.get(Counter::LISTINGS);
    let symptom = repeated(context, group, listings, meta_nanos(group), "the folder is listed")?;
    Some(symptom.advice("List the folder once, outside the loop, and keep the names. To wait for one file, test for its name."))
}

fn polling(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    const LOOKS: [Counter; 7] = [
        Counter::STATS,
        Counter::LOOKUPS,
        Counter::REALPATHS,
        Counter::XATTRS,
        Counter::FILE_SYSTEM_STATS,
        Counter::FAILED_STATS,
        Counter::FAILED_OPENS,
    ];
    let (looks, is_missing) =
        (group.sum(LOOKS), group.get(Counter::FAILED_NOT_FOUND) >= group.sum(LOOKS) / 2.0);
    if !group.layer().is_lowest() || looks < 4.0 * opens(group) + group.both(Direction::calls) {
        return None;
    }
    let nanos =
        meta_nanos(group) - group.sum([Counter::F_OPEN_TIME, Counter::F_CLOSE_TIME, Counter::F_LIST_TIME]);
    let what = if is_missing { "a file that is not there is polled" } else { "the name is polled" };
    let advice = "Look less often, such as once in ten seconds, and remember the answer. If the program can't be changed, keep \
                  that folder on node-local storage.";
    Some(repeated(context, group, looks, nanos, what)?.advice(advice))
}
