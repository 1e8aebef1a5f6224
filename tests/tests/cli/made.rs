//! Logs made by hand, for figures that no real run repeats.

use std::path::PathBuf;

use iotrace_counters::{Counter, Layer, NANOS_PER_SECOND, Rank, Record, Totals};
use iotrace_logfmt::{Ending, Log, Mount, Process, Run, RunInfo, Schema};
use iotrace_tests::Sandbox;

pub(crate) const START: i64 = 1_700_000_000 * NANOS_PER_SECOND;
pub(crate) const MILLISECOND: i64 = 1_000_000;

pub(crate) fn record(layer: Layer, rank: Rank, name: &str, values: &[(Counter, i64)]) -> Record {
    let mut record = Record::new(layer, rank, name);
    values.iter().for_each(|&(counter, value)| record.set(counter, value));
    record
}

/// One POSIX write of `bytes` that took `millis`.
pub(crate) fn write(rank: u32, name: &str, bytes: i64, millis: i64) -> Record {
    let values = [
        (Counter::WRITES, 1),
        (Counter::BYTES_WRITTEN, bytes),
        (Counter::F_WRITE_TIME, millis * MILLISECOND),
        (Counter::MAX_BYTE_WRITTEN, bytes - 1),
    ];
    record(Layer::POSIX, Rank::One(rank), name, &values)
}

/// A launch of one rank that opens so many files and writes to each.
pub(crate) fn writing_files(files: usize) -> Run {
    let mut records: Vec<_> = (0..files).map(|file| write(0, &format!("/work/{file}"), 5, 1)).collect();
    records.iter_mut().for_each(|record| record.set(Counter::OPENS, 1));
    launch("1", 1, 1, &records)
}

/// An MPI launch of one second in `/work`.
pub(crate) fn launch(job_id: &str, id: u64, ranks: u32, records: &[Record]) -> Run {
    let info = RunInfo {
        id,
        job_id: job_id.into(),
        uid: 1000,
        command: vec!["./app".into(), "two words".into()],
        directory: "/work".into(),
        mpi: true,
        ranks,
        mounts: vec![Mount { point: "/work".into(), fs_type: "lustre".into() }],
    };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    run.processes = (0..ranks)
        .map(|rank| Process {
            id: id << 32 | u64::from(rank),
            rank,
            host: "node1".into(),
            start: START,
            end: START + NANOS_PER_SECOND,
            ending: Ending::Finalized,
            ..Process::default()
        })
        .collect();
    for record in records {
        run.push_record(record);
        if let Some(process) = run.processes.get_mut(record.rank.number().max(0) as usize) {
            Totals::of(record).add_to(&mut process.totals);
        }
    }
    run
}

pub(crate) fn bytes_of(run: Run) -> Vec<u8> {
    let mut bytes = Vec::new();
    Log::from(run).write(&mut bytes).unwrap();
    bytes
}

pub(crate) fn save(sandbox: &Sandbox, name: &str, run: Run) -> PathBuf {
    sandbox.write(name, bytes_of(run))
}

/// A sandbox that holds `job.iotrace`.
pub(crate) fn holding(run: Run) -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, "job.iotrace", run);
    sandbox
}
