//! The `printf` and `scanf` families. Each variadic function is counted as, and carried out by, its `v` twin.
//! These are always timed, since there is no telling beforehand whether the buffer will serve them.

use std::ffi::{c_char, c_int};

use iotrace_counters::Direction::{Read, Write};

use super::call::{Locking, StreamCall};
use super::{Stream, stdin, stdout};
use crate::layers::posix::data::{Offset, transfer};
use crate::sys::arch::VaList;
use crate::sys::{wrap, wrap_variadic};

type Format = *const c_char;
type Rest = *mut VaList;

wrap! {
    fn vfprintf(file: Stream, format: Format, rest: Rest) -> c_int => |real| print(file, real);
    fn vprintf(format: Format, rest: Rest) -> c_int => |real| print(stdout, real);
    fn __vfprintf_chk(file: Stream, level: c_int, format: Format, rest: Rest) -> c_int => |real| print(file, real);
    fn __vprintf_chk(level: c_int, format: Format, rest: Rest) -> c_int => |real| print(stdout, real);
    fn vdprintf(fd: c_int, format: Format, rest: Rest) -> c_int => |real| print_unbuffered(fd, real);
    fn __vdprintf_chk(fd: c_int, level: c_int, format: Format, rest: Rest) -> c_int => |real| print_unbuffered(fd, real);

    fn vfscanf | __isoc99_vfscanf(file: Stream, format: Format, rest: Rest) -> c_int => |real| scan(file, real);
    fn vscanf | __isoc99_vscanf(format: Format, rest: Rest) -> c_int => |real| scan(stdin, real);
    #[Optional] fn __isoc23_vfscanf(file: Stream, format: Format, rest: Rest) -> c_int => |real| scan(file, real);
    #[Optional] fn __isoc23_vscanf(format: Format, rest: Rest) -> c_int => |real| scan(stdin, real);
}

wrap_variadic! {
    fn fprintf(file: Stream, format: Format) => |rest| vfprintf(file, format, rest);
    fn printf(format: Format) => |rest| vprintf(format, rest);
    fn __fprintf_chk(file: Stream, level: c_int, format: Format) => |rest| __vfprintf_chk(file, level, format, rest);
    fn __printf_chk(level: c_int, format: Format) => |rest| __vprintf_chk(level, format, rest);
    fn dprintf(fd: c_int, format: Format) => |rest| vdprintf(fd, format, rest);
    fn __dprintf_chk(fd: c_int, level: c_int, format: Format) => |rest| __vdprintf_chk(fd, level, format, rest);

    fn fscanf(file: Stream, format: Format) => |rest| vfscanf(file, format, rest);
    fn scanf(format: Format) => |rest| vscanf(format, rest);
    fn __isoc99_fscanf(file: Stream, format: Format) => |rest| __isoc99_vfscanf(file, format, rest);
    fn __isoc99_scanf(format: Format) => |rest| __isoc99_vscanf(format, rest);
    fn __isoc23_fscanf(file: Stream, format: Format) => |rest| __isoc23_vfscanf(file, format, rest);
    fn __isoc23_scanf(format: Format) => |rest| __isoc23_vscanf(format, rest);
}

/// # Safety
/// `real` is a call on `file`.
pub(super) unsafe fn print(file: Stream, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: as the caller promises.
    let Some(call) = (unsafe { StreamCall::begin(file, Locking::Locked) }) else { return real() };
    call.transfer(Write, 0, false, real, |result| result.try_into().ok())
}

fn print_unbuffered(fd: c_int, real: impl Fn() -> c_int) -> c_int {
    transfer(fd, Write, Offset::Current, || 0, || real() as isize) as c_int
}

/// `scanf` doesn't say how much it read. The buffer does, unless it was filled anew; then the kernel is asked.
///
/// # Safety
/// `real` is a call on `file`.
pub(super) unsafe fn scan(file: Stream, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: as the caller promises.
    let Some(call) = (unsafe { StreamCall::begin(file, Locking::Locked) }) else { return real() };
    let (unread, fingerprint) = (call.buffer.unread(), call.buffer.fingerprint());
    call.transfer(Read, 0, false, real, |_| {
        let left = call.buffer.unread();
        // The one byte that an unbuffered stream holds looks the same after any number of reads.
        let bytes = match unread.checked_sub(left).filter(|_| !call.buffer.is_unbuffered()) {
            Some(bytes) if left > 0 && call.buffer.fingerprint() == fingerprint => bytes,
            _ => call.bytes_since_counted().unwrap_or(unread + call.buffer.consumed()),
        };
        (bytes != 0).then_some(bytes)
    })
}
