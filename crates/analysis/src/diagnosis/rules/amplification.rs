//! `amplification`: a library turns the program's I/O into much more of it.

use super::cost::{CALL_COST, Traffic, is_collective};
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
    check: Check::Each(judge),
};

fn judge(case: &Case, usage: &Usage) -> Option<Symptom> {
    let is_linked = usage.layer() == Layer::MpiIo || case.measures(usage, Counter::INNER_READS);
    let asked = Traffic::of(usage);
    // An aggregator that is looked at alone does the I/O of ranks that are out of sight.
    let lacks_ranks =
        usage.both(Direction::collective_bytes) > 0.0 && usage.ranks() < 2.0 && case.ranks > 1.0;
    if !is_linked || asked.bytes == 0.0 || (lacks_ranks && case.job.selection().is_narrowed()) {
        return None;
    }
    let (beneath, library) = (Traffic::beneath(case, usage)?, library(usage.layer()));
    let more_bytes = beneath.bytes >= case.limit(BYTES_RATIO) * asked.bytes
        && beneath.bytes - asked.bytes >= case.limit(LEAST_BYTES);
    let more_calls = beneath.calls >= (case.limit(CALLS_RATIO) * asked.calls).max(case.limit(LEAST_CALLS))
        && beneath.mean_size() <= case.limit(SMALL);
    let headline = match (more_bytes, more_calls) {
        (true, _) => format!("{library} moved {} the data asked for", times(beneath.bytes / asked.bytes)),
        (_, true) => {
            format!("{library} turned {} into {}", counted(asked.calls, "call"), count(beneath.calls))
        }
        _ => return None,
    };
    let advice = match (usage.layer(), more_bytes) {
        _ if is_collective(case, usage) => {
            "The calls are collective already, but each leaves gaps in the range that it spans. Let the ranks \
             together cover whole ranges, for example by passing several variables or steps in one call."
        }
        (Layer::H5d, _) => {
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
    let nanos = usage.data_nanos() * beneath.waste(asked.bytes, case.limit(CALL_COST));
    Some(case.symptom(usage, nanos, headline).evidence(evidence).advice(advice))
}
