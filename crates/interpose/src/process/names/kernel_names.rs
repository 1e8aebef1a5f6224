//! What the kernel calls descriptors and the targets of links.

use std::ffi::{CStr, c_int};
use std::io::Write;

use rustix::fs::{CWD, readlinkat_raw};

pub(super) const PATH_MAX: usize = libc::PATH_MAX as usize;

/// Replaces `name` by what the kernel calls the descriptor.
pub(super) fn kernel_name(fd: c_int, name: &mut Vec<u8>) -> Option<()> {
    let mut link = [0; 40];
    write!(&mut link[..], "/proc/thread-self/fd/{fd}").ok()?;
    read_link(CStr::from_bytes_until_nul(&link).ok()?, name)
}

pub(super) fn read_link(link: &CStr, name: &mut Vec<u8>) -> Option<()> {
    name.clear();
    name.try_reserve(PATH_MAX).ok()?;
    readlinkat_raw(CWD, link, rustix::buffer::spare_capacity(name)).ok()?;
    name.truncate(name.strip_suffix(b" (deleted)").map_or(name.len(), <[u8]>::len));
    Some(())
}
