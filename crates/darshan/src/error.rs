//! Why a log, or one region of it, can't be read.

use std::io;

use crate::read::MAX_FILE_LEN;
use crate::region::{FREE_LEN, MAX_RATIO};

/// Nothing could be read. Messages follow the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a Darshan log")]
    Foreign,
    #[error(
        "the log has Darshan's format {0}, and iotrace reads 3.00 to 3.41: use the darshan-parser of that release"
    )]
    Version(String),
    #[error("the whole Darshan log is compressed with {0}: unpack it first")]
    Packed(&'static str),
    #[error("the file is over the limit of {} GiB for a log", MAX_FILE_LEN >> 30)]
    TooLarge,
    #[error(
        "the Darshan log would inflate by more than the limit of {} MiB plus {MAX_RATIO} times its size",
        FREE_LEN >> 20
    )]
    Inflates,
    #[error("the Darshan log is damaged beyond use: {0}")]
    Ruined(String),
}

/// Why the rest of a region is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the file is cut short")]
    Truncated,
    #[error("the compressed data is corrupt")]
    Corrupt,
    #[error("{0}")]
    Malformed(&'static str),
    /// The whole log is refused.
    #[error("it inflates too far")]
    OverBudget,
}
