//! What we need to know of a datatype: its size, its extent and how it was made.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use iotrace_counters::{Counter, SIZE_EDGES, size_bin};

use super::handle::Handle;

const NAMED: Counter = Counter::COMBINER.at(0);

#[derive(Clone, Copy)]
pub(super) struct Datatype {
    pub(super) size: i64,
    pub(super) extent: i64,
    pub(super) combiner: Option<Counter>,
}

impl Datatype {
    #[inline(always)]
    pub(super) fn extent_bin(self) -> usize {
        // Most are small, and so spare a look at the bins' tables.
        if self.extent <= SIZE_EDGES[0] { 0 } else { size_bin(self.extent) }
    }
}

/// Predefined types that were asked about before. Unlike others, their handles never come to mean something else.
///
/// A row holds a handle above a byte each for the size and the extent. Relaxed: a row stands on its own.
#[derive(Default)]
pub(super) struct PredefinedTypes([AtomicU64; 32]);

impl PredefinedTypes {
    #[inline]
    fn row(&self, handle: Handle) -> &AtomicU64 {
        &self.0[handle.hash(self.0.len())]
    }

    #[inline]
    pub(super) fn get(&self, handle: Handle) -> Option<Datatype> {
        let packed = self.row(handle).load(Relaxed);
        let [extent, size, ..] = packed.to_le_bytes().map(i64::from);
        (packed >> 16 == handle.0 as u64).then_some(Datatype { size, extent, combiner: Some(NAMED) })
    }

    pub(super) fn insert(&self, handle: Handle, Datatype { size, extent, combiner }: Datatype) {
        if combiner == Some(NAMED) && handle.0 >> 48 == 0 && (size | extent) >> 8 == 0 {
            self.row(handle).store((handle.0 as u64) << 16 | (size << 8 | extent) as u64, Relaxed);
        }
    }
}
