//! Why a log can't be read, and what is missing from one that can.

use std::io;

use crate::FORMAT_VERSION;
use crate::budget::{FREE_MEMORY, MEMORY_PER_BYTE};
use crate::read::MAX_FILE_LEN;

/// Nothing could be read. Messages follow the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not an iotrace log")]
    Foreign,
    #[error(
        "the log has format version {0}, and this iotrace reads up to {FORMAT_VERSION}: use a newer iotrace"
    )]
    Newer(u32),
    #[error("the file is over the limit of {} GiB for a log", MAX_FILE_LEN >> 30)]
    TooLarge,
    #[error(
        "its descriptions would take more memory than the limit of {} MiB plus {MEMORY_PER_BYTE} times their stored size",
        FREE_MEMORY >> 20
    )]
    TooMuchMemory,
    #[error("it holds more records than the limit for a log of its size")]
    TooManyRecords,
    #[error("the log is damaged beyond use: {0}")]
    Ruined(Damage),
}

/// A part of a log that was lost. The rest is intact.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("bytes {from} to {to}, {holding}, are lost: {cause}")]
    Section { from: usize, to: usize, holding: &'static str, cause: &'static str },
    #[error("it is cut short, so records may be missing")]
    Truncated,
    #[error("the description of a run is lost: its command, job id and number of ranks are unknown")]
    Undescribed,
    #[error("two logs hold some of the same processes; only the first is used")]
    Overlap,
    /// Found by an earlier reader, or by the reader of another format.
    #[error("{0}")]
    Other(String),
}
