//! What each rank and host of an MPI run had to do, for the rules that compare them.

use std::collections::BTreeMap;

use iotrace_counters::{Text, Totals};

use super::prelude::*;
use crate::WorkerTotals;

/// One rank's work, or the mean of a host's ranks.
#[derive(Clone)]
pub(super) struct Load {
    pub(super) host: Text,
    /// For a host: its slowest rank.
    pub(super) rank: u32,
    pub(super) bytes: f64,
    pub(super) nanos: f64,
}

/// The ranks of one MPI launch.
pub(super) struct Launch {
    run: u64,
    ranks: Vec<WorkerTotals>,
}

impl Launch {
    /// Ranks' totals know no paths, so there are none to compare under a filter by path.
    pub(super) fn all(context: &RuleContext) -> Vec<Launch> {
        let ranks = if context.job.selection().is_by_path() { Vec::new() } else { context.job.by_rank() };
        let launches = ranks.chunk_by(|a, b| a.run == b.run).filter(|ranks| ranks.len() > 1);
        launches.filter_map(|ranks| Some(Launch { run: ranks[0].run?, ranks: ranks.to_vec() })).collect()
    }

    pub(super) fn loads(&self, has: impl Fn(Layer) -> bool) -> Vec<Load> {
        let load = |worker: &WorkerTotals| {
            let sum = |part: fn(&Totals) -> f64| {
                worker.totals.iter().filter(|totals| has(totals.layer)).map(part).sum()
            };
            Load {
                host: worker.host.clone(),
                rank: worker.rank.unwrap_or(0),
                bytes: sum(|totals| totals.bytes_read as f64 + totals.bytes_written as f64),
                nanos: sum(|totals| totals.nanos() as f64),
            }
        };
        self.ranks.iter().map(load).collect()
    }

    pub(super) fn main_group<'a>(
        &self,
        context: &RuleContext<'a>,
        load: &Load,
    ) -> Option<&'a FileGroupStats> {
        context.file_groups.main_group_of(self.run, load.rank)
    }
}

/// The mean load of each host. With one host, or one rank on each, hosts say nothing new, so there are none.
pub(super) fn of_hosts(ranks: &[Load]) -> Vec<Load> {
    let mut hosts = BTreeMap::<&Text, Vec<&Load>>::new();
    ranks.iter().for_each(|load| hosts.entry(&load.host).or_default().push(load));
    let mean = |loads: &Vec<&Load>| {
        let slowest = loads.iter().max_by(|a, b| a.nanos.total_cmp(&b.nanos))?;
        let mean = |part: fn(&&Load) -> f64| loads.iter().map(part).sum::<f64>() / loads.len() as f64;
        Some(Load { bytes: mean(|load| load.bytes), nanos: mean(|load| load.nanos), ..Load::clone(slowest) })
    };
    if (2..ranks.len()).contains(&hosts.len()) {
        hosts.values().filter_map(mean).collect()
    } else {
        Vec::new()
    }
}

/// The lower of the middle values.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}
