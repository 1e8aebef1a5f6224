//! `independent-io`: ranks access a shared file through MPI-IO in many small independent calls.

use super::cost::{CallsAndBytes, SEEK_COST, collective_calls, is_collective};
use super::prelude::*;

const LEAST_CALLS: Threshold =
    Threshold::new("independent-calls", Number(16.0), "The fewest independent calls per rank and file");
const LARGE: Threshold = Threshold::new(
    "independent-size",
    Bytes(512 << 10),
    "Independent calls that reach the file system in this size on average are fine",
);

pub(super) const RULE: Rule = Rule {
    code: "independent-io",
    doc: "Several ranks move most of a file's data in small independent MPI-IO calls, so that MPI can't \
          combine them. Large independent calls don't count, nor does HDF5's metadata beside collective data.",
    at_stake: "The time in the file's MPI-IO reads and writes, less what their bytes would take in large calls.",
    on_darshan: Some("Bytes are not recorded by kind of call, so at most one call in 100 may be collective."),
    thresholds: &[LEAST_CALLS, LARGE, SEEK_COST],
    explains: with_scatter!["amplification", "metadata-heavy", "late-rank", "straggler"],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    if group.layer() != Layer::MPI_IO || !group.is_shared() {
        return None;
    }
    let (all, collective) = (CallsAndBytes::of(group), collective_calls(group));
    let independent = CallsAndBytes {
        calls: all.calls - collective,
        bytes: all.bytes - group.both(Direction::collective_bytes),
    };
    let beneath = CallsAndBytes::beneath(context, group).filter(|beneath| beneath.calls > 0.0).unwrap_or(all);
    // A large call through a file view with holes reaches the file system in small pieces.
    let pieces = independent.calls.max(beneath.calls);
    if is_collective(context, group)
        || pieces / group.file_rank_pairs() < context.limit(LEAST_CALLS)
        || all.bytes / pieces >= context.limit(LARGE)
    {
        return None;
    }
    let has = |layer| context.file_groups.in_layer(group, layer).is_some();
    let is_python = context.caller(group).language == Language::Python;
    let advice = match (has(Layer::H5D), has(Layer::PNETCDF_VAR)) {
        _ if has(Layer::NETCDF_VAR) && is_python => "Call variable.set_collective(True) on all ranks.",
        (true, _) if is_python => "Make the transfers inside `with dataset.collective:`, on all ranks.",
        _ if has(Layer::NETCDF_VAR) => "Call nc_var_par_access(ncid, varid, NC_COLLECTIVE) on all ranks.",
        (true, _) => {
            "Pass the transfers a property list with H5Pset_dxpl_mpio(H5FD_MPIO_COLLECTIVE), on all ranks."
        }
        (_, true) => "Use PnetCDF's collective calls, such as ncmpi_put_vara_all, or ncmpi_wait_all.",
        _ => {
            "Use the collective calls, such as MPI_File_write_at_all, with a file view that describes all of \
             a rank's pieces at once."
        }
    };
    let ranks = counted(group.ranks_per_file(), "rank");
    let headline = format!("{ranks} share the file with {}", counted(independent.calls, "independent call"));
    let evidence = format!(
        "MPI-IO got {independent} that were independent, and {} that were collective. \
         The file system got {beneath}.",
        count(collective),
    );
    let nanos = group.data_nanos() * beneath.waste(all.bytes, context.limit(SEEK_COST));
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice))
}
