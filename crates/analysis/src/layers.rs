//! How layers stack. The same bytes pass through several, so a sum must keep to one level.

use iotrace_counters::{Layer, Totals};

/// The layers whose records are HDF5 datasets or PnetCDF variables, not files.
pub(crate) const OF_DATASETS: &[Layer] = &[Layer::H5d, Layer::PnetcdfVar];

pub(crate) fn has_datasets(layer: Layer) -> bool {
    OF_DATASETS.contains(&layer)
}

/// How far a layer is from the kernel. Layers of one level never call each other.
pub(crate) fn level(layer: Layer) -> usize {
    match layer {
        Layer::Posix | Layer::Stdio => 0,
        Layer::MpiIo => 1,
        Layer::H5f | Layer::H5d | Layer::PnetcdfFile | Layer::PnetcdfVar => 2,
    }
}

/// A layer's place in a table: libraries first, and the kernel's interfaces last.
pub(crate) fn table_order(layer: Layer) -> usize {
    let upper = [Layer::PnetcdfFile, Layer::PnetcdfVar, Layer::H5f, Layer::H5d, Layer::MpiIo, Layer::Posix];
    upper.iter().position(|&known| known == layer).unwrap_or(upper.len())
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
