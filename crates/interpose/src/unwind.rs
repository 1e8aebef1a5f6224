//! Lets a cancellation or a C++ exception pass through our frames, wherever it finds them.
//!
//! Out of a real call it passes anyway. But an asynchronous cancellation, or a signal handler that ends its thread
//! or throws, may start at any instruction. Rust aborts if that is no call, or lies where we catch our panics.
//! So `build.rs` has the linker put this in front of the routine that the unwinder consults for each Rust frame.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

const RUST_PANIC: u64 = u64::from_ne_bytes(*b"MOZ\0RUST");
const SEARCH_PHASE: c_int = 1;
const CONTINUE_UNWIND: c_int = 8;

unsafe extern "C" {
    fn __real_rust_eh_personality(
        version: c_int,
        actions: c_int,
        class: u64,
        exception: *mut c_void,
        frame: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, interrupted: *mut c_int) -> usize;
}

std::arch::global_asm!(".hidden __wrap_rust_eh_personality");

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_rust_eh_personality(
    version: c_int,
    actions: c_int,
    class: u64,
    exception: *mut c_void,
    frame: *mut c_void,
) -> c_int {
    // SAFETY: these are the unwinder's own arguments, and a search changes nothing.
    let ask_rust = |actions| unsafe { __real_rust_eh_personality(version, actions, class, exception, frame) };
    let mut interrupted = 0;
    // SAFETY: as above.
    unsafe { _Unwind_GetIPInfo(frame, &raw mut interrupted) };
    // Any other frame is left as a `longjmp` would leave it, which all our code must bear anyway.
    let only_drops = || interrupted == 0 && ask_rust(SEARCH_PHASE) == CONTINUE_UNWIND;
    if class == RUST_PANIC || only_drops() { ask_rust(actions) } else { CONTINUE_UNWIND }
}
