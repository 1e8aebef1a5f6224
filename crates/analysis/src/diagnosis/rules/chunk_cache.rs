//! `chunk-cache`: a single chunk does not fit HDF5's cache.

use super::chunks::{Chunks, LARGEST_CACHE};
use super::prelude::*;
use super::small_calls::{LEAST_CALLS, SMALL};

pub(super) const RULE: Rule = Rule {
    code: "chunk-cache",
    doc: "A dataset's chunks are larger than its cache. So HDF5 moves each piece of a plain chunk by itself, and unpacks a \
          filtered one anew for each transfer.",
    at_stake: "The time in the dataset's transfers, less what whole chunks would take, each once.",
    on_darshan: Some("It never fires, since Darshan does not record the cache's size."),
    thresholds: &[SMALL, LEAST_CALLS],
    explains: with_scatter!["chunk-mismatch", "compression", "amplification"],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (chunks, cache) =
        (Chunks::of(context, group)?, group.measured(context.job, Counter::CHUNK_CACHE_BYTES)? as f64);
    let Chunks { asked, beneath, touched, .. } = chunks;
    let needed =
        if chunks.are_revisited() { chunks.bytes_of_one_transfer().max(chunks.bytes) } else { chunks.bytes };
    // HDF5 has no cache for a file that ranks write together.
    if chunks.bytes <= cache
        || needed > LARGEST_CACHE
        || context.file_groups.in_layer(group, Layer::MPI_IO).is_some()
    {
        return None;
    }
    let is_piecemeal = beneath.mean_size() <= context.limit(SMALL)
        && beneath.calls >= 4.0 * asked.calls.max(touched / chunks.bytes)
        && context.are_enough(beneath.calls, LEAST_CALLS, group.data_nanos());
    let (share, effect) = match group.get(Counter::FILTERS) > 0.0 {
        true if chunks.are_revisited() => {
            (1.0 - asked.bytes / touched, format!("are unpacked {}", times(touched / asked.bytes.max(1.0))))
        }
        // With a cache, whole chunks would be moved, which pays only if most of each is wanted.
        false if is_piecemeal && (chunks.are_revisited() || touched <= 2.0 * asked.bytes) => {
            (beneath.waste(asked.bytes, context.call_cost(group)), format!("move in {beneath}"))
        }
        _ => return None,
    };
    let headline = format!("chunks of {} don't fit the chunk cache, and {effect}", bytes(chunks.bytes));
    Some(
        context
            .symptom(group, group.data_nanos() * share, headline)
            .evidence(chunks.evidence())
            .advice(chunks.cache_advice(context, needed)),
    )
}
