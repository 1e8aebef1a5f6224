//! `rereads` and `all-ranks-read-same`: the same bytes are read again, by one reader or by many.

use iotrace_counters::Kind;

use super::prelude::*;
use super::small_calls::LEAST_CALLS;

const PASSES: Threshold =
    Threshold::new("reread-passes", Number(3.0), "How many times over a reader reads the same data");
const COPIES: Threshold = Threshold::new(
    "same-readers",
    Number(4.0),
    "How many ranks read the same data; in a smaller job, all of them",
);
const LEAST_BYTES: Threshold = Threshold::new(
    "repeated-bytes",
    Bytes(2 << 20),
    "The least data that is read again, unless there are `small-calls` reads",
);
/// What any job can spare.
const CACHE_BYTES: f64 = (256 << 20) as f64;
const AT_STAKE: &str = "The time in reads, times the share of the bytes that had been read before.";

pub(super) const REREADS: Rule = Rule {
    code: "rereads",
    doc: "A rank, or the processes of a job without MPI, read a file several times over. Reading back what was \
          written in between does not count.",
    at_stake: AT_STAKE,
    on_darshan: None,
    thresholds: &[PASSES, LEAST_BYTES, LEAST_CALLS],
    explains: &["small-buffer", "small-reads", "misaligned"],
    check: RuleCheck::AcrossSteps(rereads),
};

pub(super) const ALL_RANKS: Rule = Rule {
    code: "all-ranks-read-same",
    doc: "Many ranks each read the same data from the file system. A collective read, in which MPI reads the \
          data once, does not count.",
    at_stake: AT_STAKE,
    on_darshan: None,
    thresholds: &[COPIES, LEAST_BYTES, LEAST_CALLS],
    explains: &["small-buffer", "small-reads", "misaligned"],
    check: RuleCheck::Each(all_ranks),
};

/// Whether the group's files are read over and over, and are small enough to be kept in memory.
pub(super) fn should_be_cached(context: &RuleContext, group: &FileGroupStats) -> bool {
    group.read_extent <= CACHE_BYTES && rereads(context, group).is_some()
}

fn rereads(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let read = group.get(Counter::BYTES_READ);
    let needed = group.read_extent_of_ranks.max(group.get(Counter::BYTES_WRITTEN));
    let nanos =
        repeated_nanos(context, group, read, needed).filter(|_| read >= context.limit(PASSES) * needed)?;
    let evidence = format!(
        "{} delivered {} from {} of data, after {}.",
        counted(group.get(Counter::READS), "read"),
        bytes(read),
        bytes(group.read_extent),
        counted(group.get(Counter::OPENS), "open"),
    );
    let symptom = context.symptom(group, nanos, format!("the same data is read {}", times(read / needed)));
    let advice = match context.caller(group).is("sqlite3") {
        true => format!(
            "Let SQLite cache the whole file: PRAGMA cache_size = -{}.",
            (group.read_extent / 512.0).ceil()
        ),
        false => {
            "Read the data once and keep it in memory. If it does not fit, do all work on one part before \
                  reading the next, or copy the file to node-local storage first."
                .to_owned()
        }
    };
    Some(symptom.evidence(evidence).advice(advice).only(Direction::Read))
}

fn all_ranks(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let read = group.get(Counter::BYTES_READ).min(group.read_extent_of_ranks);
    let needed = group.read_extent.max(group.get(Counter::BYTES_WRITTEN));
    let least = context.limit(COPIES).min(0.9 * context.ranks).max(1.5);
    let nanos = repeated_nanos(context, group, read, needed).filter(|_| read >= least * needed)?;
    let evidence = format!(
        "{} read {} from {} of data.",
        counted(group.ranks(), "rank"),
        bytes(group.get(Counter::BYTES_READ)),
        bytes(group.read_extent),
    );
    let headline =
        format!("{} each read the same {}", counted(read / needed, "rank"), bytes(group.read_extent));
    let advice = match context.caller(group).language {
        Language::Python => "Read the data on one rank, and send it to the others with comm.bcast.",
        _ => "Read the data on one rank, and send it to the others with MPI_Bcast.",
    };
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice).only(Direction::Read))
}

/// The time that went to the bytes of `read` beyond those `needed`, if they are worth a word.
fn repeated_nanos(context: &RuleContext, group: &FileGroupStats, read: f64, needed: f64) -> Option<f64> {
    // A pipe has no offsets, and condensed files share theirs.
    let has_offsets = group.get(Counter::MAX_BYTE_READ) > 0.0 && group.merged.kind == Kind::File;
    let is_much = read - needed >= context.limit(LEAST_BYTES)
        || context.are_enough(group.get(Counter::READS), LEAST_CALLS, group.nanos(Direction::Read));
    let share = (read - needed) / group.get(Counter::BYTES_READ);
    (has_offsets && is_much && read > needed).then(|| group.nanos(Direction::Read) * share)
}
