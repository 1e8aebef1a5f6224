//! Summaries, findings and comparisons of iotrace logs.

pub mod diagnosis;
mod fold;

pub use fold::Folding;

pub mod activity;
pub mod diff;
pub mod gate;
mod job;
pub mod overview;
pub mod profile;
mod quantity;
pub mod report;
pub mod scale;
mod seconds;
mod selection;
pub mod summary;
mod survey;
pub mod units;

pub use job::{Gap, Job, Share, Unseen, io_nanos};
pub use selection::Selection;
pub use survey::{Survey, Usage};
