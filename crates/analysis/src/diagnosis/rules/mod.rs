//! The rules. To add one, write its module and list it here, before all the rules whose symptoms it explains.

/// For [`Rule::explains`](super::Rule::explains): these codes, and the symptoms of any cause that cuts a file's
/// accesses into scattered pieces.
macro_rules! with_scatter {
    ($($code:literal),*) => {
        &[$($code,)* "all-ranks-read-same", "random-access", "rereads", "small-writes", "small-reads", "misaligned"]
    };
}

mod amplification;
mod chunk_mismatch;
mod collective_dropped;
mod cost;
mod failed_calls;
mod file_per_process;
mod fsync_heavy;
mod imbalance;
mod incomplete;
mod independent_io;
mod loads;
mod metadata_heavy;
mod misaligned;
mod random_access;
mod repeated_reads;
mod slow_outliers;
mod small_calls;
mod straggler;

/// Causes first.
pub static RULES: &[super::Rule] = &[
    collective_dropped::RULE,
    chunk_mismatch::RULE,
    independent_io::RULE,
    amplification::RULE,
    repeated_reads::ALL_RANKS,
    failed_calls::RULE,
    metadata_heavy::RULE,
    fsync_heavy::RULE,
    random_access::RULE,
    repeated_reads::REREADS,
    small_calls::WRITES,
    small_calls::READS,
    misaligned::RULE,
    file_per_process::RULE,
    imbalance::RULE,
    straggler::RULE,
    slow_outliers::RULE,
    incomplete::RULE,
];

/// What nearly every rule needs.
mod prelude {
    pub(super) use iotrace_counters::{Counter, Direction, Layer};

    pub(super) use super::super::rule::RuleCheck;
    pub(super) use super::super::symptom::Symptom;
    pub(super) use super::super::threshold::Amount::{Bytes, Number, Seconds, Share};
    pub(super) use super::super::words::{bytes, call, count, counted, duration, times};
    pub(super) use super::super::{Rule, RuleContext, Severity, Threshold};
    pub(super) use crate::FileGroupStats;
    pub(super) use crate::layers::is_buffered;
    pub(super) use crate::units::percent;
}
