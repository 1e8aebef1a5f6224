//! The program's `errno`.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;

use super::tls::zeroed_thread_local;

// SAFETY: zeroes are `None`, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn cached_cell() -> &Cell<Option<&'static Cell<c_int>>>, as "iotrace_errno_cell");

#[inline]
pub(crate) fn get() -> c_int {
    cell().get()
}

#[inline]
pub(crate) fn set(value: c_int) {
    cell().set(value);
}

/// Runs `work`, and puts `errno` back as it was.
#[inline]
pub(crate) fn preserved<T>(work: impl FnOnce() -> T) -> T {
    let saved = get();
    let result = work();
    set(saved);
    result
}

/// The address of `errno` is cached, which spares a call into a page of libc that is cold.
#[inline]
fn cell() -> &'static Cell<c_int> {
    cached_cell().get().unwrap_or_else(|| {
        // SAFETY: libc returns this thread's own `errno`, and a cell stays on its thread.
        let errno = unsafe { &*libc::__errno_location().cast::<Cell<c_int>>() };
        cached_cell().set(Some(errno));
        errno
    })
}
