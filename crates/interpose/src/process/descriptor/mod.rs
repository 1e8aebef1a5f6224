//! What is known of one descriptor: its file, its offset, and the stream on it.

mod position;
mod stream;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::counted_as::{AtomicCountedAs, CountedAs};

pub(crate) use position::{InitialOffset, Position, distrust_positions, sharing_positions};
pub(crate) use stream::{SEVERAL, StreamState};

/// All zeroes while nothing is known. Aligned so that threads on different descriptors share no cache line.
#[repr(align(128))]
pub(crate) struct Descriptor {
    /// Release and acquire publish the rest.
    pub(super) counted_as: AtomicCountedAs,
    uses: AtomicU32,
    pub(crate) position: Position,
    pub(crate) stream: StreamState,
}

impl Descriptor {
    pub(crate) const fn new() -> Self {
        Self {
            counted_as: AtomicCountedAs::new(),
            uses: AtomicU32::new(0),
            position: Position::new(),
            stream: StreamState::new(),
        }
    }

    #[inline(always)]
    pub(super) fn counted_as(&self) -> Option<CountedAs> {
        self.counted_as.load(Acquire)
    }

    /// Changes whenever the number is reassigned.
    pub(crate) fn uses(&self) -> u32 {
        self.uses.load(Relaxed)
    }

    #[inline]
    pub(super) fn clear(&self) -> Option<CountedAs> {
        let counted_as = self.counted_as();
        self.counted_as.store(None, Relaxed);
        self.uses.store(self.uses().wrapping_add(1), Relaxed);
        self.stream.detach();
        self.position.release();
        counted_as
    }
}
