//! The output formats of iotrace.

pub mod check;
pub mod diff;
pub mod export;
pub mod html;
mod metric;
pub mod parse;
pub mod scale;
pub mod style;
pub mod summary;
pub mod table;
pub mod units;
pub mod value;
