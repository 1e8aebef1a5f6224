//! The output formats of iotrace.

pub mod style;
pub mod table;
pub mod units;
