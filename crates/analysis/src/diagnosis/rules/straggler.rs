//! `straggler`: one rank or host takes far longer than others that have as much to do.

use super::loads::{Launch, Load, median, of_hosts};
use super::prelude::*;

const RATIO: Threshold =
    Threshold::new("straggler-ratio", Number(4.0), "The slowest takes this many times as long as its peers");
const LEAST_DELAY: Threshold = Threshold::new(
    "straggler-delay",
    Seconds(0.3),
    "The least time that it loses. Less may be the scheduler's doing",
);

pub(super) const RULE: Rule = Rule {
    code: "straggler",
    doc: "One rank, or the ranks of one host, spend far longer in the file system than peers that move about as \
          much data. So an aggregator is compared only with other aggregators, and waiting in a collective call \
          does not count.",
    at_stake: "The straggler's time in POSIX and stdio calls, less the median of its peers.",
    on_darshan: Some("Hosts are not known, and of a shared file only the slowest and fastest rank are."),
    thresholds: &[RATIO, LEAST_DELAY],
    explains: &["late-rank", "slow-outliers"],
    check: RuleCheck::Job(|context| {
        Launch::all(context).iter().filter_map(|launch| judge(context, launch)).collect()
    }),
};

fn judge(context: &RuleContext, launch: &Launch) -> Option<Symptom> {
    let ranks = launch.loads(Layer::is_lowest);
    let (slowest, usual) = lagging(context, &ranks)?;
    let neighbours = || ranks.iter().filter(|load| load.host == slowest.host);
    let is_the_host = neighbours().count() > 1
        && neighbours().all(|load| load.nanos >= slowest.nanos / 2.0)
        && lagging(context, &of_hosts(&ranks)).is_some_and(|(host, _)| host.host == slowest.host);
    let (who, advice) = match is_the_host {
        true => (
            format!("host {}", slowest.host),
            "Check that host's network link, file system client and free memory, and run without it to confirm.",
        ),
        false => (
            format!("rank {}", slowest.rank),
            "See what that rank does differently (iotrace summary --rank), and which storage target holds its \
             data. If another rank lags in the next run, the file system is the cause.",
        ),
    };
    let on_host = if slowest.host.is_empty() { String::new() } else { format!(" on {}", slowest.host) };
    let evidence = format!(
        "Rank {}{on_host} took {} for {}. Ranks with about as much data took {}.",
        slowest.rank,
        duration(slowest.nanos),
        bytes(slowest.bytes),
        duration(usual),
    );
    let headline = format!("{who} takes {} as long as its peers", times(slowest.nanos / usual.max(1.0)));
    let symptom = Symptom::new(slowest.nanos - usual, headline).about(launch.main_group(context, slowest));
    Some(symptom.evidence(evidence).advice(advice))
}

/// The slowest, if it lags, and the time that its peers take.
fn lagging<'a>(context: &RuleContext, loads: &'a [Load]) -> Option<(&'a Load, f64)> {
    let slowest = loads.iter().max_by(|a, b| a.nanos.total_cmp(&b.nanos))?;
    let peers = loads.iter().filter(|load| load.rank != slowest.rank && load.bytes >= slowest.bytes / 2.0);
    let usual = median(peers.map(|load| load.nanos))?;
    let lags =
        slowest.nanos >= context.limit(RATIO) * usual && slowest.nanos - usual >= context.limit(LEAST_DELAY);
    lags.then_some((slowest, usual))
}
