//! Looks at the pointers and descriptors that the program passes. Nothing here changes `errno`.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;

use super::errno;

/// A string that the program passed, unless it is null.
///
/// # Safety
/// `string` is null, or ends in NUL and stays as it is while the result is used.
pub(crate) unsafe fn c_string<'call>(string: *const c_char) -> Option<&'call [u8]> {
    // SAFETY: as the caller promises.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes())
}

/// What the kernel says of a pointer that the program passed as a path: 0 if a file of that name exists, else why
/// not. `EFAULT` and `ENAMETOOLONG` mean that it must not be read.
pub(crate) fn probe_path(folder: c_int, path: *const c_char) -> c_int {
    // SAFETY: the kernel checks the address. No `CStr` may be made of it yet, so this can't be a call of rustix.
    let exists = || unsafe { libc::syscall(libc::SYS_faccessat, folder, path, libc::F_OK) } == 0;
    errno::preserved(|| if exists() { 0 } else { errno::get() })
}

/// Copies a `T` that the kernel has not vouched for yet. `None` if the address is bad, or if such copies are barred.
///
/// # Safety
/// Any bits are a valid `T`.
pub(crate) unsafe fn copy_checked<T>(address: usize) -> Option<T> {
    let mut value = MaybeUninit::<T>::uninit();
    let part = |start| libc::iovec { iov_base: start, iov_len: size_of::<T>() };
    let (to, from) = (part(value.as_mut_ptr().cast()), part(std::ptr::without_provenance_mut(address)));
    let thread = rustix::thread::gettid().as_raw_nonzero().get();
    // SAFETY: the kernel checks the source, and the target is ours.
    let copied = errno::preserved(|| unsafe { libc::process_vm_readv(thread, &to, 1, &from, 1, 0) });
    // SAFETY: all of it was filled, and the caller vouches for the bits.
    (copied == size_of::<T>() as isize).then(|| unsafe { value.assume_init() })
}

/// For our own queries about one of the program's descriptors.
pub(crate) fn borrow_fd(fd: c_int) -> BorrowedFd<'static> {
    // SAFETY: we only ask questions, which fail harmlessly if the descriptor is closed. -1 alone is not allowed.
    unsafe { BorrowedFd::borrow_raw(if fd < 0 { c_int::MAX } else { fd }) }
}
