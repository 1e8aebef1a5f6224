//! Keeps a sanitizer's run-time from taking our presence, or our own work, for a fault of the program.

use std::ffi::{CStr, c_char};

use super::elf::{Object, first_answer};
use super::new_objects::NewObjects;

/// libc's own functions use the program's allocator, so a block must not be freed by another one.
const ALLOCATOR: [&CStr; 5] = [c"malloc", c"calloc", c"realloc", c"posix_memalign", c"free"];

/// AddressSanitizer's shared run-time ends a program in which any other library was loaded before it.
/// That check is for libraries that would bypass it, and every wrapper of ours calls the next function.
/// A program's own definition, and `ASAN_OPTIONS`, override this one.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}

/// Points this library's own calls straight at libc, if a sanitizer has replaced `memcpy` and its like.
///
/// ThreadSanitizer would see those calls touch our memory, but not the atomics that order them, and report races.
/// The program's calls still reach the sanitizer, since wrappers pass them on through their bindings.
pub(crate) fn hide_own_calls(new_objects: &NewObjects) {
    let memcpy = libc::memcpy as *const () as usize;
    new_objects.each(|object| {
        if !object.is_ours() || in_libc(|libc| libc.holds(memcpy).then_some(())).is_some() {
            return;
        }
        for reference in object.references().filter(|reference| !ALLOCATOR.contains(&reference.name())) {
            // SAFETY: while `new_objects` lives, libc is relocated and only this thread changes references.
            // The function has the name and the version that this library was linked with.
            unsafe {
                if let Some(function) = in_libc(|libc| libc.function(reference.name(), reference.version())) {
                    reference.point_at(function);
                }
            }
        }
    });
}

/// Before glibc 2.34, some of libc is in libpthread.
fn in_libc<T>(ask: impl Fn(&Object) -> Option<T>) -> Option<T> {
    first_answer(|object| {
        (object.is_named(c"libc.so.6") || object.is_named(c"libpthread.so.0")).then(|| ask(object))?
    })
}
