//! The human units, for the floats that rules work with.

use iotrace_counters::Direction;

use crate::units;

pub(super) fn bytes(bytes: f64) -> String {
    units::bytes(bytes.round() as i64)
}

pub(super) fn duration(nanos: f64) -> String {
    units::duration(nanos as i64)
}

pub(super) fn count(number: f64) -> String {
    units::count(number.round() as i64)
}

pub(super) fn counted(number: f64, noun: &str) -> String {
    units::counted(number.round() as i64, noun)
}

pub(super) fn rate(bytes: f64, nanos: f64) -> String {
    units::rate(bytes / nanos.max(1.0) * iotrace_counters::NANOS_PER_SECOND as f64)
}

/// `3.5 times`, `1,200 times`.
pub(super) fn times(ratio: f64) -> String {
    let number = if ratio < 9.95 { format!("{ratio:.1}") } else { count(ratio) };
    format!("{} times", number.trim_end_matches(".0"))
}

pub(super) fn call(direction: Direction) -> &'static str {
    direction.pick("read", "write")
}
