//! What iotrace counts: the schema, records and their one merge.

mod brief;
pub mod glob;
mod heatmap;
mod merge;
mod record;
mod schema;
pub mod size;
pub mod state;
mod text;
mod totals;
pub mod trace;
pub mod varint;

pub use brief::{Brief, OnlyAccess};
pub use heatmap::Heatmap;
pub use record::{Kind, NOT_MEASURED, Rank, Record, Tallied};
pub use schema::{
    Column, Counter, Definition, Direction, Family, LATENCY_EDGES, Layer, Layers, Merge, SIZE_EDGES, Unit,
    latency_bin, size_bin,
};
pub use text::Text;
pub use totals::Totals;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;
