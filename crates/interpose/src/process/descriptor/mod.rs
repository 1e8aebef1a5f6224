//! What is known of one descriptor: its file, its offset, and the stream on it.

mod position;
mod stream;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::counted_as::{AtomicNamed, Named};

pub(crate) use position::{Position, Start, distrust_positions};
pub(crate) use stream::{SEVERAL, StreamState};

/// All zeroes while nothing is known. Aligned so that threads on different descriptors share no cache line.
#[repr(align(128))]
pub(crate) struct Descriptor {
    /// Release and acquire publish the rest.
    pub(super) named: AtomicNamed,
    uses: AtomicU32,
    pub(crate) position: Position,
    pub(crate) stream: StreamState,
}

impl Descriptor {
    pub(crate) const fn new() -> Self {
        Self {
            named: AtomicNamed::new(),
            uses: AtomicU32::new(0),
            position: Position::new(),
            stream: StreamState::new(),
        }
    }

    #[inline(always)]
    pub(super) fn named(&self) -> Option<Named> {
        self.named.load(Acquire)
    }

    /// Changes whenever the number is reassigned.
    pub(crate) fn uses(&self) -> u32 {
        self.uses.load(Relaxed)
    }

    #[inline]
    pub(super) fn clear(&self) -> Option<Named> {
        let named = self.named();
        self.named.store(None, Relaxed);
        self.uses.store(self.uses().wrapping_add(1), Relaxed);
        self.stream.detach();
        self.position.release();
        named
    }
}
