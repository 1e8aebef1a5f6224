//! `random-access`: small accesses jump about in a file, which defeats read-ahead and write-behind.

use super::cost::overhead;
use super::prelude::*;
use super::repeated_reads::should_be_cached;

const LEAST_JUMPS: Threshold = Threshold::new("random-jumps", Number(200.0), "The fewest jumps backwards");
const JUMP_SHARE: Threshold = Threshold::new(
    "random-share",
    Share(0.25),
    "The share of the calls that jump backwards; in a random order, half do",
);
const LARGE: Threshold =
    Threshold::new("random-size", Bytes(1 << 20), "Calls of this size on average are fine in any order");

pub(super) const RULE: Rule = Rule {
    code: "random-access",
    doc: "Many reads or writes start before the end of the previous one. Forward strides don't count, nor does \
          a file that is only a few calls long, nor one of up to 256 MiB that `rereads` names.",
    at_stake: "The time in those reads or writes, times the share that goes to making them rather than to the data.",
    on_darshan: Some("Streams are not judged."),
    thresholds: &[LEAST_JUMPS, JUMP_SHARE, LARGE],
    explains: &["rereads", "small-writes", "small-reads", "misaligned"],
    check: RuleCheck::Each(judge),
};

/// A file of fewer calls' worth than this has no order to speak of.
const LEAST_PIECES: f64 = 16.0;

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    Symptom::worse_direction(|direction| {
        let (calls, moved) = (group.get(direction.calls()), group.get(direction.bytes()));
        let (size, span) = (moved / calls.max(1.0), group.get(direction.max_byte()) + 1.0);
        // The first call after an open has nothing to follow.
        let jumps = calls
            - group.get(direction.sequential())
            - group.get(Counter::OPENS).max(group.file_rank_pairs());
        let is_random = jumps >= context.limit(JUMP_SHARE) * calls
            && context.are_enough(jumps, LEAST_JUMPS, group.nanos(direction))
            && (1.0..context.limit(LARGE)).contains(&size)
            && span >= LEAST_PIECES * size;
        if !is_random
            || direction == Direction::Read && should_be_cached(context, group)
            || !context.measures(group, direction.sequential())
        {
            return None;
        }
        let calls_in_words = counted(calls, call(direction));
        let evidence = format!(
            "Of {calls_in_words} over a span of {}, {} jumped backwards and {} followed on the previous one.",
            bytes(span),
            percent(jumps / calls),
            percent(group.get(direction.consecutive()) / calls),
        );
        let advice = direction.pick(
            "Sort the reads by offset and merge neighbours, or read the whole range once and pick from memory.",
            "Collect the pieces in memory and write them in the order of their offsets.",
        );
        let share = overhead(calls, context.call_cost(group), moved);
        let headline = format!("{calls_in_words} of {} jump about in the file", bytes(size));
        Some(
            context
                .symptom(group, group.nanos(direction) * share, headline)
                .evidence(evidence)
                .advice(advice),
        )
    })
}
