//! What the calls on a path or a descriptor are counted as, and a form of that which fits an atomic word.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use iotrace_counters::state::File;
use iotrace_counters::state::Untracked::{self, Excluded, Unnamed};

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

/// Only this file makes such words, so they are valid: 0 for `None`,
/// one more than an [`Untracked`], or the address of a [`File`].
#[derive(Clone, Copy)]
pub(super) struct PackedCountedAs(usize);

const _: () = assert!(Excluded as usize == 0 && Unnamed as usize == 1);

impl PackedCountedAs {
    #[inline(always)]
    pub(super) fn new(counted_as: Option<CountedAs>) -> Self {
        Self(match counted_as {
            None => 0,
            Some(CountedAs::Untracked(kind @ (Excluded | Unnamed))) => kind as usize + 1,
            Some(CountedAs::File(file)) => ptr::from_ref(file).expose_provenance(),
        })
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<CountedAs> {
        if self.0 > 2 {
            // SAFETY: `new` makes such a word only of a `&'static File`.
            return Some(CountedAs::File(unsafe { &*ptr::with_exposed_provenance::<File>(self.0) }));
        }
        self.untracked().map(CountedAs::Untracked)
    }

    #[inline(always)]
    fn untracked(self) -> Option<Untracked> {
        let number = self.0.wrapping_sub(1);
        (number < 2).then_some(if number == 0 { Excluded } else { Unnamed })
    }
}

/// Zeroes are `None`.
pub(crate) struct AtomicCountedAs(AtomicUsize);

impl AtomicCountedAs {
    pub(crate) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline(always)]
    pub(crate) fn load(&self, order: Ordering) -> Option<CountedAs> {
        PackedCountedAs(self.0.load(order)).get()
    }

    /// `None` for a file too.
    #[inline(always)]
    pub(super) fn load_untracked(&self, order: Ordering) -> Option<Untracked> {
        PackedCountedAs(self.0.load(order)).untracked()
    }

    #[inline(always)]
    pub(crate) fn store(&self, counted_as: Option<CountedAs>, order: Ordering) {
        self.0.store(PackedCountedAs::new(counted_as).0, order);
    }

    pub(super) fn store_if_none(&self, counted_as: CountedAs, order: Ordering) {
        let _ =
            self.0.compare_exchange(0, PackedCountedAs::new(Some(counted_as)).0, order, Ordering::Relaxed);
    }
}
