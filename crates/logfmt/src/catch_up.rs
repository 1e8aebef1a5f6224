//! The reduction of a launch whose ranks gave up waiting for each other, done by whoever has all of their parts.
//! It merges in the order of the ranks' tree, and so has the result that they would have had.

use std::collections::BTreeSet;

use iotrace_counters::{Rank, Record};

use crate::{Ending, Fact, NOT_REDUCED, Run, SharedRecords, children_of, record_key, topic};

pub(crate) fn catch_up(run: &mut Run) {
    let gave_up = |fact: &Fact| fact.topic == topic::DEGRADED && *fact.subject == *NOT_REDUCED.as_bytes();
    if !run.facts.iter().any(gave_up) {
        return;
    }
    let (finalized, later): (Vec<_>, Vec<_>) =
        run.processes.iter().partition(|process| process.ending == Ending::Finalized);
    let ranks: BTreeSet<_> = finalized.iter().map(|process| process.rank).collect();
    if ranks.is_empty() || !ranks.into_iter().eq(0..run.info.ranks) {
        return;
    }
    let later: BTreeSet<_> = later.iter().map(|process| process.id).collect();
    run.facts.retain(|fact| !gave_up(fact));
    // Rank 0 wrote the log, and a rank did not hear of it.
    if run.records_where(|record| record.rank == Rank::All).next().is_some() {
        return;
    }

    let mut by_rank = vec![Run::default(); run.info.ranks as usize];
    for record in run.split_off_records(|process| later.contains(&process)).records() {
        let own = usize::try_from(record.rank.number()).ok().and_then(|rank| by_rank.get_mut(rank));
        own.unwrap_or(run).add_record(&record);
    }
    let keys = by_rank.iter().map(|own| BTreeSet::from_iter(own.record_keys()));
    let common = keys.reduce(|common, own| &common & &own).unwrap_or_default();
    let shared = subtree(0, &mut by_rank, &|record| common.contains(&record_key(record)));
    by_rank.iter().flat_map(Run::records).chain(shared.records).for_each(|record| run.add_record(&record));
}

/// Takes the common records out of the ranks from `rank` down its branch of the tree.
fn subtree(rank: u32, by_rank: &mut [Run], is_common: &dyn Fn(&Record) -> bool) -> SharedRecords {
    let mut shared = SharedRecords::take_from(&mut by_rank[rank as usize], is_common);
    for child in children_of(rank, by_rank.len() as u32) {
        subtree(child, by_rank, is_common).records.iter().for_each(|record| shared.absorb(record));
    }
    shared
}
