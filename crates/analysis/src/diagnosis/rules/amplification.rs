//! `amplification`: a library turns the program's I/O into much more of it.

use super::cost::{CallsAndBytes, is_collective};
use super::prelude::*;
use super::small_calls::{LEAST_CALLS, SMALL};

const BYTES_RATIO: Threshold = Threshold::new(
    "amplified-ratio",
    Number(3.0),
    "The file system moves this many times the bytes asked for",
);
const LEAST_BYTES: Threshold = Threshold::new("amplified-bytes", Bytes(4 << 20), "The least surplus data");
const CALLS_RATIO: Threshold =
    Threshold::new("amplified-calls", Number(10.0), "Or it gets this many small calls for each one made");

pub(super) const RULE: Rule = Rule {
    code: "amplification",
    doc: "HDF5, PnetCDF or MPI-IO moves far more bytes than it was asked to, as data sieving does, or splits \
          each call into many small ones. Or a stream refills its buffer after each seek.",
    at_stake: "The time in the library's calls, less what the bytes asked for would take in large calls.",
    on_darshan: Some("Layers are not linked, so only MPI-IO is judged, against all POSIX calls on the file."),
    thresholds: &[BYTES_RATIO, LEAST_BYTES, CALLS_RATIO, SMALL, LEAST_CALLS],
    explains: with_scatter!["metadata-heavy", "late-rank"],
    check: RuleCheck::Each(|context, group| {
        library(context, group).or_else(|| emptied_buffer(context, group))
    }),
};

/// Each read overlaps the one before. In a random order only half of them would go back.
fn emptied_buffer(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (reads, read) = (group.get(Counter::READS), group.get(Counter::BYTES_READ));
    let needed = group.read_extent_of_ranks.max(1.0);
    let overlaps = group.get(Counter::SEQ_READS) <= 0.1 * reads
        && group.get(Counter::SEEKS) >= 0.9 * reads
        && needed >= 16.0 * read / reads
        && read >= context.limit(BYTES_RATIO) * needed;
    let is_plain = context.file_groups.is_plain(group);
    let is_enough = context.are_enough(reads, LEAST_CALLS, group.nanos(Direction::Read));
    if group.layer() != Layer::POSIX || !is_plain || !overlaps || !is_enough {
        return None;
    }
    let evidence = format!(
        "{} each came after a seek, and overlapped the one before. They fetched {} from {} of data.",
        counted(reads, "read"),
        bytes(read),
        bytes(needed)
    );
    let advice = match context.caller(group).language {
        Language::Cxx => {
            "Call seekg only where the position changes, since each call empties the stream's buffer."
        }
        _ => "Seek only where the position changes, since each seek empties the stream's buffer.",
    };
    let nanos = group.totals().nanos() as f64 * (1.0 - needed / read);
    let symptom =
        context.symptom(group, nanos, format!("seeks make a stream fetch {} its data", times(read / needed)));
    Some(symptom.evidence(evidence).advice(advice).only(Direction::Read))
}

fn library(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let is_linked = group.layer() == Layer::MPI_IO || context.measures(group, Counter::INNER_READS);
    let asked = CallsAndBytes::of(group);
    // An aggregator that is looked at alone does the I/O of ranks that are out of sight.
    let lacks_ranks =
        group.both(Direction::collective_bytes) > 0.0 && group.ranks() < 2.0 && context.ranks > 1.0;
    if !is_linked || asked.bytes == 0.0 || (lacks_ranks && context.job.selection().is_narrowed()) {
        return None;
    }
    let (beneath, library) = (CallsAndBytes::beneath(context, group)?, group.layer().library());
    let more_bytes = beneath.bytes >= context.limit(BYTES_RATIO) * asked.bytes
        && beneath.bytes - asked.bytes >= context.limit(LEAST_BYTES);
    let more_calls = beneath.calls >= context.limit(CALLS_RATIO) * asked.calls
        && context.are_enough(beneath.calls, LEAST_CALLS, group.data_nanos())
        && beneath.mean_size() <= context.limit(SMALL);
    let headline = match (more_bytes, more_calls) {
        (true, _) => format!("{library} moved {} the data asked for", times(beneath.bytes / asked.bytes)),
        (_, true) => {
            format!("{library} turned {} into {}", counted(asked.calls, "call"), count(beneath.calls))
        }
        _ => return None,
    };
    let advice = match (group.layer(), more_bytes) {
        _ if is_collective(context, group) => {
            "The calls are collective already, but each leaves gaps in the range that it spans. Let the ranks \
             together cover whole ranges, for example by passing several variables or steps in one call."
        }
        (Layer::H5D, _) => {
            "Select runs that are contiguous in the file: the last dimension varies fastest. If the program \
             needs the other direction, chunk the dataset that way (H5Pset_chunk)."
        }
        (Layer::NETCDF_VAR, _) if context.file_groups.in_layer(group, Layer::MPI_IO).is_none() => {
            "Select runs that are contiguous in the file: the last dimension varies fastest. If the program needs the \
             other direction, reorder the dimensions once with ncpdq -a."
        }
        (_, true) => {
            "MPI reads and rewrites the gaps between the pieces. Use collective calls in which the ranks \
             together cover whole ranges, or set the hints romio_ds_read and romio_ds_write to disable."
        }
        (_, false) => {
            "Use collective calls in which the ranks together cover whole ranges, or lay the file out so \
             that each rank's part is contiguous."
        }
    };
    let evidence = format!(
        "{library} was asked for {} in {}. The file system moved {} in {beneath}.",
        bytes(asked.bytes),
        counted(asked.calls, "call"),
        bytes(beneath.bytes),
    );
    let nanos = group.data_nanos() * beneath.waste(asked.bytes, context.call_cost(group));
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice))
}
