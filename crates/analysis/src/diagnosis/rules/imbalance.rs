//! `imbalance`: one rank or host has far more data to move than the others.

use std::collections::BTreeSet;

use super::cost::collective_bytes;
use super::loads::{Launch, Load, median, of_hosts};
use super::prelude::*;

const RATIO: Threshold =
    Threshold::new("imbalance-ratio", Number(3.0), "The busiest moves this many times the median's data");
const LEAST_BYTES: Threshold =
    Threshold::new("imbalance-bytes", Bytes(4 << 20), "The least data that it moves beyond the mean");

pub(super) const RULE: Rule = Rule {
    code: "imbalance",
    doc: "One rank, or the ranks of one host, move far more data than the others. Correct aggregation does not \
          count: neither MPI-IO's, nor a few equally loaded ranks on all hosts that do all the I/O, nor a lone \
          writer on one host that the storage keeps up with.",
    at_stake: "The busiest rank's I/O time, less its time for an even share.",
    on_darshan: Some("Hosts are not known, and of a shared file only the slowest and fastest rank are."),
    thresholds: &[RATIO, LEAST_BYTES],
    explains: &["late-rank", "straggler"],
    check: RuleCheck::Job(|context| {
        Launch::all(context).iter().filter_map(|launch| judge(context, launch)).collect()
    }),
};

/// Ranks that move no more than this share of the data between them have none to speak of.
const IDLE_SHARE: f64 = 0.001;

fn judge(context: &RuleContext, launch: &Launch) -> Option<Symptom> {
    let total = |loads: &[Load]| loads.iter().map(|load| load.bytes).sum::<f64>();
    let (lowest, through_mpi) =
        (launch.loads(Layer::is_lowest), launch.loads(|layer| layer == Layer::MPI_IO));
    let uses_mpi = total(&through_mpi) >= total(&lowest) / 2.0;
    // Collective calls hand the data to aggregators, however it was spread before.
    if uses_mpi && is_mostly_collective(context) {
        return None;
    }
    let ranks = if uses_mpi { through_mpi } else { lowest };
    let busiest = outstanding(context, &ranks)?;
    let heavy: Vec<_> = ranks.iter().filter(|load| load.bytes >= busiest.bytes / 2.0).cloned().collect();
    let hosts = |loads: &[Load]| loads.iter().map(|load| &load.host).collect::<BTreeSet<_>>().len();
    let aggregates = total(&heavy) >= (1.0 - IDLE_SHARE) * total(&ranks) && hosts(&heavy) == hosts(&ranks);
    if aggregates && (heavy.len() > 1 || !context.is_slow_rate(busiest.bytes, busiest.nanos)) {
        return None;
    }
    let host_loads = of_hosts(&ranks);
    let (who, share, advice) = match outstanding(context, &host_loads).filter(|_| heavy.len() > 1) {
        Some(host) => (
            format!("host {}", host.host),
            ranks.iter().filter(|load| load.host == host.host).map(|load| load.bytes).sum(),
            "Spread the ranks that do the I/O over all hosts, for example with mpirun --map-by node.",
        ),
        None => (
            format!("rank {}", busiest.rank),
            busiest.bytes,
            "Give each rank an even share of the data, or use collective I/O, which evens it out.",
        ),
    };
    let (all, count) = (total(&ranks), ranks.len() as f64);
    let evidence = format!(
        "Rank {} moved {} in {}. The median of {} is {}.",
        busiest.rank,
        bytes(busiest.bytes),
        duration(busiest.nanos),
        counted(count, "rank"),
        bytes(median(ranks.iter().map(|load| load.bytes))?),
    );
    let nanos = busiest.nanos * (1.0 - all / count / busiest.bytes);
    let symptom = Symptom::new(nanos, format!("{who} moves {} of the data", percent(share / all)));
    Some(symptom.about(launch.main_group(context, busiest)).evidence(evidence).advice(advice))
}

fn outstanding<'a>(context: &RuleContext, loads: &'a [Load]) -> Option<&'a Load> {
    let busiest = loads.iter().rev().max_by(|a, b| a.bytes.total_cmp(&b.bytes))?;
    let all = || loads.iter().map(|load| load.bytes);
    let surplus = busiest.bytes - all().sum::<f64>() / loads.len() as f64;
    let stands_out = busiest.bytes >= context.limit(RATIO) * median(all())?;
    (stands_out && surplus >= context.limit(LEAST_BYTES).max(1.0)).then_some(busiest)
}

fn is_mostly_collective(context: &RuleContext) -> bool {
    let groups = || context.file_groups.groups.iter().filter(|group| group.layer() == Layer::MPI_IO);
    let collective: f64 = groups().map(|group| collective_bytes(context, group)).sum();
    collective >= groups().map(|group| group.both(Direction::bytes)).sum::<f64>() / 2.0
}
