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
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    Symptom::worse_direction(|direction| judge_direction(context, group, direction))
}

fn judge_direction(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Symptom> {
    let (slowest, size) = (group.get(direction.max_time()), group.get(direction.max_time_size()));
    let calls = group.get(direction.calls()) - group.get(direction.buffered());
    let is_stall = slowest >= context.limit(LEAST_STALL)
        && size < context.limit(MOST_RATE) * slowest / NANOS_PER_SECOND as f64;
    if !group.layer().is_lowest() || !is_stall || calls < context.limit(LEAST_CALLS).max(2.0) {
        return None;
    }
    let latencies = Latencies::of(group, direction);
    let mean = (group.nanos(direction) - slowest).max(0.0) / (calls - 1.0);
    let median =
        latencies.median_bound(calls).filter(|_| context.measures(group, direction.latencies().at(0)));
    let usual = mean.min(median.unwrap_or(mean));
    if slowest < context.limit(RATIO) * usual {
        return None;
    }
    let least_stall = (context.limit(RATIO) * usual).max(slowest / 10.0);
    let (stalls, others) =
        (latencies.calls_from(least_stall).max(1.0), latencies.nanos_but_slowest(least_stall));
    let noun = call(direction);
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
    let mut symptom = context.symptom(group, others, format!("a {noun} stalled for {}", duration(slowest)));
    // The slowest call holds up its rank in full, however many others work beside it.
    symptom.nanos += slowest;
    Some(symptom.evidence(evidence).advice(advice))
}

/// For each bin of the histogram but the first: its lower edge, and the calls in it.
struct Latencies(Vec<(f64, f64)>);

impl Latencies {
    fn of(group: &FileGroupStats, direction: Direction) -> Self {
        let bins = LATENCY_EDGES.into_iter().zip(direction.latencies().iter().skip(1));
        Self(bins.map(|(edge, bin)| (edge as f64, group.get(bin))).collect())
    }

    fn bins_from(&self, least: f64) -> impl Iterator<Item = (f64, f64)> {
        self.0.iter().copied().filter(move |&(edge, calls)| edge >= least && calls > 0.0)
    }

    fn calls_from(&self, least: f64) -> f64 {
        self.bins_from(least).map(|(_, calls)| calls).sum()
    }

    /// A time that at least half of all `calls` stay below.
    fn median_bound(&self, calls: f64) -> Option<f64> {
        self.0.iter().map(|&(edge, _)| edge).find(|&edge| self.calls_from(edge) <= calls / 2.0)
    }

    /// The least time that the calls from `least` on took, without the slowest of them.
    fn nanos_but_slowest(&self, least: f64) -> f64 {
        let all: f64 = self.bins_from(least).map(|(edge, calls)| edge * calls).sum();
        all - self.bins_from(least).last().map_or(0.0, |(edge, _)| edge)
    }
}
