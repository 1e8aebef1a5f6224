//! Reads and writes of blocks, strings, lines and characters.

use std::ffi::{c_char, c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use libc::{EOF, FILE, size_t, ssize_t};

use super::stream::Locking::{self, Locked, Unlocked};
use super::stream::{Moved, Visit};
use super::{stdin, stdout};
use crate::wrap::wrap;

type Stream = *mut FILE;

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
    fn getw(file: Stream) -> c_int => |real| fixed(file, Locked, Read, size_of::<c_int>(), real);
    fn fputc | putc | _IO_putc(byte: c_int, file: Stream) -> c_int => |real| fixed(file, Locked, Write, 1, real);
    fn fputc_unlocked | putc_unlocked(byte: c_int, file: Stream) -> c_int => |real| fixed(file, Unlocked, Write, 1, real);
    fn putchar(byte: c_int) -> c_int => |real| fixed(stdout, Locked, Write, 1, real);
    fn putchar_unlocked(byte: c_int) -> c_int => |real| fixed(stdout, Unlocked, Write, 1, real);
    fn putw(word: c_int, file: Stream) -> c_int => |real| fixed(file, Locked, Write, size_of::<c_int>(), real);
    // An inlined `putc_unlocked` calls this when the buffer is full. `EOF` only flushes.
    fn __overflow(file: Stream, byte: c_int) -> c_int
        => |real| if byte == EOF { super::control::visiting(file, Unlocked, real) } else { fixed(file, Unlocked, Write, 1, real) };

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

#[inline(always)]
fn fits(visit: &Visit, direction: Direction, bytes: usize) -> bool {
    bytes <= if direction == Read { visit.buffer.unread() } else { visit.buffer.room() }
}

#[inline(always)]
unsafe fn items(
    file: Stream,
    locking: Locking,
    direction: Direction,
    address: usize,
    size: size_t,
    count: size_t,
    real: impl FnOnce() -> size_t,
) -> size_t {
    let wanted = size.wrapping_mul(count);
    // SAFETY: libc uses the stream unless there is nothing to move.
    let Some(visit) = (wanted != 0).then(|| unsafe { Visit::begin(file, locking) }).flatten() else {
        return real();
    };
    visit.transfer(direction, address, fits(&visit, direction, wanted), real, |done| {
        if done == count {
            return Moved::Bytes(wanted);
        }
        // A read consumes a last, partial item too.
        let with_partial = (direction == Read && size > 1).then(|| visit.bytes_since_counted()).flatten();
        match with_partial.filter(|bytes| bytes / size == done).unwrap_or(done.wrapping_mul(size)) {
            0 => Moved::Nothing,
            bytes => Moved::Bytes(bytes),
        }
    })
}

#[inline(always)]
unsafe fn fixed(
    file: Stream,
    locking: Locking,
    direction: Direction,
    bytes: usize,
    real: impl FnOnce() -> c_int,
) -> c_int {
    // SAFETY: libc is about to use the stream.
    let Some(visit) = (unsafe { Visit::begin(file, locking) }) else { return real() };
    let serves = fits(&visit, direction, bytes);
    // `getw` can read a word that looks like `EOF`.
    let moved =
        |result| if result != EOF || serves && bytes > 1 { Moved::Bytes(bytes) } else { Moved::Nothing };
    visit.transfer(direction, 0, serves, real, moved)
}

#[inline(always)]
unsafe fn string(
    file: Stream,
    locking: Locking,
    text: *const c_char,
    extra: usize,
    real: impl FnOnce() -> c_int,
) -> c_int {
    // SAFETY: libc is about to use the stream.
    let Some(visit) = (unsafe { Visit::begin(file, locking) }) else { return real() };
    // SAFETY: libc begins by doing the same.
    let bytes = unsafe { libc::strlen(text) } + extra;
    let moved = |result| if result == EOF { Moved::Nothing } else { Moved::Bytes(bytes) };
    visit.transfer(Write, text.addr(), fits(&visit, Write, bytes), real, moved)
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
    let Some(visit) = (len > 1).then(|| unsafe { Visit::begin(file, locking) }).flatten() else {
        return real();
    };
    let buffered = visit.buffer.line_len(b'\n'.into(), len as usize - 1);
    visit.transfer(Read, to.addr(), buffered.is_some(), real, |result| {
        if result.is_null() {
            return Moved::Nothing;
        }
        Moved::Bytes(buffered.unwrap_or_else(|| {
            // SAFETY: libc has stored a string there.
            let text = unsafe { std::ffi::CStr::from_ptr(to) }.to_bytes();
            // A line that ends early holds a NUL, or is the last.
            let is_whole = text.ends_with(b"\n") || text.len() == len as usize - 1;
            (!is_whole)
                .then(|| visit.bytes_since_counted())
                .flatten()
                .filter(|&bytes| bytes < len as usize)
                .unwrap_or(0)
                .max(text.len())
        }))
    })
}

#[inline(always)]
unsafe fn delimited(file: Stream, delimiter: c_int, real: impl FnOnce() -> ssize_t) -> ssize_t {
    // SAFETY: libc is about to use the stream.
    let Some(visit) = (unsafe { Visit::begin(file, Locked) }) else { return real() };
    let serves = visit.buffer.line_len(delimiter, usize::MAX).is_some();
    visit.transfer(Read, 0, serves, real, |result| {
        usize::try_from(result).map_or(Moved::Nothing, Moved::Bytes)
    })
}
