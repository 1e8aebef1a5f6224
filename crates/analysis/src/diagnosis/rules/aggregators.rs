//! `collective-hints` and `few-aggregators`: collective calls that MPI-IO does not turn into enough large, parallel ones.

use iotrace_logfmt::topic;

use super::cost::{CallsAndBytes, SEEK_COST, is_collective};
use super::prelude::*;
use crate::mounts::LARGE_CALL_BYTES;

const RANKS_PER_HOST: Threshold = Threshold::new(
    "ranks-per-host",
    Number(crate::diagnosis::USUAL_RANKS_PER_HOST),
    "So many ranks are taken to share a host, where the log names no hosts",
);

pub(super) const HINTS: Rule = Rule {
    code: "collective-hints",
    doc: "Collective calls reach the file system in small pieces, because a hint turns collective buffering off or makes its \
          buffer small.",
    at_stake: "The time in the file's MPI-IO reads and writes, less what their bytes would take in large calls.",
    on_darshan: Some("It never fires, since Darshan does not record hints."),
    thresholds: &[SEEK_COST],
    explains: with_scatter!["few-aggregators", "amplification", "late-rank", "straggler"],
    check: RuleCheck::Each(hints),
};

pub(super) const FEW: Rule = Rule {
    code: "few-aggregators",
    doc: "A shared file's collective I/O goes through fewer ranks than the job has hosts, or through so few that together they \
          get less than `slow-rate`.",
    at_stake: "The aggregators' time in the file system, less their time if there were up to four times as many.",
    on_darshan: Some(
        "Hosts are not known, and the aggregators are worked out from the slowest rank's bytes.",
    ),
    thresholds: &[RANKS_PER_HOST],
    explains: &["imbalance", "straggler", "late-rank"],
    check: RuleCheck::Each(few),
};

fn is_shared_collectively(context: &RuleContext, group: &FileGroupStats) -> bool {
    group.layer() == Layer::MPI_IO && group.is_shared() && is_collective(context, group)
}

/// The value in effect on the group's first file, or else the one that the program gave.
fn hint(context: &RuleContext, group: &FileGroupStats, key: &str) -> Option<String> {
    let facts = [topic::HINT_IN_EFFECT, topic::HINT]
        .into_iter()
        .flat_map(|topic| group.runs(context.job).flat_map(move |run| run.facts_on(topic)));
    let value = |fact: &iotrace_logfmt::Fact| {
        Some(fact.value.to_string().strip_prefix(key)?.strip_prefix('=')?.to_owned())
    };
    facts.filter(|fact| fact.subject == group.merged.name).find_map(value)
}

fn hints(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (asked, beneath) = (
        CallsAndBytes::of(group),
        is_shared_collectively(context, group).then(|| CallsAndBytes::beneath(context, group))??,
    );
    let is_cut_up = beneath.calls >= 4.0 * asked.calls && beneath.mean_size() < LARGE_CALL_BYTES
        || beneath.bytes >= 1.5 * asked.bytes;
    let switch = if group.nanos(Direction::Write) >= group.nanos(Direction::Read) {
        "romio_cb_write"
    } else {
        "romio_cb_read"
    };
    let has = |key, is_bad: fn(&str) -> bool| {
        hint(context, group, key)
            .filter(|value| is_cut_up && is_bad(value))
            .map(|value| format!("{key}={value}"))
    };
    let (given, better) = has(switch, |value| value == "disable")
        .map(|given| (given, format!("{switch}=enable")))
        .or_else(|| {
            Some((
                has("collective_buffering", |value| value == "false")?,
                "collective_buffering=true".to_owned(),
            ))
        })
        .or_else(|| {
            Some((
                has("cb_buffer_size", |value| value.parse().is_ok_and(|size: f64| size <= LARGE_CALL_BYTES))?,
                "cb_buffer_size=16777216".to_owned(),
            ))
        })?;
    let nanos = group.data_nanos() * beneath.waste(asked.bytes, context.limit(SEEK_COST));
    let symptom = context.symptom(
        group,
        nanos,
        format!("the hint {given} keeps MPI-IO from combining the ranks' pieces"),
    );
    let evidence = format!("MPI-IO got {asked} that were collective. The file system got {beneath}.");
    Some(
        symptom.evidence(evidence).advice(format!(
            "Set the hint {better}, with MPI_Info_set or in the file that ROMIO_HINTS names."
        )),
    )
}

fn few(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let posix = is_shared_collectively(context, group)
        .then(|| context.file_groups.in_layer(group, Layer::POSIX))??;
    let (aggregators, ranks, moved) =
        (posix.ranks_per_file(), group.all_ranks() as f64, CallsAndBytes::of(posix));
    let known_hosts = context.job.hosts().into_iter().filter(|host| !host.is_empty()).count() as f64;
    let hosts =
        if known_hosts > 0.0 { known_hosts } else { (ranks / context.limit(RANKS_PER_HOST).max(1.0)).ceil() };
    let nanos = posix.data_nanos() / posix.ranks().min(aggregators * posix.files as f64).max(1.0);
    let wanted = if context.is_slow_rate(moved.bytes, nanos) { hosts.max(4.0 * aggregators) } else { hosts }
        .min(ranks)
        .round();
    if wanted < 2.0 * aggregators || moved.mean_size() < LARGE_CALL_BYTES || !context.is_notable(nanos) {
        return None;
    }
    let evidence =
        format!("They moved {} at {} together, in {moved}.", bytes(moved.bytes), rate(moved.bytes, nanos));
    let per_host = if wanted > hosts { " and cb_config_list=*:*" } else { "" };
    let headline =
        format!("the I/O of {} goes through {}", counted(ranks, "rank"), counted(aggregators, "aggregator"));
    let symptom = Symptom::new(nanos * (1.0 - (aggregators / wanted).max(0.25)), headline)
        .about(group)
        .evidence(evidence);
    Some(symptom.advice(format!(
        "Set the hints cb_nodes={wanted}{per_host}, with MPI_Info_set or in the file that ROMIO_HINTS names."
    )))
}
