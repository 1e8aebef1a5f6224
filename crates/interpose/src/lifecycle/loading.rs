//! Hooks for objects that are loaded and unloaded. A new one may have references that lead to the wrong function.

use std::ffi::{c_int, c_void};

use crate::layers;
use crate::sys::dynlink::{Library, NewObjects, real, sanitizer, versions};
use crate::sys::guard;

/// The start-up code of every shared object calls this hook, which is meant for `gprof`, after the loader has
/// bound the object's references and before its constructors run. Wrapping `dlopen` would be too late, and
/// would change whose search path it uses.
#[unsafe(no_mangle)]
unsafe extern "C" fn __gmon_start__() {
    guard::isolated(|| {
        // SAFETY: only initialisers call this hook.
        let Some(new_objects) = (unsafe { NewObjects::take() }) else { return };
        sanitizer::hide_own_calls(&new_objects);
        versions::restore(&new_objects);
        layers::divert_other_copies(&new_objects);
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
