//! A value of several words that a jump out of a signal handler can't leave half written.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::num::NonZeroUsize;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

#[repr(C)]
pub(super) struct Keyed<T> {
    /// 0 unless `value` is whole.
    key: Cell<usize>,
    value: Cell<MaybeUninit<T>>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { key: Cell::new(0), value: Cell::new(MaybeUninit::uninit()) }
    }
}

impl<T: Copy> Keyed<T> {
    #[inline(always)]
    pub(super) fn get(&self, key: NonZeroUsize) -> Option<T> {
        // SAFETY: there is a key only while the value is whole.
        (self.key.get() == key.get()).then(|| unsafe { self.value.get().assume_init() })
    }

    #[inline(always)]
    pub(super) fn set(&self, key: NonZeroUsize, value: T) {
        while_unset(&self.key, || {
            self.value.set(MaybeUninit::new(value));
            key.get()
        });
    }
}

/// Runs `change` with `mark` at its default, and then stores the result there. If `change` is cut short, the mark
/// so tells that what it guards is not to be used.
#[inline(always)]
pub(super) fn while_unset<M: Default>(mark: &Cell<M>, change: impl FnOnce() -> M) {
    mark.set(M::default());
    // The fences keep the three steps in order, as a signal handler on this thread sees them.
    compiler_fence(SeqCst);
    let new = change();
    compiler_fence(SeqCst);
    mark.set(new);
}
