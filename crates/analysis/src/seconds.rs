//! Times are nanoseconds in the code and seconds in JSON.

use iotrace_counters::NANOS_PER_SECOND;

pub fn of(nanos: i64) -> f64 {
    nanos as f64 / NANOS_PER_SECOND as f64
}

pub(crate) fn serialize<S: serde::Serializer>(nanos: &i64, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(of(*nanos))
}
