//! A reference to a value that lives for ever, which threads can replace and clear.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// Zeroes are `None`. Release and acquire publish the value's fields.
pub(crate) struct AtomicRef<T: 'static>(AtomicPtr<()>, PhantomData<&'static T>);

impl<T> Default for AtomicRef<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> AtomicRef<T> {
    pub(crate) const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    pub(crate) fn get(&self) -> Option<&'static T> {
        // SAFETY: all that is ever stored is null or a `&'static T`.
        unsafe { self.0.load(Acquire).cast::<T>().as_ref() }
    }

    /// Returns whether there was a value.
    pub(crate) fn replace(&self, value: Option<&'static T>) -> bool {
        !self.0.swap(value.map_or(ptr::null_mut(), address_of), AcqRel).is_null()
    }

    /// Returns whether it now holds `value`.
    pub(crate) fn set_if_none(&self, value: &'static T) -> bool {
        let held = self.0.compare_exchange(ptr::null_mut(), address_of(value), AcqRel, Acquire).err();
        held.is_none_or(|held| held == address_of(value))
    }

    pub(crate) fn watch_for(&'static self, value: &'static T) -> RefWatch {
        RefWatch(&self.0, address_of(value))
    }
}

fn address_of<T>(value: &T) -> *mut () {
    ptr::from_ref(value).cast_mut().cast()
}

/// Tells whether an [`AtomicRef`] holds one certain value, to code that need not know its type.
#[derive(Clone, Copy)]
pub(crate) struct RefWatch(&'static AtomicPtr<()>, *mut ());

impl RefWatch {
    /// Relaxed: nothing is read through the pointer.
    #[inline(always)]
    pub(crate) fn holds(self) -> bool {
        self.0.load(Relaxed) == self.1
    }
}
