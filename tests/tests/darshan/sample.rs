//! A log that is made up rather than traced, so that every counter of every layer has a value of its own.

use std::path::PathBuf;

use iotrace_counters::trace::Event;
use iotrace_counters::{Counter, Direction, Heatmap, Layer, NANOS_PER_SECOND, Rank, Record, Text, Unit};
use iotrace_logfmt::{Ending, Log, Mount, Process, Run, RunInfo, Schema, Traced};
use iotrace_tests::Sandbox;

/// 2026-01-01T00:00:00Z.
pub(crate) const START: i64 = 1_767_225_600 * NANOS_PER_SECOND;
pub(crate) const FILE: &str = "/scratch/out.dat";

/// A job of two ranks that lasts three seconds and has no records yet.
pub(crate) fn empty_run(id: u64, program: &str) -> Run {
    let mounts = [("/", "ext4"), ("/scratch", "lustre")];
    let info = RunInfo {
        id,
        job_id: id.to_string().into(),
        uid: 1000,
        command: vec![program.into(), "-v".into()],
        directory: "/scratch".into(),
        mpi: true,
        ranks: 2,
        mounts: mounts.map(|(point, fs_type)| Mount { point: point.into(), fs_type: fs_type.into() }).into(),
    };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    run.processes.extend((0..2).map(|rank| Process {
        id: rank.into(),
        rank,
        host: format!("node{rank}").into(),
        start: START,
        end: START + 3 * NANOS_PER_SECOND,
        ending: Ending::Finalized,
        ..Process::default()
    }));
    run
}

pub(crate) fn writes(name: impl Into<Text>, count: i64, size: i64) -> Record {
    let mut record = Record::new(Layer::POSIX, Rank::One(0), name);
    record.set(Counter::WRITES, count);
    record.set(Counter::BYTES_WRITTEN, count * size);
    record.set(Counter::SIZE_WRITE.at(iotrace_counters::size_bin(size)), count);
    record
}

/// Each counter's value is its number: so many, or so many milliseconds.
pub(crate) fn full_run() -> Run {
    let mut run = empty_run(42, "/bin/app");
    for (layer, rank) in
        Layer::BUILT_IN.into_iter().flat_map(|layer| [(layer, Rank::All), (layer, Rank::One(1))])
    {
        let mut record = match layer {
            _ if layer.has_members() => Record::of_member(layer, rank, FILE.as_bytes(), b"/grid"),
            _ => Record::new(layer, rank, FILE),
        };
        for column in layer.columns() {
            let number = i64::from(column.counter.0);
            match column.definition.unit {
                Unit::Count | Unit::Bytes | Unit::Number => record.set(column.counter, number),
                Unit::Nanos => record.set(column.counter, number * 1_000_000),
                Unit::Timestamp => record.set(column.counter, START + number * 1_000_000),
                Unit::Float => record.set_float(column.counter, number as f64 / 8.0),
                Unit::Id => record.set(column.counter, Record::id_of(FILE.as_bytes()) as i64),
            }
        }
        run.push_record(&record);
    }
    for (layer, offset) in [(Layer::POSIX, Some(4096)), (Layer::MPI_IO, None), (Layer::STDIO, Some(0))] {
        let (bin_nanos, read, written) = (NANOS_PER_SECOND / 8, vec![0, 7], vec![1000, 0, 0, 31]);
        run.processes[1].heatmaps.push(Heatmap { layer, start: START, bin_nanos, read, written });
        for (start, direction) in [(START + 1000, Direction::Read), (START + 9000, Direction::Write)] {
            let (record, length, end) = (Record::id_of(FILE.as_bytes()), 512, start + 2000);
            let event = Event { layer, direction, record, offset, length, start, end };
            run.push_event(&Traced { rank: 1, thread: 0, event });
        }
    }
    run
}

pub(crate) fn save(sandbox: &Sandbox, name: &str, run: Run) -> PathBuf {
    let mut bytes = Vec::new();
    Log::from(run).write(&mut bytes).expect("the log fits in memory");
    sandbox.write(name, bytes)
}
