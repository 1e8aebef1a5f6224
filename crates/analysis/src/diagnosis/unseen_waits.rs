//! Estimates of two waits that no call is timed for by itself: for other ranks, and for page faults.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Direction, Layer, Totals};

use super::RuleContext;
use crate::WorkerTotals;

/// Ranks hand their data to an aggregator no more slowly than this: 100 MiB/s, and a millisecond a call.
const EXCHANGE_BYTE_NANOS: f64 = 10.0;
const EXCHANGE_CALL_NANOS: f64 = 1e6;

/// A fault waits for storage no longer than this, and for each byte that it fetches.
const FAULT_WAIT_NANOS: f64 = 5e6;
const FAULT_BYTE_WAIT_NANOS: f64 = 10.0;
/// What the kernel itself spends on them.
const FAULT_CPU_NANOS: f64 = 5e3;
const FAULT_BYTE_CPU_NANOS: f64 = 0.25;

/// Time that the ranks of one launch spent inside MPI-IO, or a library above it, before the last of them had arrived.
pub(super) struct RankWait {
    pub(super) longest: f64,
    pub(super) mean: f64,
    /// The mean wait's share of the time in those libraries.
    pub(super) share: f64,
    /// The one that came last, if that was mostly the same.
    pub(super) late_rank: Option<u32>,
}

/// Ranks' totals know no paths, so there is none under a filter by path.
pub(super) fn for_ranks(context: &RuleContext) -> Vec<RankWait> {
    let has_mpi_io = context.job.totals().iter().any(|totals| totals.layer == Layer::MPI_IO);
    let ranks =
        if has_mpi_io && !context.job.selection().is_by_path() { context.job.by_rank() } else { Vec::new() };
    let shared = context.file_groups.groups.iter().filter(|group| group.layer() == Layer::MPI_IO);
    let calls =
        shared.map(|group| group.sum([Counter::COLL_READS, Counter::COLL_WRITES, Counter::COLL_OPENS])).sum();
    ranks.chunk_by(|one, other| one.run == other.run).filter_map(|launch| of_launch(launch, calls)).collect()
}

fn of_launch(launch: &[WorkerTotals], collective_calls: f64) -> Option<RankWait> {
    let sum = |rank: &WorkerTotals, has: fn(Layer) -> bool, part: fn(&Totals) -> i64| -> f64 {
        rank.totals.iter().filter(|totals| has(totals.layer)).map(|totals| part(totals) as f64).sum()
    };
    let (is_mpi_io, bytes) = (
        |layer| layer == Layer::MPI_IO,
        |totals: &Totals| totals.bytes_read.saturating_add(totals.bytes_written),
    );
    let ranks: Vec<_> = launch.iter().filter(|rank| sum(rank, is_mpi_io, Totals::nanos) > 0.0).collect();
    let (count, in_storage) =
        (ranks.len() as f64, |rank: &WorkerTotals| sum(rank, Layer::is_lowest, Totals::nanos));
    let in_libraries = |rank: &WorkerTotals| {
        let mut levels = BTreeMap::<u8, f64>::new();
        let upper = rank.totals.iter().filter(|totals| !totals.layer.is_lowest());
        upper.for_each(|totals| *levels.entry(totals.layer.level()).or_default() += totals.nanos() as f64);
        levels.into_values().fold(0.0, f64::max)
    };
    let most = |of: &dyn Fn(&WorkerTotals) -> f64| ranks.iter().map(|rank| of(rank)).fold(0.0, f64::max);
    let all = |of: &dyn Fn(&WorkerTotals) -> f64| ranks.iter().map(|rank| of(rank)).sum::<f64>();
    let (stored, asked) =
        (all(&|rank| sum(rank, Layer::is_lowest, bytes)), all(&|rank| sum(rank, is_mpi_io, bytes)));
    // Where a log lacks the calls below MPI-IO, their time would pass for waiting.
    if count < 2.0 || collective_calls == 0.0 || stored < 0.9 * asked {
        return None;
    }

    // The rank that comes last does not wait. What the others spend beyond it, and not on the storage, is waiting.
    let last = ranks.iter().min_by(|one, other| in_libraries(one).total_cmp(&in_libraries(other)))?;
    let (least, storage) = (in_libraries(last), most(&in_storage));
    let wait = |rank: &WorkerTotals| (in_libraries(rank) - least.max(storage)).max(0.0);
    // If the ranks take turns to be late, all wait alike. It shows as time that neither storage nor exchange explains.
    let exchange = most(&|rank| sum(rank, Layer::is_lowest, bytes)) * EXCHANGE_BYTE_NANOS
        + collective_calls / count * EXCHANGE_CALL_NANOS;
    let least_in_mpi_io =
        ranks.iter().map(|rank| sum(rank, is_mpi_io, Totals::nanos)).fold(f64::MAX, f64::min);
    let by_turns = (least_in_mpi_io - 2.0 * storage - exchange).max(0.0);
    let mean = all(&wait) / count + by_turns;
    Some(RankWait {
        longest: most(&wait) + by_turns,
        mean,
        share: mean * count / all(&in_libraries).max(1.0),
        late_rank: last.rank.filter(|_| most(&wait) > by_turns),
    })
}

/// The major faults on all mapped files.
pub(super) fn mapped_faults(context: &RuleContext) -> f64 {
    context.file_groups.groups.iter().map(|group| group.get(Counter::MAJOR_FAULTS)).sum()
}

/// What processes fetched from storage other than by reading.
pub(super) fn faulted_bytes(context: &RuleContext) -> f64 {
    let lowest = context.file_groups.groups.iter().filter(|group| group.layer().is_lowest());
    let read: f64 = lowest.map(|group| group.get(Direction::Read.bytes())).sum();
    (context.job.resources().map_or(0, |resources| resources.storage_bytes_read) as f64 - read).max(0.0)
}

/// The run time that those faults took: a process's idle time outside of calls, as far as its faults can explain it.
pub(super) fn for_page_faults(context: &RuleContext) -> f64 {
    let (faults, all) =
        (mapped_faults(context), context.job.resources().map_or(0.0, |all| all.major_faults as f64));
    if faults == 0.0 || all <= 0.0 {
        return 0.0;
    }
    let (bytes_per_fault, mapped_share) = (faulted_bytes(context) / all, (faults / all).min(1.0));
    let of_processes = context.job.processes().filter_map(|(_, process)| {
        let resources = process.resources?;
        let in_calls: f64 = process.totals.iter().map(|totals| totals.outermost_nanos() as f64).sum();
        let idle = process.end as f64 - process.start as f64 - resources.cpu_nanos as f64 - in_calls;
        let faults = resources.major_faults.max(0) as f64 * mapped_share;
        let waited = idle.min(faults * (FAULT_WAIT_NANOS + bytes_per_fault * FAULT_BYTE_WAIT_NANOS)).max(0.0);
        Some((
            process.start,
            process.end,
            (waited + faults * (FAULT_CPU_NANOS + bytes_per_fault * FAULT_BYTE_CPU_NANOS)) as i64,
        ))
    });
    crate::job::busy_nanos(&Vec::from_iter(of_processes))
}
