//! Summaries, findings and comparisons of iotrace logs.

mod fold;

pub use fold::Folding;

mod job;
mod selection;
pub mod units;

pub use job::{Gap, Job, Share, Unseen, io_nanos};
pub use selection::Selection;
