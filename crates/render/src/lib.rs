//! The output formats of iotrace.

pub mod export;
pub mod html;
pub mod parse;
pub mod style;
pub mod summary;
pub mod table;
pub mod units;
pub mod value;
