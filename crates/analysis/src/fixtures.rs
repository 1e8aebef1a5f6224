//! Jobs built in memory, for what a test can't run: many ranks, several hosts, exact times.

use iotrace_counters::{Counter, Layer, NANOS_PER_SECOND, Rank, Record, Totals};
use iotrace_logfmt::{Ending, Process, Run, RunInfo, Schema};

use crate::{Job, Selection};

pub(crate) const SECOND: i64 = NANOS_PER_SECOND;

pub(crate) fn record(layer: Layer, rank: Rank, name: &str, counters: &[(Counter, i64)]) -> Record {
    let mut record = Record::new(layer, rank, name);
    counters.iter().for_each(|&(counter, value)| record.set(counter, value));
    record
}

/// An MPI job of 100 seconds in `/w`, with two ranks on each host.
pub(crate) fn job(ranks: u32, records: impl IntoIterator<Item = Record>) -> Job {
    let info = RunInfo { mpi: true, ranks, directory: "/w".into(), ..RunInfo::default() };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    run.processes.extend((0..ranks).map(|rank| Process {
        id: rank.into(),
        rank,
        host: format!("node{}", rank / 2).into(),
        start: SECOND,
        end: 101 * SECOND,
        ending: Ending::Finalized,
        ..Process::default()
    }));
    for record in records {
        if let Rank::One(rank) = record.rank {
            Totals::of(&record).add_to(&mut run.processes[rank as usize].totals);
        }
        run.push_record(&record);
    }
    Job::group([run.into()], &Selection::default()).remove(0)
}
