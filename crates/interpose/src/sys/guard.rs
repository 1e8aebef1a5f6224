//! Keeps our own work from showing in the program: its panics, its `errno` and its signals.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::process;
use crate::process::thread;

#[inline]
pub(crate) fn errno() -> c_int {
    errno_cell().get()
}

#[inline]
pub(crate) fn set_errno(value: c_int) {
    errno_cell().set(value);
}

/// Its address is remembered, which spares a call into a page of libc that is cold.
#[inline]
fn errno_cell() -> &'static Cell<c_int> {
    let known = &thread::local().errno;
    known.get().unwrap_or_else(|| {
        // SAFETY: libc returns this thread's own `errno`, and a cell stays on its thread.
        let errno = unsafe { &*libc::__errno_location().cast::<Cell<c_int>>() };
        known.set(Some(errno));
        errno
    })
}

/// Runs bookkeeping that leaves `errno` alone by itself. `None` if it panicked.
///
/// Never put a real call in here: catching would stop cancellation and C++ exceptions.
#[inline(always)]
pub(crate) fn unpanicking<T>(work: impl FnOnce() -> T) -> Option<T> {
    // Counters are valid at every instant, so a panic leaves nothing half done that matters.
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| process::report_panic()).ok()
}

/// As [`unpanicking`], for bookkeeping that calls into other libraries.
#[inline]
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    let saved = errno();
    let result = unpanicking(work);
    set_errno(saved);
    result
}

/// Runs `work` with no signal handler interrupting it.
pub(crate) fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), before.as_mut_ptr());
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        result
    }
}
