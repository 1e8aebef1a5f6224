//! What a layer is called and how layers stack, worked out from its row.
//!
//! The same bytes pass through several layers, so a sum must keep to one level.

use std::cmp::Reverse;
use std::sync::OnceLock;

use iotrace_counters::{Counter, Layer, RecordsOf, Totals};

/// Whether a buffer serves the layer's calls, so that only some reach the kernel.
pub(crate) fn is_buffered(layer: Layer) -> bool {
    layer.has(Counter::KERNEL_READS)
}

/// A layer's name in prose and tables, such as `HDF5 datasets`.
pub fn title(layer: Layer) -> &'static str {
    static TITLES: [OnceLock<String>; Layer::LIMIT] = [const { OnceLock::new() }; _];
    TITLES[layer.index()].get_or_init(|| match layer.definition().records {
        RecordsOf::Files => layer.library().to_owned(),
        RecordsOf::Containers => format!("{} files", layer.library()),
        RecordsOf::Members(word) => format!("{} {word}", layer.library()),
    })
}

/// A layer's name in baselines, such as `mpiio`. A library's files and datasets share one.
pub fn layer_key(layer: Layer) -> &'static str {
    static KEYS: [OnceLock<String>; Layer::LIMIT] = [const { OnceLock::new() }; _];
    KEYS[layer.index()].get_or_init(|| layer.library().replace('-', "").to_lowercase())
}

/// Sorts layers as tables list them: libraries first, and the kernel's interfaces last.
pub(crate) fn table_order(layer: Layer) -> impl Ord {
    (Reverse(layer.level()), is_buffered(layer), Reverse(layer.library()), layer)
}

/// Sorts a layer before those whose calls can be made inside its own.
pub fn nesting_order(layer: Layer) -> impl Ord {
    Reverse((layer.level(), is_buffered(layer)))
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
        let lowest = active().map(|totals| totals.layer.level()).min();
        Self::sum(active().filter(|totals| Some(totals.layer.level()) == lowest))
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
