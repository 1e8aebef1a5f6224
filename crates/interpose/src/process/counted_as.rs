//! What the calls on a path or a descriptor are counted as, and a form of that which fits an atomic word.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use iotrace_counters::state::{File, Untracked};

#[derive(Clone, Copy)]
pub(crate) enum Named {
    File(&'static File),
    Untracked(Untracked),
}

impl Named {
    #[inline(always)]
    pub(crate) fn file(self) -> Option<&'static File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// Only this file makes such words, so they are valid: 0 for `None`,
/// one more than an [`Untracked`], or the address of a [`File`].
#[derive(Clone, Copy)]
pub(super) struct PackedNamed(usize);

const _: () = assert!(Untracked::Excluded as usize == 0 && Untracked::Unnamed as usize == 1);

impl PackedNamed {
    #[inline(always)]
    pub(super) fn new(named: Option<Named>) -> Self {
        Self(match named {
            None => 0,
            Some(Named::Untracked(kind @ (Untracked::Excluded | Untracked::Unnamed))) => kind as usize + 1,
            Some(Named::File(file)) => ptr::from_ref(file).expose_provenance(),
        })
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<Named> {
        if self.0 > 2 {
            // SAFETY: `new` makes such a word only of a `&'static File`.
            return Some(Named::File(unsafe { &*ptr::with_exposed_provenance::<File>(self.0) }));
        }
        self.untracked().map(Named::Untracked)
    }

    #[inline(always)]
    fn untracked(self) -> Option<Untracked> {
        let number = self.0.wrapping_sub(1);
        (number < 2).then_some(if number == 0 { Untracked::Excluded } else { Untracked::Unnamed })
    }
}

/// Zeroes are `None`.
#[derive(Default)]
pub(crate) struct AtomicNamed(AtomicUsize);

impl AtomicNamed {
    pub(crate) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline(always)]
    pub(crate) fn load(&self, order: Ordering) -> Option<Named> {
        PackedNamed(self.0.load(order)).get()
    }

    /// `None` for a file too.
    #[inline(always)]
    pub(super) fn load_untracked(&self, order: Ordering) -> Option<Untracked> {
        PackedNamed(self.0.load(order)).untracked()
    }

    #[inline(always)]
    pub(crate) fn store(&self, named: Option<Named>, order: Ordering) {
        self.0.store(PackedNamed::new(named).0, order);
    }

    pub(super) fn store_if_none(&self, named: Named, order: Ordering) {
        let _ = self.0.compare_exchange(0, PackedNamed::new(Some(named)).0, order, Ordering::Relaxed);
    }
}
