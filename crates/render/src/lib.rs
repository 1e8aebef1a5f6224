//! The output formats of iotrace.

pub mod activity;
pub mod check;
pub mod diff;
pub mod export;
pub mod findings;
pub mod html;
mod metric;
pub mod parse;
pub mod report;
pub mod rules;
pub mod scale;
pub mod shares;
pub mod style;
pub mod summary;
pub mod table;
pub mod units;
pub mod value;
