//! Quantities, names and dates as people read them.

pub(crate) use iotrace_analysis::units::*;

/// A dash for what is not known.
pub(crate) fn known(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// A name, or a pattern that stands for several: `out_*.dat (64 names)`.
pub(crate) fn series(name: &str, names: i64, width: usize) -> String {
    let name = shorten(name, width);
    if names > 1 { format!("{name} ({} names)", count(names)) } else { name }
}

/// `512 B`, `4.00 KiB (4,096 B)`.
pub(crate) fn exact_bytes(amount: i64) -> String {
    if amount < 1024 { bytes(amount) } else { format!("{} ({} B)", bytes(amount), count(amount)) }
}

/// Unix time in nanoseconds, in the local time zone: `2026-03-14 09:26:53`.
pub(crate) fn date_time(unix_nanos: i64) -> String {
    local_time(unix_nanos, "%Y-%m-%d %H:%M:%S")
}

pub(crate) fn local_time(unix_nanos: i64, format: &str) -> String {
    let time = jiff::Timestamp::from_nanosecond(unix_nanos.into()).unwrap_or_default();
    time.to_zoned(jiff::tz::TimeZone::system()).strftime(format).to_string()
}
