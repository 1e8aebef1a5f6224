//! The wrappers of streams. The system calls that libc makes for a stream pass no wrapper, so these count them.
#![allow(unsafe_code)]

mod buffer;
mod control;
mod data;
mod format;
mod served;
mod stream;
mod visit;
mod wide;

pub(crate) use control::settle_all;

use libc::FILE;

unsafe extern "C" {
    static stdin: *mut FILE;
    static stdout: *mut FILE;
}
