//! What a layer is called and how layers stack. Other modules ask here, so that they hold for any layer.
//!
//! The same bytes pass through several layers, so a sum must keep to one level.

use std::cmp::Reverse;
use std::sync::LazyLock;

use iotrace_counters::{Counter, Layer, Totals};

struct Properties {
    library: &'static str,
    /// What the library calls the members of a file, if those are the layer's records.
    members: Option<&'static str>,
    level: u8,
}

fn properties(layer: Layer) -> Properties {
    let (library, members, level) = match layer {
        Layer::Posix => ("POSIX", None, 0),
        Layer::Stdio => ("stdio", None, 0),
        Layer::MpiIo => ("MPI-IO", None, 1),
        Layer::H5f => ("HDF5", None, 2),
        Layer::H5d => ("HDF5", Some("datasets"), 2),
        Layer::PnetcdfFile => ("PnetCDF", None, 2),
        Layer::PnetcdfVar => ("PnetCDF", Some("variables"), 2),
    };
    Properties { library, members, level }
}

/// The library that a layer belongs to.
pub fn library(layer: Layer) -> &'static str {
    properties(layer).library
}

/// How far a layer is from the kernel. A library's level is above those of all that it calls.
pub fn level(layer: Layer) -> u8 {
    properties(layer).level
}

/// Whether the layer's records are datasets or variables, not files.
pub(crate) fn has_datasets(layer: Layer) -> bool {
    properties(layer).members.is_some()
}

/// Whether the layer's library lays files out itself, and keeps datasets in them.
pub(crate) fn is_of_format_library(layer: Layer) -> bool {
    Layer::ALL.into_iter().any(|other| has_datasets(other) && library(other) == library(layer))
}

pub(crate) fn has_counter(layer: Layer, counter: Counter) -> bool {
    counter.definition().is_some_and(|definition| definition.layers.contains(layer))
}

/// Whether a buffer serves the layer's calls, so that only some reach the kernel.
pub(crate) fn is_buffered(layer: Layer) -> bool {
    has_counter(layer, Counter::KERNEL_READS)
}

/// A layer's name in prose and tables, such as `HDF5 datasets`.
pub fn title(layer: Layer) -> &'static str {
    static TITLES: LazyLock<[String; Layer::ALL.len()]> = LazyLock::new(|| {
        Layer::ALL.map(|layer| match properties(layer) {
            Properties { library, members, .. } if is_of_format_library(layer) => {
                format!("{library} {}", members.unwrap_or("files"))
            }
            Properties { library, .. } => library.to_owned(),
        })
    });
    &TITLES[layer as usize]
}

/// A layer's name in baselines, such as `mpiio`. A library's files and datasets share one.
pub fn layer_key(layer: Layer) -> &'static str {
    static KEYS: LazyLock<[String; Layer::ALL.len()]> =
        LazyLock::new(|| Layer::ALL.map(|layer| library(layer).replace('-', "").to_lowercase()));
    &KEYS[layer as usize]
}

/// Sorts layers as tables list them: libraries first, and the kernel's interfaces last.
pub(crate) fn table_order(layer: Layer) -> impl Ord {
    (Reverse(level(layer)), is_buffered(layer), Reverse(library(layer)), layer)
}

/// Sorts a layer before those whose calls can be made inside its own.
pub fn nesting_order(layer: Layer) -> impl Ord {
    Reverse((level(layer), is_buffered(layer)))
}

/// Reads and writes, with none counted twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moved {
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

impl Moved {
    /// In POSIX and stdio.
    pub(crate) fn in_lowest(totals: &[Totals]) -> Self {
        Self::sum(totals.iter().filter(|totals| totals.layer.is_lowest()))
    }

    /// What came closest to the file system: in the lowest of the layers that moved any data.
    pub(crate) fn nearest_storage(totals: &[Totals]) -> Self {
        let active = || totals.iter().filter(|totals| totals.reads > 0 || totals.writes > 0);
        let lowest = active().map(|totals| level(totals.layer)).min();
        Self::sum(active().filter(|totals| Some(level(totals.layer)) == lowest))
    }

    fn sum<'a>(totals: impl Iterator<Item = &'a Totals>) -> Self {
        totals.fold(Self::default(), |sum, totals| Self {
            reads: sum.reads.saturating_add(totals.reads),
            writes: sum.writes.saturating_add(totals.writes),
            bytes_read: sum.bytes_read.saturating_add(totals.bytes_read),
            bytes_written: sum.bytes_written.saturating_add(totals.bytes_written),
        })
    }
}
