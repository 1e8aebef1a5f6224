//! Calls that a running process has started and not ended.

use serde::{Deserialize, Serialize};

use crate::{Direction, Layer, Text};

/// What a call is doing. The numbers are stored in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Activity {
    Read = 0,
    Write = 1,
    Sync = 2,
    Metadata = 3,
    /// A call that names its file by a path, which is not looked at before the kernel has accepted it.
    Path = 4,
    /// A call of a layer above POSIX and stdio.
    Library = 5,
}

impl Activity {
    pub const ALL: [Self; 6] =
        [Self::Read, Self::Write, Self::Sync, Self::Metadata, Self::Path, Self::Library];
}

impl From<Direction> for Activity {
    #[inline(always)]
    fn from(direction: Direction) -> Self {
        direction.pick(Self::Read, Self::Write)
    }
}

/// A call that has started and not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InProgress {
    pub tid: u32,
    pub layer: Layer,
    pub activity: Activity,
    /// Unix time in nanoseconds.
    pub start: i64,
    pub file: Option<Text>,
    /// For [`Activity::Path`]: where the path lies in the process's memory.
    pub path_address: Option<u64>,
}
