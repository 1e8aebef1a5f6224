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
    check: Check::Pooled { fits, judge },
};

fn calls(usage: &Usage) -> f64 {
    usage.metadata_calls() - usage.get(Counter::SEEKS)
}

fn fits(case: &Case, usage: &Usage) -> bool {
    let data_calls =
        usage.both(if usage.layer() == Layer::Stdio { Direction::kernel_calls } else { Direction::calls });
    // A file that is opened or looked at in one layer may move its data in the other.
    let bytes: f64 = case.survey.lowest_beside(usage).map(|usage| usage.both(Direction::bytes)).sum();
    usage.layer().is_lowest()
        && calls(usage) >= data_calls / 2.0
        && bytes < case.limit(MOST_BYTES) * calls(usage)
}

fn judge(case: &Case, usage: &Usage) -> Option<Symptom> {
    let (calls, files) = (calls(usage), usage.files as f64);
    if calls < case.limit(LEAST_CALLS).max(case.limit(LEAST_PER_RANK) * usage.ranks()) {
        return None;
    }
    let (opens, stats) = (usage.get(Counter::OPENS), usage.get(Counter::STATS));
    let often = 4.0 * usage.visits().max(files);
    let advice = if usage.is_software {
        "This is the job loading its code. On many ranks, start it from a container image, an archive or \
         node-local storage."
    } else if opens >= often {
        "Open each file once and keep it open, rather than reopening it for each access."
    } else if stats >= often {
        "Remember what stat said, or poll less often."
    } else {
        "Keep the data in a few large files, such as HDF5, tar or SQLite, rather than in many small ones."
    };
    let (nanos, moved) = (usage.get(Counter::F_META_TIME), bytes(usage.both(Direction::bytes)));
    let evidence = format!(
        "{} on {}, among them {} and {}, took {}. Reads and writes moved {moved} in {}.",
        counted(calls, "metadata call"),
        counted(files, "file"),
        counted(opens, "open"),
        counted(stats, "stat"),
        duration(nanos),
        duration(usage.data_nanos()),
    );
    let headline = format!("{} for {moved} of data", counted(calls, "metadata call"));
    let just_starts = usage.is_software && usage.ranks() < case.limit(LOADING_RANKS);
    Some(case.symptom(usage, nanos, headline).evidence(evidence).advice(advice).low_if(just_starts))
}
