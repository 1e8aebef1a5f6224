//! `slow-outliers`: a few calls stall, while the rest are quick.

use iotrace_counters::{LATENCY_EDGES, NANOS_PER_SECOND};

use super::prelude::*;

const LEAST_STALL: Threshold = Threshold::new(
    "stall-time",
    Seconds(0.4),
    "The shortest call that counts as a stall. Less may be the scheduler's doing",
);
const RATIO: Threshold =
    Threshold::new("stall-ratio", Number(50.0), "A stall takes this many times as long as the usual call");
const LEAST_CALLS: Threshold =
    Threshold::new("stall-calls", Number(10.0), "The fewest calls to compare with");
const MOST_RATE: Threshold = Threshold::new(
    "stall-rate",
    Bytes(10 << 20),
    "A call that moved this much per second was large, not stalled",
);

pub(super) const RULE: Rule = Rule {
    code: "slow-outliers",
    doc: "The slowest read or write took far longer than the usual one, and its size does not explain that.",
    at_stake: "The slowest call, and the least time that the latency histogram allows for the other stalls.",
    on_darshan: Some("Only the slowest call is known, and it is compared with the mean of the others."),
    thresholds: &[LEAST_STALL, RATIO, LEAST_CALLS, MOST_RATE],
    explains: &[],
    check: Check::Each(judge),
};

fn judge(case: &Case, usage: &Usage) -> Option<Symptom> {
    Symptom::worse_direction(|direction| {
        let (slowest, size) = (usage.get(direction.max_time()), usage.get(direction.max_time_size()));
        let calls = usage.get(direction.calls()) - usage.get(direction.buffered());
        let is_stall = slowest >= case.limit(LEAST_STALL)
            && size < case.limit(MOST_RATE) * slowest / NANOS_PER_SECOND as f64;
        if !usage.layer().is_lowest() || !is_stall || calls < case.limit(LEAST_CALLS).max(2.0) {
            return None;
        }
        // For each bin but the first: its lower edge, and the calls in it.
        let bins =
            || LATENCY_EDGES.map(|edge| edge as f64).into_iter().zip(direction.latencies().iter().skip(1));
        let from = |least: f64| bins().filter(move |&(edge, _)| edge >= least);
        let calls_from = |least| usage.sum(from(least).map(|(_, bin)| bin));
        let median_bound = bins().map(|(edge, _)| edge).find(|&edge| calls_from(edge) <= calls / 2.0);
        let median_bound = median_bound.filter(|_| case.measures(usage, direction.latencies().at(0)));
        let mean = (usage.nanos(direction) - slowest).max(0.0) / (calls - 1.0);
        let usual = mean.min(median_bound.unwrap_or(mean));
        if slowest < case.limit(RATIO) * usual {
            return None;
        }
        let least = (case.limit(RATIO) * usual).max(slowest / 10.0);
        let edges: Vec<_> = from(least).filter(|&(_, bin)| usage.get(bin) > 0.0).collect();
        let binned: f64 = edges.iter().map(|&(edge, bin)| edge * usage.get(bin)).sum();
        let others = binned - edges.last().map_or(0.0, |&(edge, _)| edge);
        let (noun, stalls) = (call(direction), calls_from(least).max(1.0));
        let evidence = format!(
            "{} of {} stalled. The slowest took {} for {}, and the usual one at most {}.",
            count(stalls),
            counted(calls, noun),
            duration(slowest),
            bytes(size),
            duration(usual),
        );
        let advice = "The cause is likely outside the program: a busy server, a lock, or a full cache. Trace the \
                      job (iotrace run --trace) to see when the stalls happen, and show the times to your site.";
        let mut symptom = case.symptom(usage, others, format!("a {noun} stalled for {}", duration(slowest)));
        // The slowest call holds up its rank in full, however many others work beside it.
        symptom.nanos += slowest;
        Some(symptom.evidence(evidence).advice(advice))
    })
}
