//! A job's totals by host, rank or thread.

use iotrace_analysis::{Share, seconds};
use serde_json::{Value, json};

use crate::table::Table;
use crate::units::{bytes, count, duration, known, or_dash, percent};

pub fn table(shares: &[Share]) -> Table {
    let mut table = Table::new([
        "Host", ">Rank", ">Pid", ">Thread", ">Reads", ">Read", ">Writes", ">Written", ">Time", ">In I/O",
    ]);
    for share in shares {
        let moved = share.moved();
        table.row([
            share.host.to_string(),
            known(share.rank),
            known(share.pid),
            known(share.thread),
            or_dash(moved.reads, count),
            or_dash(moved.bytes_read, bytes),
            or_dash(moved.writes, count),
            or_dash(moved.bytes_written, bytes),
            or_dash(share.io_nanos, duration),
            percent(share.io_share()),
        ]);
    }
    table
}

pub fn json(share: &Share) -> Value {
    let moved = share.moved();
    json!({
        "host": share.host,
        "run_id": share.run.map(|id| format!("{id:016x}")),
        "rank": share.rank,
        "pid": share.pid,
        "thread": share.thread,
        "reads": moved.reads,
        "writes": moved.writes,
        "bytes_read": moved.bytes_read,
        "bytes_written": moved.bytes_written,
        "io_seconds": seconds::of(share.io_nanos),
        "io_share": share.io_share(),
    })
}
