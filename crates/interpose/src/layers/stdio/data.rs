//! Reads and writes of blocks, strings, lines and characters.

use std::ffi::{c_char, c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use libc::{EOF, size_t, ssize_t};

use super::buffered::SizedCall;
use super::call::Locking::{self, Locked, Unlocked};
use super::call::StreamCall;
use super::{Stream, stdin, stdout};
use crate::sys::wrap;

wrap! {
    fn fread(to: *mut c_void, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Locked, Read, to.addr(), size, count, real);
    fn fread_unlocked(to: *mut c_void, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Unlocked, Read, to.addr(), size, count, real);
    fn __fread_chk(to: *mut c_void, room: size_t, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Locked, Read, to.addr(), size, count, real);
    fn __fread_unlocked_chk(to: *mut c_void, room: size_t, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Unlocked, Read, to.addr(), size, count, real);
    fn fwrite(from: *const c_void, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Locked, Write, from.addr(), size, count, real);
    fn fwrite_unlocked(from: *const c_void, size: size_t, count: size_t, file: Stream) -> size_t
        => |real| items(file, Unlocked, Write, from.addr(), size, count, real);

    fn fgetc | getc | _IO_getc(file: Stream) -> c_int => |real| fixed(file, Locked, Read, 1, real);
    // An inlined `getc_unlocked` calls `__uflow` when the buffer is empty.
    fn fgetc_unlocked | getc_unlocked | __uflow(file: Stream) -> c_int => |real| fixed(file, Unlocked, Read, 1, real);
    fn getchar() -> c_int => |real| fixed(stdin, Locked, Read, 1, real);
    fn getchar_unlocked() -> c_int => |real| fixed(stdin, Unlocked, Read, 1, real);
    fn getw(file: Stream) -> c_int => |real| word(file, real);
    fn fputc | putc | _IO_putc(byte: c_int, file: Stream) -> c_int => |real| fixed(file, Locked, Write, 1, real);
    fn fputc_unlocked | putc_unlocked(byte: c_int, file: Stream) -> c_int => |real| fixed(file, Unlocked, Write, 1, real);
    fn putchar(byte: c_int) -> c_int => |real| fixed(stdout, Locked, Write, 1, real);
    fn putchar_unlocked(byte: c_int) -> c_int => |real| fixed(stdout, Unlocked, Write, 1, real);
    fn putw(word: c_int, file: Stream) -> c_int => |real| fixed(file, Locked, Write, size_of::<c_int>(), real);
    // An inlined `putc_unlocked` calls this when the buffer is full. `EOF` only flushes.
    fn __overflow(file: Stream, byte: c_int) -> c_int
        => |real| if byte == EOF { super::control::without_data(file, Unlocked, real) } else { fixed(file, Unlocked, Write, 1, real) };

    fn fputs(text: *const c_char, file: Stream) -> c_int => |real| string(file, Locked, text, 0, real);
    fn fputs_unlocked(text: *const c_char, file: Stream) -> c_int => |real| string(file, Unlocked, text, 0, real);
    fn puts(text: *const c_char) -> c_int => |real| string(stdout, Locked, text, 1, real);

    fn fgets(to: *mut c_char, len: c_int, file: Stream) -> *mut c_char => |real| line(file, Locked, to, len, real);
    fn fgets_unlocked(to: *mut c_char, len: c_int, file: Stream) -> *mut c_char => |real| line(file, Unlocked, to, len, real);
    fn __fgets_chk(to: *mut c_char, room: size_t, len: c_int, file: Stream) -> *mut c_char => |real| line(file, Locked, to, len, real);
    fn __fgets_unlocked_chk(to: *mut c_char, room: size_t, len: c_int, file: Stream) -> *mut c_char
        => |real| line(file, Unlocked, to, len, real);
    fn getline(to: *mut *mut c_char, room: *mut size_t, file: Stream) -> ssize_t => |real| delimited(file, b'\n'.into(), real);
    fn getdelim | __getdelim(to: *mut *mut c_char, room: *mut size_t, delimiter: c_int, file: Stream) -> ssize_t
        => |real| delimited(file, delimiter, real);
}

// The safety condition of all that follow: `real` is a call on `file`, with the other arguments that are named.

/// Makes a call whose size is known beforehand. `short` tells what one that did not succeed has moved.
#[inline(always)]
unsafe fn sized<R: Copy>(
    call: SizedCall,
    locking: Locking,
    real: impl Fn() -> R,
    succeeded: impl Fn(R) -> bool + Copy,
    short: impl Fn(&StreamCall, R) -> Option<usize>,
) -> R {
    let bytes = call.bytes;
    let moved =
        move |call: &StreamCall, result| if succeeded(result) { Some(bytes) } else { short(call, result) };
    // SAFETY: libc is about to use the stream.
    unsafe { call.run(real, succeeded, move |real| sized_generally(call, locking, &real, &moved)) }
}

#[inline(never)]
unsafe fn sized_generally<R: Copy>(
    SizedCall { file, direction, bytes, address }: SizedCall,
    locking: Locking,
    real: &dyn Fn() -> R,
    moved: &dyn Fn(&StreamCall, R) -> Option<usize>,
) -> R {
    // SAFETY: libc is about to use the stream.
    let Some(call) = (unsafe { StreamCall::begin(file, locking) }) else { return real() };
    let serves = call.buffer.serves(direction, bytes);
    call.transfer(direction, address, serves, real, |result| moved(&call, result))
}

#[inline(always)]
unsafe fn items(
    file: Stream,
    locking: Locking,
    direction: Direction,
    address: usize,
    size: size_t,
    count: size_t,
    real: impl Fn() -> size_t,
) -> size_t {
    let bytes = size.wrapping_mul(count);
    if bytes == 0 {
        return real();
    }
    let short = move |call: &StreamCall, done: size_t| {
        // A read consumes a last, partial item too.
        let with_partial = (direction == Read && size > 1).then(|| call.bytes_since_counted()).flatten();
        let bytes = with_partial.filter(|bytes| bytes / size == done).unwrap_or(done.wrapping_mul(size));
        (bytes != 0).then_some(bytes)
    };
    let call = SizedCall { file, direction, bytes, address };
    // SAFETY: see above.
    unsafe { sized(call, locking, real, move |done| done == count, short) }
}

#[inline(always)]
unsafe fn fixed(
    file: Stream,
    locking: Locking,
    direction: Direction,
    bytes: usize,
    real: impl Fn() -> c_int,
) -> c_int {
    let call = SizedCall { file, direction, bytes, address: 0 };
    // SAFETY: see above.
    unsafe { sized(call, locking, real, |result| result != EOF, |_, _| None) }
}

#[inline(always)]
unsafe fn string(
    file: Stream,
    locking: Locking,
    text: *const c_char,
    extra: usize,
    real: impl Fn() -> c_int,
) -> c_int {
    // SAFETY: see above; libc too begins by measuring the string.
    unsafe {
        let call =
            SizedCall { file, direction: Write, bytes: libc::strlen(text) + extra, address: text.addr() };
        sized(call, locking, real, |result| result != EOF, |_, _| None)
    }
}

#[inline(always)]
unsafe fn line(
    file: Stream,
    locking: Locking,
    to: *mut c_char,
    len: c_int,
    real: impl FnOnce() -> *mut c_char,
) -> *mut c_char {
    // SAFETY: libc uses the stream if there is room for a byte.
    let Some(call) = (len > 1).then(|| unsafe { StreamCall::begin(file, locking) }).flatten() else {
        return real();
    };
    let buffered = call.buffer.line_len(b'\n'.into(), len as usize - 1);
    call.transfer(Read, to.addr(), buffered.is_some(), real, |result| {
        if result.is_null() {
            return None;
        }
        buffered.or_else(|| {
            // SAFETY: libc has stored a string there.
            let text = unsafe { std::ffi::CStr::from_ptr(to) }.to_bytes();
            // A line that ends early holds a NUL, or is the last.
            let is_whole = text.ends_with(b"\n") || text.len() == len as usize - 1;
            let asked = if is_whole { None } else { call.bytes_since_counted() };
            Some(asked.filter(|&bytes| bytes < len as usize).unwrap_or(0).max(text.len()))
        })
    })
}

#[inline(always)]
unsafe fn delimited(file: Stream, delimiter: c_int, real: impl FnOnce() -> ssize_t) -> ssize_t {
    // SAFETY: libc is about to use the stream.
    let Some(call) = (unsafe { StreamCall::begin(file, Locked) }) else { return real() };
    let serves = call.buffer.line_len(delimiter, usize::MAX).is_some();
    call.transfer(Read, 0, serves, real, |result| result.try_into().ok())
}

unsafe fn word(file: Stream, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: see above.
    let Some(call) = (unsafe { StreamCall::begin(file, Locked) }) else { return real() };
    let serves = call.buffer.serves(Read, size_of::<c_int>());
    // A word can look like `EOF`.
    call.transfer(Read, 0, serves, real, |word| (serves || word != EOF).then_some(size_of::<c_int>()))
}
