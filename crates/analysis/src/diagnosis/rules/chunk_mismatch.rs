//! `chunk-mismatch`: a dataset's chunks don't fit the way it is accessed.

use super::cost::{CALL_COST, CallsAndBytes};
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

pub(super) const RULE: Rule = Rule {
    code: "chunk-mismatch",
    doc: "Transfers cut across a dataset's chunks and use little of each, or each covers many tiny chunks. It \
          does not fire if the chunk cache absorbs the mismatch.",
    at_stake: "The time in the dataset's transfers, times the share of the chunks that was not wanted. For \
               tiny chunks, the share that goes to handling each.",
    on_darshan: Some("The chunks touched are worked out from the four most frequent selections."),
    thresholds: &[RATIO, LEAST_BYTES, TINY, LEAST_TINY, CALL_COST],
    explains: with_scatter!["independent-io", "amplification"],
    check: RuleCheck::Each(judge),
};

const DIMENSIONS: usize = 5;

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let extents = Counter::CHUNK_SIZE.iter().rev().map(|extent| group.get(extent));
    let chunk: Vec<f64> = extents.filter(|&extent| extent > 0.0).collect();
    if chunk.is_empty() {
        return None;
    }
    let chunk_bytes = chunk.iter().product::<f64>() * group.get(Counter::DATATYPE_SIZE).max(1.0);
    let touched = if context.measures(group, Counter::CHUNK_BYTES_TOUCHED) {
        group.get(Counter::CHUNK_BYTES_TOUCHED)
    } else {
        chunk_bytes * selections(group).map(|(extents, count)| count * spanned(&extents, &chunk)).sum::<f64>()
    };
    let (asked, beneath) = (CallsAndBytes::of(group), CallsAndBytes::beneath(context, group)?);
    let (ratio, chunks) = (context.limit(RATIO), touched / chunk_bytes);
    let selection = selections(group).next().map(|(extents, _)| format!(", mostly as {}", shape(&extents)));
    let evidence = format!(
        "Chunks are {} ({}). {} selected {}{}, and touched {} of chunks. The file system got {beneath}.",
        shape(&chunk),
        bytes(chunk_bytes),
        counted(asked.calls, "transfer"),
        bytes(asked.bytes),
        selection.unwrap_or_default(),
        bytes(touched),
    );

    let cuts_across = touched >= ratio * asked.bytes && touched - asked.bytes >= context.limit(LEAST_BYTES);
    // If the chunk cache does its job, each chunk moves once.
    let moves_chunks_again = beneath.calls >= ratio * asked.bytes / chunk_bytes;
    // A filtered chunk may be small in the file, but each call unpacks or packs all of it.
    let calls_cost = group.get(Counter::FILTERS) > 0.0 || beneath.calls >= ratio * asked.calls;
    let gets_through = (moves_chunks_again && calls_cost) || beneath.bytes >= 2.0 * asked.bytes;
    let is_tiny =
        chunk_bytes < context.limit(TINY) && chunks >= context.limit(LEAST_TINY).max(ratio * asked.calls);
    let (share, headline, advice) = if cuts_across && gets_through {
        (
            1.0 - asked.bytes / touched,
            format!("transfers touch {} the data that they select", times(touched / asked.bytes.max(1.0))),
            "Shape the chunks like the selections (H5Pset_chunk), or access whole chunks. Failing that, make \
             the chunk cache hold all chunks that one selection crosses (H5Pset_chunk_cache).",
        )
    } else if is_tiny {
        (
            CallsAndBytes { calls: chunks, ..asked }.waste(asked.bytes, context.limit(CALL_COST)),
            format!(
                "each transfer covers {} of {}",
                counted(chunks / asked.calls.max(1.0), "chunk"),
                bytes(chunk_bytes)
            ),
            "Use larger chunks (H5Pset_chunk): about 1 MiB, or the size of one transfer.",
        )
    } else {
        return None;
    };
    Some(context.symptom(group, group.data_nanos() * share, headline).evidence(evidence).advice(advice))
}

/// The extents of the most frequent regular selections, slowest dimension first, and their counts.
fn selections(group: &FileGroupStats) -> impl Iterator<Item = (Vec<f64>, f64)> {
    let selections = group.merged.accesses().map(|access| {
        let lengths = access.shape[..DIMENSIONS].iter().rev().filter(|&&length| length > 0);
        (lengths.map(|&length| length as f64).collect::<Vec<_>>(), access.count as f64)
    });
    selections.filter(|(extents, _)| !extents.is_empty())
}

/// The fewest chunks that a selection can touch.
fn spanned(selection: &[f64], chunk: &[f64]) -> f64 {
    selection.iter().zip(chunk).map(|(length, extent)| (length / extent).ceil()).product()
}

fn shape(extents: &[f64]) -> String {
    extents.iter().map(f64::to_string).collect::<Vec<_>>().join("×")
}
