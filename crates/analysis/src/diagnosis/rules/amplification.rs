//! `amplification`: a library turns the program's I/O into much more of it.

use super::cost::{CALL_COST, CallsAndBytes, is_collective};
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
          each call into many small ones.",
    at_stake: "The time in the library's calls, less what the bytes asked for would take in large calls.",
    on_darshan: Some("Layers are not linked, so only MPI-IO is judged, against all POSIX calls on the file."),
    thresholds: &[BYTES_RATIO, LEAST_BYTES, CALLS_RATIO, SMALL, LEAST_CALLS, CALL_COST],
    explains: with_scatter!["metadata-heavy"],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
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
    let more_calls = beneath.calls
        >= (context.limit(CALLS_RATIO) * asked.calls).max(context.limit(LEAST_CALLS))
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
    let nanos = group.data_nanos() * beneath.waste(asked.bytes, context.limit(CALL_COST));
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice))
}
