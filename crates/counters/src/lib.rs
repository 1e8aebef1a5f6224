//! What iotrace counts: the model that the library, the log and every reader share.
//!
//! A [`Record`] holds the [`Counter`]s of one file in one [`Layer`]. Each counter has a [`Definition`], which says
//! how two values merge, so threads, ranks and logs are all added up by [`Record::merge`].
//!
//! ```
//! use iotrace_counters::{Counter, Layer, Rank, Record};
//!
//! let mut first = Record::new(Layer::POSIX, Rank::One(0), "/scratch/out");
//! first.set(Counter::BYTES_WRITTEN, 100);
//! let mut total = first.clone();
//! total.merge(&first);
//! assert_eq!(total.get(Counter::BYTES_WRITTEN), 200);
//! ```
#![forbid(unsafe_code)]

mod brief;
pub mod glob;
mod heatmap;
mod in_progress;
mod merge;
pub mod open_flags;
mod record;
mod schema;
pub mod size;
mod text;
mod totals;
pub mod trace;
pub mod varint;

pub use brief::{Brief, MEMORY_ALIGNMENT, OnlyAccess};
pub use heatmap::{Heatmap, spread};
pub use in_progress::{Activity, InProgress};
pub use record::{Kind, NOT_MEASURED, Rank, Record, Tallied};
pub use schema::{
    Column, Counter, Definition, Direction, Family, LATENCY_EDGES, Layer, LayerDefinition, Layers, Merge,
    RecordsOf, SIZE_EDGES, Unit, latency_bin, size_bin,
};
pub use text::{Text, is_unprintable};
pub use totals::Totals;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;
