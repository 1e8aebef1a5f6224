//! The functions with which a program names regions. `iotrace.h` and its kin call them if they are there.
#![allow(unsafe_code)]

use std::ffi::c_char;

use crate::process::counting;
use crate::sys::{c_string, clock};

/// # Safety
/// `name` is null or a string.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn iotrace_region_begin(name: *const c_char) {
    // SAFETY: as the caller promises.
    let name = unsafe { c_string(name) }.unwrap_or_default();
    counting::with_slot(|slot| slot.writer.begin_region(name, clock::now()));
}

#[unsafe(no_mangle)]
extern "C-unwind" fn iotrace_region_end() {
    counting::with_slot(|slot| slot.writer.end_region(clock::now()));
}
