//! A job's totals by host, rank or thread.

use iotrace_analysis::{WorkerTotals, seconds};
use serde_json::{Value, json};

use crate::table::Table;
use crate::units::{bytes, count, duration, known, or_dash, percent};

pub fn table(workers: &[WorkerTotals]) -> Table {
    let mut table = Table::new([
        "Host", ">Rank", ">Pid", ">Thread", ">Reads", ">Read", ">Writes", ">Written", ">Time", ">In I/O",
    ]);
    for worker in workers {
        let moved = worker.moved();
        table.row([
            worker.host.to_string(),
            known(worker.rank),
            known(worker.pid),
            known(worker.thread),
            or_dash(moved.reads, count),
            or_dash(moved.bytes_read, bytes),
            or_dash(moved.writes, count),
            or_dash(moved.bytes_written, bytes),
            or_dash(worker.io_nanos, duration),
            percent(worker.io_share()),
        ]);
    }
    table
}

pub fn json(worker: &WorkerTotals) -> Value {
    let moved = worker.moved();
    json!({
        "host": worker.host,
        "run_id": worker.run.map(|id| format!("{id:016x}")),
        "rank": worker.rank,
        "pid": worker.pid,
        "thread": worker.thread,
        "reads": moved.reads,
        "writes": moved.writes,
        "bytes_read": moved.bytes_read,
        "bytes_written": moved.bytes_written,
        "io_seconds": seconds::of(worker.io_nanos),
        "io_share": worker.io_share(),
    })
}
