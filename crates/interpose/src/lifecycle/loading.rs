//! Hooks for objects that are loaded and unloaded. A new one may have references that lead to the wrong function.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use crate::layers;
use crate::process::facts::Notice;
use crate::process::recording::StackSampler;
use crate::process::setup;
use crate::sys::arch::call_then_jump;
use crate::sys::dynlink::binding::binding;
use crate::sys::dynlink::{Library, NewObjects, deep_binding, real, sanitizer, versions};
use crate::sys::{guard, zeroed_thread_local};

static DEEP_BINDING: Notice = Notice::blind_spot(
    "deep-binding",
    "A library was loaded with RTLD_DEEPBIND, and some of its calls go past iotrace.",
);

// Whether this thread's latest `dlopen` asked for `RTLD_DEEPBIND`.
// SAFETY: zeroes are `false`, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn binds_deeply() -> &Cell<bool>, as "iotrace_binds_deeply");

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
        if binds_deeply().take()
            && setup::tracing().is_some()
            && !deep_binding::bind_to_wrappers(&new_objects)
        {
            DEEP_BINDING.note();
        }
    });
}

/// Jumps to the real function, which takes its caller's search path.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn dlopen(path: *const c_void, flags: c_int) -> *mut c_void {
    call_then_jump!(prepare_dlopen)
}

extern "C" fn prepare_dlopen(_path: *const c_void, flags: c_int) -> usize {
    extern "C" fn absent() -> *mut c_void {
        std::ptr::null_mut()
    }
    binds_deeply().set(flags & libc::RTLD_DEEPBIND != 0);
    Some(binding!(dlopen OutsideLibc).address())
        .filter(|&real| real != 0)
        .unwrap_or(absent as *const () as usize)
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn dlclose(handle: *mut c_void) -> c_int {
    let Some(real) = real!(dlclose: unsafe extern "C-unwind" fn(*mut c_void) -> c_int) else { return -1 };
    let recording = setup::get().and_then(|setup| setup.fork_local.current.get());
    // SAFETY: the program's own argument.
    let result =
        StackSampler::paused(recording.map(|recording| recording.sampler), || unsafe { real(handle) });
    Library::forget_unloaded();
    result
}
