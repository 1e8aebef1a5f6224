//! Summaries, findings and comparisons of iotrace logs.
//!
//! [`logs`] finds logs and loads them as [`Job`]s, the model that everything reads. [`FileGroups`] adds a job's records
//! up by file. Most other public modules work out what one command shows. Nothing here prints.
//!
//! ```
//! use iotrace_analysis::{FileGroups, Job, Selection, logs, summary::Summary};
//!
//! let log = logs::read("../../tests/fixtures/log-v2.iotrace".as_ref())?;
//! let jobs = Job::group([log], &Selection::default());
//! let summary = Summary::of(&FileGroups::by_series(&jobs[0]), 5);
//! assert!(summary.bytes_written > 0);
//! # Ok::<(), logs::LoadError>(())
//! ```

#![forbid(unsafe_code)]

pub mod activity;
pub mod anonymize;
pub mod diagnosis;
pub mod diff;
mod failures;
mod files;
#[cfg(test)]
mod fixtures;
pub mod fleet;
mod fold;
pub mod gate;
mod job;
pub mod layers;
pub mod logs;
pub mod mounts;
pub mod node_counters;
pub mod overview;
pub mod phases;
pub mod profile;
mod quantity;
pub mod regions;
pub mod report;
pub mod scale;
pub mod seconds;
mod selection;
pub mod sites;
mod software;
pub mod steps;
pub mod summary;
pub mod units;

pub use files::{FileGroupStats, FileGroups};
use fold::Folding;
use job::io_nanos;
pub use job::{Gap, Job, Launch, Unseen, WithSharedFiles, WorkerTotals, dropped_events};
pub use layers::Moved;
pub use quantity::Measure;
pub use selection::Selection;
