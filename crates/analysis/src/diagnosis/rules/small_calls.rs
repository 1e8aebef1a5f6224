//! `small-writes` and `small-reads`: calls so small that making them costs more than moving their data.

use iotrace_counters::SIZE_EDGES;

use super::cost::{collective_calls, is_collective, overhead};
use super::prelude::*;

pub(super) const SMALL: Threshold = Threshold::new(
    "small-size",
    Bytes(10 << 10),
    "Calls up to this size are small, and up to 100 KiB where a call costs more than that. It acts as the next lower edge of the size histogram",
);
pub(super) const LEAST_CALLS: Threshold =
    Threshold::new("small-calls", Number(1000.0), "The fewest small calls");
const LEAST_PER_FILE: Threshold =
    Threshold::new("small-per-file", Number(16.0), "The fewest small calls per rank and file");

const AT_STAKE: &str =
    "The time in those calls, times the share that goes to making them rather than to the data.";
const THRESHOLDS: &[Threshold] = &[SMALL, LEAST_CALLS, LEAST_PER_FILE];

pub(super) const WRITES: Rule = Rule {
    code: "small-writes",
    doc: "Most writes are small, in any layer. Writes that a stream's buffer takes don't count, nor do \
          collective ones that are large together, nor files that are simply small.",
    at_stake: AT_STAKE,
    on_darshan: Some("A stream is judged by its flushes alone."),
    thresholds: THRESHOLDS,
    explains: &["straggler"],
    check: RuleCheck::Pooled {
        fits: |context, group| fits(context, group, Direction::Write),
        judge: |context, group| judge(context, group, Direction::Write),
    },
};

pub(super) const READS: Rule = Rule {
    code: "small-reads",
    doc: "Most reads are small, with the same exceptions as for `small-writes`.",
    at_stake: AT_STAKE,
    on_darshan: Some("Streams are not judged."),
    thresholds: THRESHOLDS,
    explains: &["straggler"],
    check: RuleCheck::Pooled {
        fits: |context, group| fits(context, group, Direction::Read),
        judge: |context, group| judge(context, group, Direction::Read),
    },
};

/// Half of stdio's usual buffer. A stream that goes to the kernel with less is not using it.
const UNBUFFERED_SIZE: f64 = 2048.0;
/// Where calls are dear, they are small up to this size.
const LARGEST_SMALL: f64 = 102_400.0;

fn small_calls(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> f64 {
    let (calls, moved) = (group.get(direction.calls()), group.get(direction.bytes()));
    if is_buffered(group.layer()) {
        let trips = group.kernel_calls(direction);
        return if moved < UNBUFFERED_SIZE.min(context.limit(SMALL)) * trips { trips } else { 0.0 };
    }
    let together = if collective_calls(group) >= calls / 2.0 { group.ranks_per_file() } else { 1.0 };
    if together > 1.0 && together * moved > context.limit(SMALL) * calls {
        return 0.0;
    }
    let largest = context.limit(SMALL).max(context.call_cost(group).min(LARGEST_SMALL));
    let bins = direction.sizes().iter().zip(SIZE_EDGES).filter(|&(_, edge)| edge as f64 <= largest);
    let small = group.sum(bins.map(|(bin, _)| bin));
    if small >= calls / 2.0 { small } else { 0.0 }
}

fn fits(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> bool {
    small_calls(context, group, direction) >= context.limit(LEAST_PER_FILE) * group.file_rank_pairs()
}

fn judge(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Symptom> {
    let small = small_calls(context, group, direction);
    if !context.are_enough(small, LEAST_CALLS, group.nanos(direction)) {
        return None;
    }
    let (calls, moved) = (group.get(direction.calls()), group.get(direction.bytes()));
    let (noun, mut nanos) = (call(direction), group.kernel_nanos(direction));
    // Of a stream's calls, only those that get past its buffer cost anything.
    let (costly, verdict) = if is_buffered(group.layer()) {
        nanos += direction.pick(0.0, group.get(Counter::F_SYNC_TIME));
        (small, "went to the kernel")
    } else {
        (calls, "were small")
    };
    let headline = if moved / costly <= context.limit(SMALL) {
        format!("{} of {} on average", counted(costly.max(small), noun), bytes(moved / costly))
    } else {
        counted(small, &format!("small {noun}"))
    };
    let evidence = format!(
        "{} of {} in {} {verdict}. All together moved {} in {}.",
        count(small),
        counted(calls, noun),
        group.layer().library(),
        bytes(moved),
        duration(nanos),
    );
    let symptom = context.symptom(group, nanos * overhead(small, context.call_cost(group), moved), headline);
    Some(symptom.evidence(evidence).advice(advice(context, group, direction)).only(direction))
}

fn advice(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> &'static str {
    let caller = context.caller(group);
    match group.layer() {
        Layer::STDIO => {
            "Let the stream's buffer work: seek less, and give it 1 MiB with setvbuf(file, buffer, _IOFBF, 1 << 20)."
        }
        layer if layer.has_members() => {
            "Transfer many rows or steps in one call, through a buffer of your own."
        }
        Layer::MPI_IO => "Move more in each call: describe many pieces with one datatype or file view.",
        _ if is_collective(context, group) => {
            "The file's MPI-IO is collective already. Move more in each call, and for HDF5 make the metadata \
             collective too (H5Pset_all_coll_metadata_ops, H5Pset_coll_metadata_write)."
        }
        _ if group.is_shared() => {
            "Use collective MPI-IO, which combines the ranks' pieces, or buffer 1 MiB or more on each rank."
        }
        _ if caller.is("dd") => "Give dd a larger block size: bs=1M.",
        _ if caller.language == Language::Shell => {
            "Let one program, such as awk, handle all the lines, in place of a shell loop."
        }
        _ if caller.language == Language::Python => {
            "Open the file with open(..., buffering=2**20), or move 1 MiB or more in each call."
        }
        _ if caller.language == Language::Fortran => {
            "Transfer whole arrays in one statement, on a unit with access='stream'."
        }
        _ => direction.pick(
            "Read 1 MiB or more at a time into a buffer, and take the pieces from there.",
            "Collect 1 MiB or more in a buffer before writing.",
        ),
    }
}
