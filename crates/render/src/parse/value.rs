//! A counter's value as it is shown: times in seconds, timestamps counted from the start of the run.

use iotrace_analysis::seconds;
use iotrace_counters::{Column, NANOS_PER_SECOND, Record, Unit};
use iotrace_logfmt::Run;
use serde::{Serialize, Serializer};

/// In JSON an id is a string, since many readers keep only 53 bits of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Integer(i64),
    Id(u64),
    /// Shown in seconds.
    Nanos(i64),
    Float(f64),
    /// Not measured: -1 in rows, `null` in JSON.
    Missing(Unit),
}

impl Value {
    /// `start` is that of `run`.
    pub(super) fn of(run: &Run, start: i64, record: &Record, column: &Column) -> Self {
        Self::new(column.definition.unit, run.measured(record, column.counter), start)
    }

    pub(super) fn new(unit: Unit, value: Option<i64>, start: i64) -> Self {
        let Some(value) = value else { return Self::Missing(unit) };
        match unit {
            Unit::Count | Unit::Bytes | Unit::Number => Self::Integer(value),
            Unit::Id => Self::Id(value as u64),
            Unit::Timestamp if value != 0 => Self::Nanos(value.saturating_sub(start)),
            Unit::Timestamp | Unit::Nanos => Self::Nanos(value),
            Unit::Float => Self::Float(f64::from_bits(value as u64)),
        }
    }

    /// Appends it as darshan-parser prints it: floats with six decimals.
    pub(super) fn push_to(self, out: &mut Vec<u8>) {
        let mut digits = itoa::Buffer::new();
        match self {
            Self::Integer(0) => out.push(b'0'),
            Self::Integer(value) => out.extend_from_slice(digits.format(value).as_bytes()),
            Self::Id(value) => out.extend_from_slice(digits.format(value).as_bytes()),
            Self::Nanos(nanos) => {
                let micros = (nanos.unsigned_abs() + 500) / 1000;
                out.extend((nanos < 0).then_some(b'-'));
                out.extend_from_slice(digits.format(micros / 1_000_000).as_bytes());
                out.push(b'.');
                out.extend_from_slice(&digits.format(1_000_000 + micros % 1_000_000).as_bytes()[1..]);
            }
            Self::Float(0.0) => Self::Nanos(0).push_to(out),
            Self::Float(value) => out.extend_from_slice(format!("{value:.6}").as_bytes()),
            Self::Missing(Unit::Nanos | Unit::Timestamp | Unit::Float) => {
                Self::Nanos(-NANOS_PER_SECOND).push_to(out)
            }
            // Ids are unsigned, and 0 is none.
            Self::Missing(Unit::Id) => out.push(b'0'),
            Self::Missing(_) => Self::Integer(-1).push_to(out),
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = Vec::new();
        self.push_to(&mut text);
        out.pad(&String::from_utf8_lossy(&text))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Integer(value) => out.serialize_i64(value),
            Self::Id(value) => out.collect_str(&value),
            Self::Nanos(nanos) => out.serialize_f64(seconds::of(nanos)),
            Self::Float(value) => out.serialize_f64(value),
            Self::Missing(_) => out.serialize_none(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_print_as_darshan_parser_prints_them() {
        let shown = |unit, value| Value::new(unit, value, 1_000_000_000).to_string();
        assert_eq!(shown(Unit::Nanos, Some(1_999_999_600)), "2.000000");
        assert_eq!(shown(Unit::Timestamp, Some(1_000_012_345)), "0.000012");
        assert_eq!(shown(Unit::Timestamp, Some(0)), "0.000000");
        assert_eq!(shown(Unit::Id, Some(-1)), "18446744073709551615");
        assert_eq!(shown(Unit::Float, Some(2.5_f64.to_bits() as i64)), "2.500000");
        assert_eq!([Unit::Count, Unit::Nanos].map(|unit| shown(unit, None)), ["-1", "-1.000000"]);
    }
}
