//! Hears of objects that are loaded and unloaded. New ones may have references that lead to the wrong function.

use std::ffi::{c_int, c_void};

use crate::layers::{hdf5, posix};
use crate::sys::dynlink::{Library, Newcomers, real, sanitizer, versions};
use crate::sys::guard;

/// The start-up code of every shared object calls this hook, which is meant for `gprof`, after the loader has
/// bound the object's references and before its constructors run. Wrapping `dlopen` would be too late, and
/// would change whose search path it uses.
#[unsafe(no_mangle)]
unsafe extern "C" fn __gmon_start__() {
    guard::contained(|| {
        // SAFETY: only initialisers call this hook.
        let Some(newcomers) = (unsafe { Newcomers::take() }) else { return };
        sanitizer::hide_own_calls(&newcomers);
        versions::restore(&newcomers);
        hdf5::divert_other_copies(&newcomers);
        posix::asynchronous::divert_other_liburings(&newcomers);
    });
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn dlclose(handle: *mut c_void) -> c_int {
    let Some(real) = real!(dlclose: unsafe extern "C-unwind" fn(*mut c_void) -> c_int) else { return -1 };
    // SAFETY: the program's own argument.
    let result = unsafe { real(handle) };
    Library::forget_unloaded();
    result
}
