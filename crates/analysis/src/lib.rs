//! Summaries, findings and comparisons of iotrace logs.
//!
//! A [`Job`] is the model that everything reads. Each public module works out what one command shows, and prints
//! nothing.

#![forbid(unsafe_code)]

pub mod activity;
pub mod diagnosis;
pub mod diff;
mod failures;
mod files;
#[cfg(test)]
mod fixtures;
mod fold;
pub mod gate;
mod job;
pub mod layers;
pub mod overview;
pub mod profile;
mod quantity;
pub mod report;
pub mod scale;
pub mod seconds;
mod selection;
mod software;
pub mod summary;
pub mod units;

pub use files::{FileGroupStats, FileGroups};
use fold::Folding;
use job::io_nanos;
pub use job::{Gap, Job, Unseen, WorkerTotals, dropped_events};
pub use layers::Moved;
pub use quantity::Measure;
pub use selection::Selection;
