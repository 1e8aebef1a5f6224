//! What the calls on a path or a descriptor are counted as, and a form of that which fits an atomic word.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use iotrace_live::state::File;
use iotrace_live::state::Untracked::{self, Excluded, Unnamed};

#[derive(Clone, Copy)]
pub(crate) enum CountedAs {
    File(&'static File),
    Untracked(Untracked),
}

impl CountedAs {
    #[inline(always)]
    pub(crate) fn file(self) -> Option<&'static File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// 0 for `None`, 1 or 2 for an [`Untracked`], or the address of a [`File`]. Only [`pack`] makes such words.
pub(crate) struct AtomicCountedAs(AtomicUsize);

impl AtomicCountedAs {
    pub(crate) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline(always)]
    pub(crate) fn load(&self, order: Ordering) -> Option<CountedAs> {
        match self.0.load(order) {
            // SAFETY: `pack` makes such a word only of a `&'static File`.
            address @ 3.. => Some(CountedAs::File(unsafe { &*ptr::with_exposed_provenance(address) })),
            0 => None,
            kind => Some(CountedAs::Untracked(if kind == 1 { Excluded } else { Unnamed })),
        }
    }

    #[inline(always)]
    pub(crate) fn store(&self, counted_as: Option<CountedAs>, order: Ordering) {
        self.0.store(counted_as.map_or(0, pack), order);
    }

    pub(super) fn store_if_none(&self, counted_as: CountedAs, order: Ordering) {
        let _ = self.0.compare_exchange(0, pack(counted_as), order, Ordering::Relaxed);
    }
}

#[inline(always)]
fn pack(counted_as: CountedAs) -> usize {
    match counted_as {
        CountedAs::Untracked(Excluded) => 1,
        CountedAs::Untracked(Unnamed) => 2,
        CountedAs::File(file) => ptr::from_ref(file).expose_provenance(),
    }
}
