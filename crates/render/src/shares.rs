//! A job's totals by host, rank or thread.

use iotrace_analysis::Share;
use iotrace_counters::{NANOS_PER_SECOND, Totals};
use serde_json::{Value, json};

use crate::table::Table;
use crate::units::{bytes, count, duration, or_dash, percent};

/// Calls and bytes are those of POSIX and stdio, since the layers above move the same bytes.
fn lowest(share: &Share, figure: fn(&Totals) -> i64) -> i64 {
    share.totals.iter().filter(|totals| totals.layer.is_lowest()).map(figure).fold(0, i64::saturating_add)
}

pub fn table(shares: &[Share]) -> Table {
    let mut table = Table::new([
        "Host", ">Rank", ">Pid", ">Thread", ">Reads", ">Read", ">Writes", ">Written", ">Time", ">In I/O",
    ]);
    for share in shares {
        let number = |number: Option<u32>| number.map_or("-".to_owned(), |number| number.to_string());
        table.row([
            share.host.to_string(),
            number(share.rank),
            number(share.pid),
            number(share.thread),
            or_dash(lowest(share, |totals| totals.reads), count),
            or_dash(lowest(share, |totals| totals.bytes_read), bytes),
            or_dash(lowest(share, |totals| totals.writes), count),
            or_dash(lowest(share, |totals| totals.bytes_written), bytes),
            or_dash(share.io_nanos, duration),
            percent(share.io_share()),
        ]);
    }
    table
}

pub fn json(share: &Share) -> Value {
    json!({
        "host": share.host,
        "run_id": share.run.map(|id| format!("{id:016x}")),
        "rank": share.rank,
        "pid": share.pid,
        "thread": share.thread,
        "reads": lowest(share, |totals| totals.reads),
        "writes": lowest(share, |totals| totals.writes),
        "bytes_read": lowest(share, |totals| totals.bytes_read),
        "bytes_written": lowest(share, |totals| totals.bytes_written),
        "io_seconds": share.io_nanos as f64 / NANOS_PER_SECOND as f64,
        "io_share": share.io_share(),
    })
}
