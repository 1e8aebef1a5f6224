//! Each layer's bytes and time by rank. Only what was measured for a rank is given to it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use iotrace_counters::{Counter, Layer, Rank, Record, Totals};
use iotrace_logfmt::Run;

use super::Workers;
use crate::Job;
use crate::layers::table_order;

/// So many ranks can be named one by one.
const MOST_NAMED: usize = 12;
/// A script's many small helpers are not named: those with less than one part in this many.
const NEGLIGIBLE_PART: i64 = 1000;
const MOST_COLUMNS: usize = 64;

/// In reads, writes, syncs and metadata, and last in shared files, of which a log does not tell the kind of call.
type Parts = [i64; 5];

#[derive(Debug)]
pub struct LayerByRank {
    pub layer: Layer,
    pub bytes: Spread,
    pub nanos: Spread,
}

/// How one quantity divides among the [workers](Workers).
#[derive(Debug)]
pub struct Spread {
    pub total: i64,
    /// If `is_sampled`, the greatest of each range of neighbours. Otherwise all workers, or the greatest few.
    pub amounts: Vec<RankAmount>,
    pub is_sampled: bool,
    /// Of the workers that are neither in `amounts` nor stood for by one.
    pub others: i64,
    /// What the log has only as a shared file's sum over the ranks.
    pub unsplit: i64,
}

#[derive(Clone, Debug)]
pub struct RankAmount {
    pub worker: usize,
    pub among: Range<usize>,
    pub parts: Parts,
}

/// Bytes, then time.
struct LayerSums {
    by_worker: Vec<[Parts; 2]>,
    unsplit: [i64; 2],
}

impl LayerByRank {
    pub(super) fn all(job: &Job, workers: &Workers) -> Vec<Self> {
        let selection = job.selection();
        let empty = || LayerSums { by_worker: vec![Default::default(); workers.all.len()], unsplit: [0; 2] };
        let mut layers = BTreeMap::new();
        let needs_records =
            selection.is_by_path() || (selection.is_by_rank() && selection.has_rank(Rank::All));
        for run in job.runs() {
            if needs_records || run.is_from_darshan() {
                for record in job.records_of(run) {
                    layers.entry(record.layer).or_insert_with(empty).add_record(run, &record, workers);
                }
                continue;
            }
            for process in &run.processes {
                let Some(worker) = workers.index_of(run, process.rank) else { continue };
                for totals in process.totals.iter().filter(|totals| selection.has_layer(totals.layer)) {
                    layers.entry(totals.layer).or_insert_with(empty).add(worker, parts(totals));
                }
            }
        }
        let layer = |(layer, sums): (Layer, LayerSums)| {
            let [bytes, nanos] = [0, 1].map(|quantity| {
                let all = sums.by_worker.iter().map(|both| both[quantity]);
                Spread::of(all, sums.unsplit[quantity], workers)
            });
            Self { layer, bytes, nanos }
        };
        let mut layers = Vec::from_iter(layers.into_iter().map(layer));
        layers.sort_by_key(|layer| table_order(layer.layer));
        layers
    }
}

impl LayerSums {
    fn add(&mut self, worker: usize, more: [Parts; 2]) {
        for (sum, part) in self.by_worker[worker].as_flattened_mut().iter_mut().zip(more.as_flattened()) {
            *sum = sum.saturating_add(*part.max(&0));
        }
    }

    /// A shared file's record has the figures of two ranks: the slowest and the fastest.
    fn add_record(&mut self, run: &Run, record: &Record, workers: &Workers) {
        let whole = parts(&Totals::of(record));
        if let Rank::One(rank) = record.rank {
            return workers.index_of(run, rank).into_iter().for_each(|worker| self.add(worker, whole));
        }
        let (mut left, mut known) = (whole.map(sum), None);
        for counters in [
            [Counter::SLOWEST_RANK, Counter::SLOWEST_RANK_BYTES, Counter::F_SLOWEST_RANK_TIME],
            [Counter::FASTEST_RANK, Counter::FASTEST_RANK_BYTES, Counter::F_FASTEST_RANK_TIME],
        ] {
            let [rank, bytes, nanos] = counters.map(|counter| record.get(counter));
            let worker = u32::try_from(rank).ok().and_then(|rank| workers.index_of(run, rank));
            let is_credible = nanos > 0 && (0..=left[0]).contains(&bytes) && worker != known;
            if let Some(worker) = worker.filter(|_| is_credible) {
                let own = [bytes, nanos.min(left[1])];
                self.add(worker, own.map(|amount| [0, 0, 0, 0, amount]));
                (left, known) = ([left[0] - own[0], left[1] - own[1]], Some(worker));
            }
        }
        self.unsplit = [0, 1].map(|quantity| self.unsplit[quantity].saturating_add(left[quantity]));
    }
}

impl Spread {
    fn of(by_worker: impl Iterator<Item = Parts>, unsplit: i64, workers: &Workers) -> Self {
        let amount = |(worker, parts)| RankAmount { worker, among: worker..worker + 1, parts };
        let mut amounts = Vec::from_iter(by_worker.enumerate().map(amount));
        let measured = sum(amounts.iter().map(RankAmount::total));
        // Where most is not split, columns for all ranks would show an imbalance that nobody measured.
        let is_sampled = amounts.len() > MOST_NAMED && workers.are_ranks() && unsplit <= measured / 10;
        let mut others = 0;
        if is_sampled {
            let greatest = |among: Range<usize>| {
                let greatest = amounts[among.clone()].iter().min_by_key(|amount| Reverse(amount.total()))?;
                Some(RankAmount { among, ..greatest.clone() })
            };
            amounts = workers.grouped(MOST_COLUMNS).into_iter().filter_map(greatest).collect();
        } else if amounts.len() > MOST_NAMED || unsplit > 0 || !workers.are_ranks() {
            amounts.retain(|amount| amount.total() > 0);
            amounts.sort_by_key(|amount| Reverse(amount.total()));
            let least = if unsplit > 0 { 0 } else { measured / NEGLIGIBLE_PART };
            let named = amounts
                .partition_point(|amount| amount.total() >= least)
                .clamp(1, MOST_NAMED)
                .min(amounts.len());
            others = sum(amounts.split_off(named).iter().map(RankAmount::total));
        }
        Self { total: measured.saturating_add(unsplit), amounts, is_sampled, others, unsplit }
    }
}

impl RankAmount {
    pub fn total(&self) -> i64 {
        sum(self.parts)
    }
}

fn parts(totals: &Totals) -> [Parts; 2] {
    [
        [totals.bytes_read, totals.bytes_written, 0, 0, 0],
        [totals.read_nanos, totals.write_nanos, totals.sync_nanos, totals.meta_nanos, 0],
    ]
}

fn sum(amounts: impl IntoIterator<Item = i64>) -> i64 {
    amounts.into_iter().fold(0, |sum, amount| sum.saturating_add(amount.max(0)))
}
