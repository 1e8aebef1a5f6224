//! `chunk-mismatch`: a dataset's chunks don't fit the way it is accessed.

use super::chunks::{Chunks, LARGEST_CACHE};
use super::cost::CallsAndBytes;
use super::prelude::*;

const RATIO: Threshold = Threshold::new(
    "chunk-ratio",
    Number(4.0),
    "Transfers touch this many times the data that they select, or make this many times their calls",
);
const LEAST_BYTES: Threshold =
    Threshold::new("chunk-bytes", Bytes(4 << 20), "The least data touched and not selected");
const TINY: Threshold = Threshold::new("tiny-chunk", Bytes(4 << 10), "Chunks below this size are tiny");
const LEAST_TINY: Threshold = Threshold::new("tiny-chunks", Number(1000.0), "The fewest tiny chunks touched");

/// Handling a chunk costs HDF5 as much as moving this many bytes.
const CHUNK_COST: f64 = (16 << 10) as f64;

pub(super) const RULE: Rule = Rule {
    code: "chunk-mismatch",
    doc: "Transfers cut across a dataset's chunks and use little of each, or each covers many tiny chunks. It \
          does not fire if the chunk cache absorbs the mismatch.",
    at_stake: "The time in the dataset's transfers, times the share of the chunks that was not wanted. For \
               tiny chunks, the share that goes to handling each.",
    on_darshan: Some("The chunks touched are worked out from the four most frequent selections."),
    thresholds: &[RATIO, LEAST_BYTES, TINY, LEAST_TINY],
    explains: with_scatter!["compression", "independent-io", "amplification"],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let geometry = Chunks::of(context, group)?;
    let Chunks { asked, beneath, touched, bytes: chunk_bytes, .. } = geometry;
    let (ratio, chunks) = (context.limit(RATIO), touched / chunk_bytes);
    let cuts_across = touched >= ratio * asked.bytes && touched - asked.bytes >= context.limit(LEAST_BYTES);
    // If the chunk cache does its job, each chunk moves once.
    let moves_chunks_again = beneath.calls >= ratio * asked.bytes / chunk_bytes;
    // A filtered chunk may be small in the file, but each call unpacks or packs all of it.
    let calls_cost = group.get(Counter::FILTERS) > 0.0 || beneath.calls >= ratio * asked.calls;
    let gets_through = (moves_chunks_again && calls_cost) || beneath.bytes >= 2.0 * asked.bytes;
    let is_tiny =
        chunk_bytes < context.limit(TINY) && chunks >= context.limit(LEAST_TINY).max(ratio * asked.calls);
    let (share, headline, advice) = if cuts_across && gets_through {
        let needed = geometry.bytes_of_one_transfer();
        let cache_helps = geometry.are_revisited()
            && (group.get(Counter::CHUNK_CACHE_BYTES)..=LARGEST_CACHE).contains(&(1.01 * needed))
            && !group.is_shared();
        (
            1.0 - asked.bytes / touched,
            format!("transfers touch {} the data that they select", times(touched / asked.bytes.max(1.0))),
            if cache_helps {
                geometry.cache_advice(context, 1.01 * needed)
            } else {
                geometry.shape_advice(context)
            },
        )
    } else if is_tiny {
        let each = counted(chunks / asked.calls.max(1.0), "chunk");
        (
            CallsAndBytes { calls: chunks, ..asked }
                .waste(asked.bytes, context.call_cost(group).max(CHUNK_COST)),
            format!("each transfer covers {each} of {}", bytes(chunk_bytes)),
            geometry.shape_advice(context),
        )
    } else {
        return None;
    };
    Some(
        context
            .symptom(group, group.data_nanos() * share, headline)
            .evidence(geometry.evidence())
            .advice(advice),
    )
}
