//! The regions that a program named.

use iotrace_counters::Text;
use serde::{Deserialize, Serialize};

/// One process's totals of a region, with those of the regions inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// The names of the regions around it, and then its own.
    pub path: Vec<Text>,
    pub entries: i64,
    pub nanos: i64,
    /// In the outermost calls.
    pub io_nanos: i64,
    /// Reads, then writes, in POSIX and stdio.
    pub calls: [i64; 2],
    pub bytes: [i64; 2],
    /// Only beside a per-call trace.
    pub visits: Vec<Visit>,
}

/// One stay in a region. Times are Unix time in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    pub thread: u32,
    pub start: i64,
    pub end: i64,
}
