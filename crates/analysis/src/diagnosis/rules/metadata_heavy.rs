//! `metadata-heavy`: opens, stats and the like outweigh the data.

use super::cost::{LOCAL_CALL_NANOS, overhead};
use super::prelude::*;

const LEAST_CALLS: Threshold =
    Threshold::new("metadata-calls", Number(2000.0), "The fewest metadata calls, not counting seeks");
const LEAST_PER_RANK: Threshold =
    Threshold::new("metadata-per-rank", Number(100.0), "The fewest on each rank");
const MOST_BYTES: Threshold =
    Threshold::new("metadata-bytes", Bytes(32 << 10), "With this much data per metadata call, they are fine");

/// These handle whatever files they are given, and so only quicker storage helps them.
const FILE_TOOLS: &str = "chmod cp du find git grep ls make mv rm rsync tar unzip zip";

pub(super) const RULE: Rule = Rule {
    code: "metadata-heavy",
    doc: "Opens, closes, stats and the like are many, at least half as many as the reads and writes, and little \
          data moves for each: the files are tiny, or the same ones are opened or polled again and again.",
    at_stake: "The time in those calls, and in making the small reads and writes. For tools such as `tar` and `git`, less 20 µs a call.",
    on_darshan: Some("Only opens and stats are counted."),
    thresholds: &[LEAST_CALLS, LEAST_PER_RANK, MOST_BYTES],
    explains: &["rereads", "small-writes", "small-reads", "file-per-process", "straggler"],
    check: RuleCheck::Pooled { fits, judge },
};

fn calls(group: &FileGroupStats) -> f64 {
    group.metadata_calls() - group.get(Counter::SEEKS)
}

fn data_calls(group: &FileGroupStats) -> f64 {
    Direction::BOTH.into_iter().map(|direction| group.kernel_calls(direction)).sum()
}

fn fits(context: &RuleContext, group: &FileGroupStats) -> bool {
    // A file that is opened or looked at in one layer may move its data in the other.
    let bytes: f64 =
        context.file_groups.in_lowest_layers(group).map(|group| group.both(Direction::bytes)).sum();
    group.layer().is_lowest()
        && !group.is_software
        && calls(group) >= data_calls(group) / 2.0
        && bytes < context.limit(MOST_BYTES) * calls(group)
}

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (calls, files) = (calls(group), group.files as f64);
    let nanos = group.get(Counter::F_META_TIME);
    if !context.are_enough(calls, LEAST_CALLS, nanos) || calls < context.limit(LEAST_PER_RANK) * group.ranks()
    {
        return None;
    }
    let (opens, stats) = (group.get(Counter::OPENS), group.get(Counter::STATS));
    let often = 4.0 * group.file_rank_pairs().max(files);
    let caller = context.caller(group);
    let is_file_tool = FILE_TOOLS.split(' ').any(|tool| caller.is(tool));
    let advice = if is_file_tool {
        "Keep these files on node-local storage, and move them to and from shared storage as one archive."
    } else if opens >= often {
        "Open each file once and keep it open, rather than reopening it for each access."
    } else if stats >= often {
        "Remember what stat said, or poll less often."
    } else {
        "Keep the data in a few large files, such as HDF5, tar or SQLite, rather than in many small ones."
    };
    let moved = bytes(group.both(Direction::bytes));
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
    // In one large file, the reads and writes would be few too.
    let saved = nanos
        + group.data_nanos()
            * overhead(data_calls(group), context.call_cost(group), group.both(Direction::bytes));
    let needed = if is_file_tool { (calls + data_calls(group)) * LOCAL_CALL_NANOS } else { 0.0 };
    Some(context.symptom(group, saved - needed, headline).evidence(evidence).advice(advice))
}
