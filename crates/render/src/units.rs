//! Quantities, names and dates as people read them.

pub(crate) use iotrace_analysis::units::*;

/// A dash for what is not known.
pub(crate) fn known(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// Unix time in nanoseconds, in the local time zone: `2026-03-14 09:26:53`.
pub(crate) fn date_time(unix_nanos: i64) -> String {
    local_time(unix_nanos, "%Y-%m-%d %H:%M:%S")
}

pub(crate) fn local_time(unix_nanos: i64, format: &str) -> String {
    let time = jiff::Timestamp::from_nanosecond(unix_nanos.into()).unwrap_or_default();
    time.to_zoned(jiff::tz::TimeZone::system()).strftime(format).to_string()
}
