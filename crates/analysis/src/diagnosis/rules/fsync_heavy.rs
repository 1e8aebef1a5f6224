//! `fsync-heavy`: data is forced to storage far more often than a checkpoint needs.

use super::cost::{SEEK_COST, overhead};
use super::prelude::*;

const LEAST_SYNCS: Threshold = Threshold::new("sync-count", Number(32.0), "The fewest syncs on each rank");
const MOST_BYTES: Threshold =
    Threshold::new("sync-bytes", Bytes(4 << 20), "With this much data per sync, they are fine");
const MOST_FILE_BYTES: Threshold = Threshold::new(
    "sync-file-bytes",
    Bytes(256 << 10),
    "The same, where each file is synced only about once",
);

pub(super) const RULE: Rule = Rule {
    code: "fsync-heavy",
    doc: "The program syncs often, with little data between syncs. This covers `fsync` and its relatives, \
          `MPI_File_sync`, `ncmpi_sync` and `H5Fflush`.",
    at_stake: "The time in the syncs.",
    on_darshan: Some("Syncs are timed together with writes, so their part is estimated with `seek-cost`."),
    thresholds: &[LEAST_SYNCS, MOST_BYTES, MOST_FILE_BYTES, SEEK_COST],
    explains: &[
        "header-rewrites",
        "reopening",
        "polling",
        "metadata-heavy",
        "flush-heavy",
        "random-access",
        "small-writes",
        "straggler",
        "slow-outliers",
    ],
    check: RuleCheck::Pooled { fits, judge },
};

fn syncs(group: &FileGroupStats) -> f64 {
    match group.layer() {
        Layer::H5F => group.get(Counter::FLUSHES),
        _ => group.sum([Counter::FSYNCS, Counter::FDSYNCS, Counter::SYNCS]),
    }
}

/// What was written to the files, through whichever layer.
fn written(context: &RuleContext, group: &FileGroupStats) -> f64 {
    let lowest = context.file_groups.in_lowest_layers(group);
    lowest.map(|group| group.get(Counter::BYTES_WRITTEN)).sum::<f64>().max(group.get(Counter::BYTES_WRITTEN))
}

fn fits(context: &RuleContext, group: &FileGroupStats) -> bool {
    let about_once = syncs(group) < 2.0 * group.get(Counter::OPENS);
    written(context, group)
        < syncs(group) * context.limit(if about_once { MOST_FILE_BYTES } else { MOST_BYTES })
}

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (syncs, written) = (syncs(group), written(context, group));
    if !context.are_enough(
        syncs / group.ranks(),
        LEAST_SYNCS,
        group.get(Counter::F_SYNC_TIME) / group.ranks(),
    ) {
        return None;
    }
    let (nanos, about) = match context.measures(group, Counter::F_SYNC_TIME) {
        true => (group.get(Counter::F_SYNC_TIME), ""),
        false => {
            (group.nanos(Direction::Write) * overhead(syncs, context.limit(SEEK_COST), written), "about ")
        }
    };
    let headline = format!("{}, one for every {} written", counted(syncs, "sync"), bytes(written / syncs));
    let evidence = format!(
        "{} in {} took {about}{}, for {} written.",
        counted(syncs, "sync"),
        group.layer().library(),
        duration(nanos),
        bytes(written),
    );
    let (caller, name) = (context.caller(group), &group.merged.name);
    let has_journal = || {
        context
            .file_groups
            .groups
            .iter()
            .any(|other| other.merged.name.strip_prefix(&name[..]) == Some(b"-journal"))
    };
    let advice = if name.ends_with(b"-journal") || name.ends_with(b"-wal") || has_journal() {
        "SQLite syncs at each commit. Put many statements in one transaction: BEGIN; ...; COMMIT.".to_owned()
    } else {
        let call = match (group.layer(), caller.language) {
            (Layer::H5F, Language::Python) => "flush()",
            (Layer::H5F, _) => "H5Fflush",
            (Layer::NETCDF_FILE, Language::Python) => "sync()",
            (Layer::NETCDF_FILE, Language::Fortran) => "nf90_sync",
            (Layer::NETCDF_FILE, _) => "nc_sync",
            (Layer::PNETCDF_FILE, _) => "ncmpi_sync",
            (Layer::MPI_IO, _) => "MPI_File_sync",
            (_, Language::Python) => "os.fsync",
            _ => "fsync",
        };
        format!(
            "Call {call} only where a crash must not lose the data, such as once at the end of a checkpoint."
        )
    };
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice).only(Direction::Write))
}
