//! Calls that failed, which are counted by kind.

use iotrace_counters::Counter;

/// Each counter, and what one of its calls is called.
pub(crate) const KINDS: [(Counter, &str); 6] = [
    (Counter::FAILED_OPENS, "open"),
    (Counter::FAILED_READS, "read"),
    (Counter::FAILED_WRITES, "write"),
    (Counter::FAILED_STATS, "stat"),
    (Counter::FAILED_SYNCS, "sync"),
    (Counter::FAILED_OTHERS, "other call"),
];

pub(crate) fn counters() -> [Counter; KINDS.len()] {
    KINDS.map(|(counter, _)| counter)
}
