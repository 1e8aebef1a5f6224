//! `file-per-process`: every rank writes files of its own, which stops scaling at the metadata server.

use super::prelude::*;

const LEAST_RANKS: Threshold = Threshold::new("own-files-ranks", Number(4.0), "The fewest ranks");
const MANY_RANKS: Threshold = Threshold::new(
    "own-files-many-ranks",
    Number(256.0),
    "With fewer ranks than this, only their share of the time counts",
);

pub(super) const RULE: Rule = Rule {
    code: "file-per-process",
    doc: "Nearly every rank writes its own files of one series. That is quick on few ranks and floods the \
          metadata server on many. One file per host does not count.",
    at_stake: "The time in metadata calls on those files.",
    on_darshan: None,
    thresholds: &[LEAST_RANKS, MANY_RANKS],
    explains: &[],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (ranks, files, written) = (group.ranks(), group.files as f64, group.get(Counter::BYTES_WRITTEN));
    let all_have_their_own = ranks >= context.limit(LEAST_RANKS).max(0.9 * context.ranks)
        && files >= ranks
        && group.ranks_per_file() < 1.1;
    if !group.layer().is_lowest() || !all_have_their_own || written == 0.0 {
        return None;
    }
    let nanos = group.get(Counter::F_META_TIME);
    let evidence = format!(
        "{} wrote {} of {} on average. Metadata calls on them took {}.",
        counted(ranks, "rank"),
        counted(files, "file"),
        bytes(written / files),
        duration(nanos),
    );
    let advice =
        "Before scaling up, write one shared file collectively (MPI-IO, HDF5), or one file per host.";
    let (saved, headline) = (
        nanos * (ranks / context.limit(MANY_RANKS)).min(1.0),
        format!("each of {} writes its own files", counted(ranks, "rank")),
    );
    Some(context.symptom(group, saved, headline).evidence(evidence).advice(advice))
}
