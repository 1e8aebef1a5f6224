//! Makes running out of memory an error like any other: one line and exit status 2, not an abort.
//!
//! The readers bound what a small file can make us allocate. This is for the large one under a tight limit.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use crate::output::TROUBLE;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

struct Checked;

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    const MESSAGE: &str =
        "iotrace: error: out of memory: raise the limit, or take less with --path, --layer or --rank\n";
    if block.is_null() {
        // SAFETY: the message is valid for its length. Neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(TROUBLE.into());
        }
    }
    block
}
