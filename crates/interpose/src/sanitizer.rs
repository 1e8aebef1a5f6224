//! AddressSanitizer's shared run-time ends a program in which any other library was loaded before it.
#![allow(unsafe_code)]

use std::ffi::c_char;

/// Its check is for libraries that would bypass it, and every wrapper of ours calls the next function.
/// A program's own definition, and `ASAN_OPTIONS`, override this one.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}
