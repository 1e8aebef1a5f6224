//! How a file is laid out on Lustre.

use iotrace_counters::Text;
use serde::{Deserialize, Serialize};

/// The layout of one file, as one rank or all of them saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Striping {
    /// The id of the file's records.
    pub id: u64,
    /// -1 for all ranks.
    pub rank: i64,
    pub name: Text,
    pub components: Vec<Component>,
}

/// A range of the file with one stripe size. A number is -1 where it is not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Component {
    pub stripe_size: i64,
    /// Lustre's `LLAPI_LAYOUT_*` number.
    pub pattern: i64,
    /// Lustre's `LCME_FL_*` bits.
    pub flags: i64,
    pub start: i64,
    /// -1 for the end of the file.
    pub end: i64,
    pub mirror: i64,
    pub pool: Text,
    /// The storage target of each stripe.
    pub targets: Vec<i64>,
}
