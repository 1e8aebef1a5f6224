//! From a TIME argument to Unix time in nanoseconds.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};

const EXPECTED: &str =
    "expected a date such as 2026-03-14 or 2026-03-14T09:30, or a time ago such as 12h or 7d";

/// A date stands for its start.
pub(crate) fn first(text: &str) -> Result<i64, &'static str> {
    let local = |time: DateTime| time.to_zoned(TimeZone::system());
    let ago = |span: Span| Zoned::now().checked_sub(span.abs());
    let zoned = || text.parse().and_then(local).or_else(|_| text.parse().and_then(ago));
    let time = text.parse::<Timestamp>().or_else(|_| zoned().map(|time| time.timestamp()));
    Ok(time.or(Err(EXPECTED))?.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

/// A date stands for its end.
pub(crate) fn last(text: &str) -> Result<i64, &'static str> {
    match text.parse::<Date>().and_then(Date::tomorrow) {
        Ok(next) if !text.contains(['T', 't', ' ']) => first(&next.to_string()),
        _ => first(text),
    }
}
