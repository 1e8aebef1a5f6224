//! Logs that are built in memory, so that their times are exact and their jobs as large as need be.

use iotrace_counters::{
    Counter, Direction, Heatmap, Layer, NANOS_PER_SECOND, Rank, Record, Totals, size_bin,
};
use iotrace_logfmt::{Ending, Log, Process, Run, RunInfo, Schema};
use iotrace_tests::Sandbox;

pub(super) const SECOND: i64 = NANOS_PER_SECOND;
pub(super) const MILLISECOND: i64 = SECOND / 1000;
pub(super) const MIB: i64 = 1 << 20;
/// Noon of 2026-01-15, UTC.
pub(super) const START: i64 = 1_768_478_400 * SECOND;

/// An MPI job in `/w`, with no records yet.
pub(super) fn launch(id: u64, ranks: u32, nanos: i64) -> Run {
    let (job_id, command, directory) = (id.to_string().into(), vec!["app".into()], "/w".into());
    let info = RunInfo { id, job_id, command, directory, mpi: true, ranks, ..RunInfo::default() };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    run.processes.extend((0..ranks).map(|rank| Process {
        id: id << 32 | u64::from(rank),
        rank,
        host: format!("node{}", rank / 8).into(),
        start: START,
        end: START + nanos,
        ending: Ending::Finalized,
        ..Process::default()
    }));
    run
}

/// So many POSIX calls of one size in a file of `/w`, which take `nanos` together.
pub(super) fn calls(direction: Direction, name: &str, rank: Rank, [count, size, nanos]: [i64; 3]) -> Record {
    let mut record = Record::new(Layer::POSIX, rank, format!("/w/{name}"));
    record.set(Counter::OPENS, 1);
    record.set(Counter::META_CALLS, 1);
    record.set(direction.calls(), count);
    record.set(direction.sequential(), count);
    record.set(direction.consecutive(), count);
    record.set(direction.bytes(), count * size);
    record.set(direction.sizes().at(size_bin(size)), count);
    record.set(direction.pick(Counter::F_READ_TIME, Counter::F_WRITE_TIME), nanos);
    record
}

pub(super) fn writes(name: &str, rank: u32, count_size_nanos: [i64; 3]) -> Record {
    calls(Direction::Write, name, Rank::One(rank), count_size_nanos)
}

/// Adds a record of one rank, and counts it in that rank's totals.
pub(super) fn add(run: &mut Run, record: &Record) {
    Totals::of(record).add_to(&mut run.processes[record.rank.number() as usize].totals);
    run.push_record(record);
}

/// 32 ranks for 10 s. In its first second, rank N writes N + 1 MiB of `shared.h5`, and in its fifth an even rank writes
/// 1 KiB to a log of its own. Rank 0 also reads `input.nml`, and looks for a file in vain.
pub(super) fn shared_and_own_files() -> Run {
    let mut run = launch(7, 32, 10 * SECOND);
    for rank in 0..32 {
        let mebibytes = i64::from(rank) + 1;
        let process = &mut run.processes[rank as usize];
        Totals::of(&writes("shared.h5", rank, [mebibytes, MIB, mebibytes * MILLISECOND]))
            .add_to(&mut process.totals);
        let written = vec![mebibytes * MIB, 0, 0, 0, if rank % 2 == 0 { 1024 } else { 0 }];
        process.heatmaps.push(Heatmap {
            layer: Layer::POSIX,
            start: START,
            bin_nanos: SECOND,
            read: vec![],
            written,
        });
        if rank % 2 == 0 {
            add(&mut run, &writes(&format!("rank{rank}.log"), rank, [1, 1024, MILLISECOND]));
        }
    }
    run.push_record(&calls(Direction::Write, "shared.h5", Rank::All, [528, MIB, 528 * MILLISECOND]));
    let mut input = calls(Direction::Read, "input.nml", Rank::One(0), [9, 100, MILLISECOND]);
    input.layer = Layer::STDIO;
    add(&mut run, &input);
    let mut missing = Record::new(Layer::POSIX, Rank::One(0), "/w/missing");
    missing.set(Counter::FAILED_OPENS, 1);
    add(&mut run, &missing);
    run
}

/// A sandbox with each run as the log `ID.iotrace`.
pub(super) fn saved(runs: impl IntoIterator<Item = Run>) -> Sandbox {
    let sandbox = Sandbox::new();
    for run in runs {
        let (name, mut bytes) = (format!("{}.iotrace", run.info.id), Vec::new());
        Log::from(run).write(&mut bytes).expect("the log fits in memory");
        sandbox.write(name, bytes);
    }
    sandbox
}

/// A sandbox with the run as `job.darshan`.
pub(super) fn as_darshans(run: Run) -> Sandbox {
    let sandbox = saved([run]);
    sandbox.cli(["export", ".", "--to", "darshan", "-o", "job.darshan"]).succeeds();
    sandbox
}
