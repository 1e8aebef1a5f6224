//! `import-storm`: a job spends its time finding and loading its own code.

use std::collections::BTreeSet;

use super::cost::LOCAL_CALL_NANOS;
use super::prelude::*;

const LEAST_CALLS: Threshold = Threshold::new("loading-calls", Number(2000.0), "The fewest calls");
const MANY_RANKS: Threshold = Threshold::new(
    "loading-ranks",
    Number(64.0),
    "From this many ranks on, all of the time is at stake, however quick the calls",
);

pub(super) const RULE: Rule = Rule {
    code: "import-storm",
    doc: "Loading code, such as Python's modules, takes many calls on storage that is slow to answer. The searches through \
          the folders that hold the code count too.",
    at_stake: "The time in those calls, less 20 µs for each.",
    on_darshan: None,
    thresholds: &[LEAST_CALLS, MANY_RANKS],
    explains: &[
        "reopening",
        "all-ranks-read-same",
        "relisting",
        "polling",
        "failed-calls",
        "metadata-heavy",
        "rereads",
        "small-reads",
        "straggler",
    ],
    check: RuleCheck::Job(|context| Vec::from_iter(judge(context))),
};

fn judge(context: &RuleContext) -> Option<Symptom> {
    let groups = || context.file_groups.groups.iter().filter(|group| group.layer().is_lowest());
    let code = groups().filter(|group| group.is_software).map(|group| &group.merged.name[..]);
    let folders: BTreeSet<_> = code
        .flat_map(|path| std::iter::successors(Some(path), |path| parent(path)).skip(1).take(3))
        .collect();
    let is_searched = |group: &FileGroupStats| {
        group.both(Direction::bytes) == 0.0 && folders.contains(&group.merged.name[..])
    };
    let mut loading: Vec<_> = groups().filter(|group| group.is_software || is_searched(group)).collect();
    loading.sort_by_key(|group| group.layer());
    let calls = |group: &FileGroupStats| {
        group.other_calls() - group.sum([Counter::SEEKS, Counter::READDIRS])
            + group.kernel_calls(Direction::Read)
    };
    let (all_calls, nanos) = loading
        .iter()
        .fold((0.0, 0.0), |sum, group| (sum.0 + calls(group), sum.1 + group.totals().nanos() as f64));
    let modules: i64 =
        loading.iter().filter(|group| group.get(Counter::BYTES_READ) > 0.0).map(|group| group.files).sum();
    if modules < 8 || !context.are_enough(all_calls, LEAST_CALLS, nanos) {
        return None;
    }
    let main_layer = loading.iter().max_by_key(|group| group.totals().nanos())?.layer();
    let pool = FileGroupStats::pool(loading.iter().copied().filter(|group| group.layer() == main_layer))?;
    let needed = all_calls * LOCAL_CALL_NANOS + pool.get(Counter::BYTES_READ) * context.usual_byte_nanos();
    let saved = if pool.ranks() >= context.limit(MANY_RANKS) { nanos } else { nanos - needed };
    let evidence = format!(
        "Loading {} of code took {}, of {} on average. {} found nothing.",
        counted(modules as f64, "file"),
        counted(all_calls, "call"),
        duration(nanos / all_calls),
        count(pool.get(Counter::FAILED_NOT_FOUND)),
    );
    let advice = match context.caller(&pool).language {
        Language::Python => {
            "Pack the environment into one archive (conda-pack, venv-pack, or a zip on PYTHONPATH), and start from a copy on node-local storage."
        }
        _ => {
            "Start the program from a container image, or from a copy of its installation on node-local storage."
        }
    };
    let symptom = context.symptom(&pool, saved, format!("loading code takes {}", counted(all_calls, "call")));
    (saved > 0.0).then(|| symptom.evidence(evidence).advice(advice))
}

fn parent(path: &[u8]) -> Option<&[u8]> {
    Some(&path[..path.iter().rposition(|&byte| byte == b'/')?])
}
