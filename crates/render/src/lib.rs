//! The output formats of iotrace.

pub mod html;
pub mod style;
pub mod table;
pub mod units;
