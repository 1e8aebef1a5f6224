//! The figures that darshan-parser derives from a log, by its formulas: totals, file counts and performance.

mod classic;
mod heatmaps;
mod module;

pub use classic::{ClassicRecord, ClassicValue, classic_records};
pub use heatmaps::{Bin, bins, heatmaps};
pub use module::{FileClass, Module, Performance};
