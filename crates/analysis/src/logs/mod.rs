//! Finds logs of either format, and loads them as jobs. What a user should hear of goes to an [`Observer`].

mod by_id;
mod catalog;
mod error;
mod find;
mod load;
mod log_folder;
mod read;

pub use by_id::{is_within_job, latest_with_id, logs_of_job};
pub use catalog::{Catalog, FoundJob, JobLabel, jobs_in_set};
pub use error::LoadError;
pub use find::{is_named_as_darshans, is_named_as_log, is_own_file, named_by, of_job, under, under_each};
pub use load::{RunningJob, named_jobs, newest_job};
pub use log_folder::LogFolder;
pub use read::{Observer, is_log, read, read_all, read_intact};
