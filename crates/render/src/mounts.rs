//! A job's totals by file system.

use iotrace_analysis::mounts::MountStats;
use iotrace_analysis::seconds;
use iotrace_counters::Direction::{Read, Write};
use serde_json::{Value, json};

use crate::table::Table;
use crate::units::{bytes, count, duration, known, or_dash, rate};

pub fn table(mounts: &[MountStats]) -> Table {
    let mut table = Table::new([
        "Mount", "Type", ">Names", ">Read", ">Rate", ">Written", ">Rate", ">Other", ">Each", ">Time",
    ]);
    for stats in mounts {
        let moved = |direction| {
            [
                or_dash(stats.transfers[direction as usize].bytes as i64, bytes),
                known(stats.bytes_per_second(direction).map(rate)),
            ]
        };
        let mount = stats.mount.as_ref();
        let start = [
            known(mount.map(|mount| &mount.point)),
            known(mount.map(|mount| &mount.fs_type)),
            count(stats.names),
        ];
        let each = (stats.other_calls > 0.0).then(|| duration((stats.meta_nanos / stats.other_calls) as i64));
        let end = [or_dash(stats.other_calls as i64, count), known(each), duration(stats.nanos() as i64)];
        table.row(start.into_iter().chain(moved(Read)).chain(moved(Write)).chain(end));
    }
    table
}

pub fn json(stats: &MountStats) -> Value {
    let ([read, written], mount) = (stats.transfers, stats.mount.as_ref());
    json!({
        "mount": mount.map(|mount| &mount.point),
        "fs_type": mount.map(|mount| &mount.fs_type),
        "names": stats.names,
        "reads": read.calls as i64,
        "writes": written.calls as i64,
        "bytes_read": read.bytes as i64,
        "bytes_written": written.bytes as i64,
        "read_bytes_per_second": stats.bytes_per_second(Read),
        "write_bytes_per_second": stats.bytes_per_second(Write),
        "other_calls": stats.other_calls as i64,
        "meta_seconds": seconds::of(stats.meta_nanos as i64),
        "sync_seconds": seconds::of(stats.sync_nanos as i64),
        "io_seconds": seconds::of(stats.nanos() as i64),
    })
}
