//! The regression gate: a baseline of a job's I/O, and the check of a later run against it.

mod baseline;
mod budget;
mod check;
mod comparison;
mod conditions;
mod file;
mod first_format;
mod limits;
mod rules;
mod trades;
mod verdict;

pub(crate) use baseline::Expected;
pub use baseline::{Baseline, LearnError};
pub use file::{BaselineFile, FileError};
pub(crate) use limits::{Limits, Trend};
pub(crate) use verdict::whole_if_possible;
pub use verdict::{Basis, Change, Check, Doubt, Outcome};
