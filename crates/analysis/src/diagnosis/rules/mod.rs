//! The rules. To add one, write its module and list it here, before all the rules whose symptoms it explains.

/// For [`Rule::explains`](super::Rule::explains): these codes, and the symptoms of any cause that cuts a file's
/// accesses into scattered pieces.
macro_rules! with_scatter {
    ($($code:literal),*) => {
        &[$($code,)* "all-ranks-read-same", "random-access", "rereads", "small-writes", "small-reads", "misaligned"]
    };
}

mod aggregators;
mod amplification;
mod chunk_cache;
mod chunk_mismatch;
mod chunks;
mod collective_dropped;
mod cost;
mod failed_calls;
mod file_per_process;
mod fill_values;
mod fsync_heavy;
mod imbalance;
mod import_storm;
mod incomplete;
mod independent_io;
mod late_rank;
mod library_work;
mod loads;
mod metadata_heavy;
mod misaligned;
mod open_flags;
mod random_access;
mod read_ahead;
mod repeated_lookups;
mod repeated_reads;
mod rewrites;
mod slow_outliers;
mod slow_storage;
mod small_calls;
mod straggler;
mod streams;
mod striping;
mod tiny_objects;

pub(super) const INCOMPLETE: &str = incomplete::RULE.code;
pub(super) const SLOW_STORAGE: &str = slow_storage::RULE.code;

/// Causes first.
pub static RULES: &[super::Rule] = &[
    striping::RULE,
    collective_dropped::RULE,
    aggregators::HINTS,
    import_storm::RULE,
    open_flags::SYNCHRONOUS,
    open_flags::DIRECT,
    fsync_heavy::RULE,
    rewrites::HEADER,
    rewrites::FILE,
    fill_values::RULE,
    aggregators::FEW,
    repeated_lookups::REOPENING,
    chunk_cache::RULE,
    chunk_mismatch::RULE,
    tiny_objects::RULE,
    library_work::COMPRESSION,
    library_work::CONVERSION,
    independent_io::RULE,
    amplification::RULE,
    repeated_reads::ALL_RANKS,
    repeated_lookups::RELISTING,
    repeated_lookups::POLLING,
    failed_calls::RULE,
    metadata_heavy::RULE,
    read_ahead::RULE,
    random_access::RULE,
    repeated_reads::REREADS,
    streams::FLUSHES,
    streams::BUFFER,
    small_calls::WRITES,
    small_calls::READS,
    misaligned::RULE,
    file_per_process::RULE,
    imbalance::RULE,
    straggler::RULE,
    late_rank::RULE,
    slow_outliers::RULE,
    slow_storage::RULE,
    incomplete::RULE,
];

/// What nearly every rule needs.
mod prelude {
    pub(super) use iotrace_counters::{Counter, Direction, Layer};

    pub(super) use super::super::caller::Language;
    pub(super) use super::super::rule::RuleCheck;
    pub(super) use super::super::symptom::Symptom;
    pub(super) use super::super::threshold::Amount::{Bytes, Number, Seconds, Share};
    pub(super) use super::super::words::{bytes, call, count, counted, duration, rate, times};
    pub(super) use super::super::{Rule, RuleContext, Severity, Threshold};
    pub(super) use crate::FileGroupStats;
    pub(super) use crate::layers::is_buffered;
    pub(super) use crate::units::percent;
}
