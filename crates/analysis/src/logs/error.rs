//! Why logs can't be loaded.

use std::error::Error;
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use iotrace_counters::Text;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{path}: {problem}")]
    Path { path: Text, problem: String },
    #[error(transparent)]
    RunningJob(Box<dyn Error + Send + Sync>),
}

impl LoadError {
    pub(super) fn at(path: &Path, problem: impl Display) -> Self {
        Self::Path { path: path.as_os_str().as_bytes().into(), problem: problem.to_string() }
    }

    pub fn no_log_in(folder: &Path) -> Self {
        Self::at(folder, "the folder holds no .iotrace or .darshan log")
    }
}
