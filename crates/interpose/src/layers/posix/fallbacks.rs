//! What we do in place of functions that an old glibc lacks. A program that is linked with us, or that asks
//! `dlsym`, finds our wrappers of them all the same, and must not be let down.

use std::ffi::{c_int, c_long, c_uint};

use rustix::process::{Resource, getrlimit};

use super::Path;

/// On both architectures glibc's `struct stat` is the kernel's.
///
/// # Safety
/// As for `fstatat`.
pub(super) unsafe fn stat_at(folder: c_int, path: Path, answer: *mut libc::stat, flags: c_int) -> c_int {
    // SAFETY: as the caller promises.
    unsafe { libc::syscall(libc::SYS_newfstatat, folder, path, answer, flags) as c_int }
}

/// # Safety
/// As for `fstat`.
pub(super) unsafe fn stat_descriptor(fd: c_int, answer: *mut libc::stat) -> c_int {
    // SAFETY: as the caller promises.
    unsafe { libc::syscall(libc::SYS_fstat, fd, answer) as c_int }
}

/// # Safety
/// As for `closefrom`.
pub(super) unsafe fn close_from(first: c_int) {
    // SAFETY: as the caller promises.
    unsafe {
        if libc::syscall(libc::SYS_close_range, first.max(0), c_uint::MAX, 0) != 0 {
            let limit = getrlimit(Resource::Nofile).maximum.unwrap_or(1 << 20);
            for fd in c_long::from(first.max(0))..limit as c_long {
                libc::syscall(libc::SYS_close, fd);
            }
        }
    }
}
