//! Summaries, findings and comparisons of iotrace logs.

mod fold;

pub use fold::Folding;

mod job;
pub mod overview;
mod seconds;
mod selection;
pub mod summary;
pub mod units;

pub use job::{Gap, Job, Share, Unseen, io_nanos};
pub use selection::Selection;
