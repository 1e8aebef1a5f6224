//! Values that are found once for each time that a library is loaded.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::library::Library;
use crate::sys::{cold_call, guard};

/// An address that belongs to a library, and is found anew if that library is closed and loaded again.
///
/// It is 0 while unknown. Release and acquire publish what it leads to.
pub(crate) struct CachedAddress(AtomicUsize);

impl CachedAddress {
    pub(crate) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    /// Racing threads may each run `find`; all get the same address. A failure is not remembered.
    #[inline(always)]
    pub(crate) fn get(
        &'static self,
        find: impl FnOnce() -> Option<(&'static Library, usize)>,
    ) -> Option<usize> {
        match self.0.load(Acquire) {
            0 => cold_call(|| find().map(|(library, address)| self.keep(library, address))),
            address => Some(address),
        }
    }

    #[inline(never)]
    fn keep(&'static self, library: &Library, address: usize) -> usize {
        library.forget_on_unloading(&self.0);
        self.0.compare_exchange(0, address, AcqRel, Acquire).err().unwrap_or(address)
    }
}

/// As [`CachedAddress`], for any value. Those of earlier loadings are leaked, since a thread may still be reading one.
pub(crate) struct CachedWhileLoaded<T: 'static>(CachedAddress, PhantomData<&'static T>);

impl<T> CachedWhileLoaded<T> {
    pub(crate) const fn new() -> Self {
        Self(CachedAddress::new(), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn get(
        &'static self,
        find: impl FnOnce() -> Option<(&'static Library, T)>,
    ) -> Option<&'static T> {
        let leak = |(library, value)| (library, Box::into_raw(Box::<T>::new(value)).expose_provenance());
        // SAFETY: the address is that of a leaked `T`.
        self.0
            .get(|| guard::isolated(|| find().map(leak))?)
            .map(|address| unsafe { &*ptr::with_exposed_provenance(address) })
    }
}
