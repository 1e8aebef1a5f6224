//! Darshan's log format, versions 3.00 to 3.41: read into the model of `iotrace-logfmt`, and written from it.
//!
//! Each part of the format has one module that knows its bytes in both directions. [`read`] and [`write`] put
//! the parts together.

#![forbid(unsafe_code)]

mod dxt;
mod error;
mod hash;
mod header;
mod heatmap;
mod job;
mod layout;
mod lustre;
mod module;
mod names;
mod read;
mod region;
mod seconds;
mod write;

pub use error::ReadError;
pub use heatmap::identity as heatmap_identity;
pub use read::{from_bytes, open, skim};
pub use write::{split, write};

pub const EXTENSION: &str = "darshan";
