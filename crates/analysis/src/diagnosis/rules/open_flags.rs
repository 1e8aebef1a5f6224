//! `synchronous-writes` and `direct-io`: a flag at the open makes every call wait for the storage.

use iotrace_counters::open_flags;

use super::prelude::*;
use crate::mounts::{LARGE_CALL_BYTES, Transfers};

const LEAST_CALLS: Threshold = Threshold::new("unbuffered-calls", Number(100.0), "The fewest such calls");
const EXPLAINS: &[&str] = with_scatter![
    "header-rewrites",
    "amplification",
    "flush-heavy",
    "small-buffer",
    "straggler",
    "slow-outliers"
];
const AT_STAKE: &str = "The time in those calls, less what their bytes would take at `storage-rate`.";
const ON_DARSHAN: Option<&str> = Some("It never fires, since Darshan does not record the flags.");

pub(super) const SYNCHRONOUS: Rule = Rule {
    code: "synchronous-writes",
    doc: "A file was opened with `O_SYNC` or `O_DSYNC`, so each write waits for the storage. Writes of 4 MiB or more don't count.",
    at_stake: AT_STAKE,
    on_darshan: ON_DARSHAN,
    thresholds: &[LEAST_CALLS],
    explains: EXPLAINS,
    check: RuleCheck::Each(synchronous),
};

pub(super) const DIRECT: Rule = Rule {
    code: "direct-io",
    doc: "A file was opened with `O_DIRECT`, and calls of less than 256 KiB go without the page cache and its read-ahead.",
    at_stake: AT_STAKE,
    on_darshan: ON_DARSHAN,
    thresholds: &[LEAST_CALLS],
    explains: EXPLAINS,
    check: RuleCheck::Each(direct),
};

/// Those of the descriptor, also where a stream was opened on it.
fn flags(context: &RuleContext, group: &FileGroupStats) -> i64 {
    let posix = context.file_groups.in_layer(group, Layer::POSIX).filter(|_| group.layer().is_lowest());
    posix.map_or(0, |posix| posix.merged.get(Counter::OPEN_FLAGS))
}

fn synchronous(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let flag = match flags(context, group) {
        flags if flags & open_flags::SYNC != 0 => "O_SYNC",
        flags if flags & open_flags::DATA_SYNC != 0 => "O_DSYNC",
        _ => return None,
    };
    let caller = context.caller(group);
    let advice = match caller.language {
        _ if caller.is("dd") => format!("Replace the oflag that sets {flag} by conv=fdatasync."),
        Language::Python => format!(
            "Open the file without os.{flag}, and call os.fdatasync once where the data must be safe."
        ),
        _ => format!("Open the file without {flag}, and call fdatasync once where the data must be safe."),
    };
    Some(waiting(context, group, Direction::Write, flag, 16.0 * LARGE_CALL_BYTES)?.advice(advice))
}

fn direct(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let is_direct = flags(context, group) & open_flags::DIRECT != 0;
    let symptom = Symptom::worse_direction(|direction| {
        waiting(context, group, direction, "O_DIRECT", LARGE_CALL_BYTES).filter(|_| is_direct)
    });
    Some(symptom?.advice("Open the file without O_DIRECT. If it must stay, move 4 MiB or more in each call."))
}

fn waiting(
    context: &RuleContext,
    group: &FileGroupStats,
    direction: Direction,
    flag: &str,
    large: f64,
) -> Option<Symptom> {
    let transfers = Transfers::of(group, direction);
    if transfers.mean_size() >= large || !context.are_enough(transfers.calls, LEAST_CALLS, transfers.nanos) {
        return None;
    }
    let calls = format!("{} of {}", counted(transfers.calls, call(direction)), bytes(transfers.mean_size()));
    let evidence = format!(
        "The file was opened with {flag}. {calls} took {} each.",
        duration(transfers.nanos / transfers.calls)
    );
    let nanos = transfers.nanos - transfers.bytes * context.usual_byte_nanos();
    let symptom = context.symptom(group, nanos, format!("{flag} makes each of {calls} wait for the storage"));
    Some(symptom.evidence(evidence).only(direction))
}
