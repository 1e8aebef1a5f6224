//! `independent-io`: ranks access a shared file through MPI-IO in many small independent calls.

use super::cost::{SEEK_COST, Traffic, collective_calls, is_collective};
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
    explains: with_scatter!["amplification", "metadata-heavy", "straggler"],
    check: Check::Each(judge),
};

fn judge(case: &Case, usage: &Usage) -> Option<Symptom> {
    if usage.layer() != Layer::MpiIo || !usage.is_shared() {
        return None;
    }
    let (all, collective) = (Traffic::of(usage), collective_calls(usage));
    let independent =
        Traffic { calls: all.calls - collective, bytes: all.bytes - usage.both(Direction::collective_bytes) };
    let beneath = Traffic::beneath(case, usage).filter(|beneath| beneath.calls > 0.0).unwrap_or(all);
    // A large call through a file view with holes reaches the file system in small pieces.
    let pieces = independent.calls.max(beneath.calls);
    if is_collective(case, usage)
        || pieces / usage.visits() < case.limit(LEAST_CALLS)
        || all.bytes / pieces >= case.limit(LARGE)
    {
        return None;
    }
    let has = |layer| case.survey.beside(usage, layer).is_some();
    let advice = match (has(Layer::H5d), has(Layer::PnetcdfVar)) {
        (true, _) => {
            "Pass the transfers a property list with H5Pset_dxpl_mpio(H5FD_MPIO_COLLECTIVE), on all ranks."
        }
        (_, true) => "Use PnetCDF's collective calls, such as ncmpi_put_vara_all, or ncmpi_wait_all.",
        _ => {
            "Use the collective calls, such as MPI_File_write_at_all, with a file view that describes all of \
             a rank's pieces at once."
        }
    };
    let ranks = counted(usage.ranks_per_file(), "rank");
    let headline = format!("{ranks} share the file with {}", counted(independent.calls, "independent call"));
    let evidence = format!(
        "MPI-IO got {independent} that were independent, and {} that were collective. \
         The file system got {beneath}.",
        count(collective),
    );
    let nanos = usage.data_nanos() * beneath.waste(all.bytes, case.limit(SEEK_COST));
    Some(case.symptom(usage, nanos, headline).evidence(evidence).advice(advice))
}
