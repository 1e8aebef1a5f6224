//! `collective-dropped`: HDF5 was asked for collective I/O and did it independently.

use super::cost::{CallsAndBytes, SEEK_COST, collective_calls};
use super::prelude::*;

const LEAST_BYTES: Threshold =
    Threshold::new("dropped-bytes", Bytes(1 << 20), "The least data in such transfers");
const LEAST_CALLS: Threshold =
    Threshold::new("dropped-calls", Number(1000.0), "Or the fewest calls to the file system");

pub(super) const RULE: Rule = Rule {
    code: "collective-dropped",
    doc: "A transfer asked HDF5 for collective I/O, and HDF5 silently did it independently. The finding gives \
          HDF5's own reason, most often a datatype conversion.",
    at_stake: "The time in those transfers, less what their bytes would take in large calls.",
    on_darshan: Some(
        "It is inferred from a dataset that asked for collective I/O in a file that saw no collective MPI-IO \
         call. The reason is not known.",
    ),
    thresholds: &[LEAST_BYTES, LEAST_CALLS, SEEK_COST],
    explains: with_scatter![
        "chunk-mismatch",
        "independent-io",
        "amplification",
        "metadata-heavy",
        "late-rank",
        "straggler",
        "slow-outliers"
    ],
    check: RuleCheck::Each(judge),
};

/// A bit of `H5D_mpio_no_collective_cause_t`, its meaning, and the fix.
const CAUSES: &[(i64, &str, &str)] = &[
    (
        0x02,
        "of a datatype conversion",
        "Make the memory type of the transfer equal to the dataset's type, byte order included: create the \
         dataset with the type that you hold in memory, or convert the buffer yourself.",
    ),
    (
        0x04,
        "of a data transform",
        "Apply the expression to the buffer yourself, and drop H5Pset_data_transform.",
    ),
    (0x08, "HDF5_MPI_OPT_TYPES turns MPI datatypes off", "Unset HDF5_MPI_OPT_TYPES."),
    (
        0x10,
        "a dataspace is neither simple nor scalar",
        "On ranks with nothing to transfer, use a simple dataspace with H5Sselect_none, not H5S_NULL.",
    ),
    (
        0x20,
        "the dataset is neither contiguous nor chunked",
        "Give the dataset a contiguous or chunked layout, not a compact, external or virtual one.",
    ),
    (
        0x40,
        "this HDF5 can't write filtered datasets in parallel",
        "Drop the dataset's filters, or use an HDF5 built with parallel filters.",
    ),
    (0x80, "its check for collective I/O failed", "Print HDF5's error stack after the transfer."),
    (
        0x100,
        "it could not use selection I/O",
        "Ask H5Pget_no_selection_io_cause why. For a conversion, enlarge the buffer with H5Pset_buffer.",
    ),
    (
        0x01,
        "a rank asked for independent I/O",
        "Call H5Pset_dxpl_mpio with H5FD_MPIO_COLLECTIVE on every rank.",
    ),
];
const BY_CHUNK_FIX: &str = "Too few ranks share each chunk. Make HDF5 handle all chunks in one collective call, \
                            with H5Pset_dxpl_mpio_chunk_opt(H5FD_MPIO_CHUNK_ONE_IO).";
const UNKNOWN_FIX: &str = "Call H5Pget_mpio_no_collective_cause after the transfer to learn why. Most often \
                           the memory type differs from the dataset's type.";

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    if group.layer() != Layer::H5D {
        return None;
    }
    let all = CallsAndBytes::of(group);
    let (dropped, nanos) = dropped(context, group)?;
    let bits = group.merged.get(Counter::COLL_DROPPED_CAUSES);
    let (reasons, fixes): (Vec<_>, Vec<_>) =
        CAUSES.iter().filter(|cause| bits & cause.0 != 0).map(|&(_, reason, fix)| (reason, fix)).unzip();
    let (headline, advice) = match reasons.join(" and because ") {
        _ if bits == 0 && context.measures(group, Counter::COLL_DROPPED_CAUSES) => {
            ("HDF5 dropped collective I/O chunk by chunk".to_owned(), BY_CHUNK_FIX.to_owned())
        }
        reasons if reasons.is_empty() => ("HDF5 dropped collective I/O".to_owned(), UNKNOWN_FIX.to_owned()),
        reasons => (format!("HDF5 dropped collective I/O because {reasons}"), fixes.join(" ")),
    };
    let beneath = CallsAndBytes::beneath(context, group).unwrap_or(all);
    let evidence = format!(
        "{} of {} ({}) asked for collective I/O and ran independently. The file system got {beneath}.",
        count(dropped.calls),
        counted(all.calls, "transfer"),
        bytes(dropped.bytes),
    );
    let symptom =
        context.symptom(group, nanos * beneath.waste(all.bytes, context.limit(SEEK_COST)), headline);
    let matters =
        dropped.bytes >= context.limit(LEAST_BYTES) || context.are_enough(beneath.calls, LEAST_CALLS, nanos);
    matters.then(|| symptom.evidence(evidence).advice(advice))
}

/// The transfers that lost their collective I/O, and the time in them.
fn dropped(context: &RuleContext, group: &FileGroupStats) -> Option<(CallsAndBytes, f64)> {
    if context.measures(group, Counter::COLL_DROPPED) {
        let (calls, bytes) = (group.get(Counter::COLL_DROPPED), group.get(Counter::COLL_DROPPED_BYTES));
        return (calls > 0.0)
            .then(|| (CallsAndBytes { calls, bytes }, group.get(Counter::F_COLL_DROPPED_TIME)));
    }
    let mpi = context.file_groups.in_layer(group, Layer::MPI_IO)?;
    let asked = group.get(Counter::USE_MPIIO_COLLECTIVE) > 0.0 && group.both(Direction::bytes) > 0.0;
    (asked && collective_calls(mpi) == 0.0).then(|| (CallsAndBytes::of(group), group.data_nanos()))
}
