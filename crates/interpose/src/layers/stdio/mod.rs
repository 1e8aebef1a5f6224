//! The wrappers of streams. The system calls that libc makes for a stream pass no wrapper, so these count them.
#![allow(unsafe_code)]

mod buffered;
mod call;
mod control;
mod data;
mod format;
mod glibc_file;
mod stream;
mod wide;

pub(crate) use control::{close, count_inlined_of, descriptor_of};
pub(crate) use stream::Streams;

use libc::FILE;

type Stream = *mut FILE;

unsafe extern "C" {
    static stdin: *mut FILE;
    static stdout: *mut FILE;
}
