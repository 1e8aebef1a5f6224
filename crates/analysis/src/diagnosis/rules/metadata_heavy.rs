//! `metadata-heavy`: opens, stats and the like outweigh the data.

use super::prelude::*;

const LEAST_CALLS: Threshold =
    Threshold::new("metadata-calls", Number(2000.0), "The fewest metadata calls, not counting seeks");
const LEAST_PER_RANK: Threshold =
    Threshold::new("metadata-per-rank", Number(100.0), "The fewest on each rank");
const MOST_BYTES: Threshold =
    Threshold::new("metadata-bytes", Bytes(32 << 10), "With this much data per metadata call, they are fine");

const LOADING_RANKS: Threshold = Threshold::new(
    "loading-ranks",
    Number(64.0),
    "On fewer ranks than this, a finding about loading code, such as Python's modules, is low",
);

pub(super) const RULE: Rule = Rule {
    code: "metadata-heavy",
    doc: "Opens, closes, stats and the like are many, at least half as many as the reads and writes, and little \
          data moves for each: the files are tiny, or the same ones are opened or polled again and again.",
    at_stake: "The time in those calls.",
    on_darshan: Some("Only opens and stats are counted."),
    thresholds: &[LEAST_CALLS, LEAST_PER_RANK, MOST_BYTES, LOADING_RANKS],
    explains: &["rereads", "small-writes", "small-reads", "file-per-process", "straggler"],
    check: RuleCheck::Pooled { fits, judge },
};

fn calls(group: &FileGroupStats) -> f64 {
    group.metadata_calls() - group.get(Counter::SEEKS)
}

fn fits(context: &RuleContext, group: &FileGroupStats) -> bool {
    let data_calls =
        group.both(if is_buffered(group.layer()) { Direction::kernel_calls } else { Direction::calls });
    // A file that is opened or looked at in one layer may move its data in the other.
    let bytes: f64 =
        context.file_groups.in_lowest_layers(group).map(|group| group.both(Direction::bytes)).sum();
    group.layer().is_lowest()
        && calls(group) >= data_calls / 2.0
        && bytes < context.limit(MOST_BYTES) * calls(group)
}

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (calls, files) = (calls(group), group.files as f64);
    if calls < context.limit(LEAST_CALLS).max(context.limit(LEAST_PER_RANK) * group.ranks()) {
        return None;
    }
    let (opens, stats) = (group.get(Counter::OPENS), group.get(Counter::STATS));
    let often = 4.0 * group.file_rank_pairs().max(files);
    let advice = if group.is_software {
        "This is the job loading its code. On many ranks, start it from a container image, an archive or \
         node-local storage."
    } else if opens >= often {
        "Open each file once and keep it open, rather than reopening it for each access."
    } else if stats >= often {
        "Remember what stat said, or poll less often."
    } else {
        "Keep the data in a few large files, such as HDF5, tar or SQLite, rather than in many small ones."
    };
    let (nanos, moved) = (group.get(Counter::F_META_TIME), bytes(group.both(Direction::bytes)));
    let evidence = format!(
        "{} on {}, among them {} and {}, took {}. Reads and writes moved {moved} in {}.",
        counted(calls, "metadata call"),
        counted(files, "file"),
        counted(opens, "open"),
        counted(stats, "stat"),
        duration(nanos),
        duration(group.data_nanos()),
    );
    let headline = format!("{} for {moved} of data", counted(calls, "metadata call"));
    let just_starts = group.is_software && group.ranks() < context.limit(LOADING_RANKS);
    Some(context.symptom(group, nanos, headline).evidence(evidence).advice(advice).low_if(just_starts))
}
