//! Reads, writes and seeks. This is the hot path.

use std::ffi::{c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::state::{Access, Activity, Entry, File, Place, Span, Untracked, rarely};
use iotrace_counters::{Counter, Layer};
use libc::{iovec, off_t, size_t, ssize_t};

use super::call::{self, Effect, error_of, timed};
use crate::descriptors::{self, Descriptor, Position};
use crate::guard;
use crate::names::Named;
use crate::thread;
use crate::wrap::wrap;

type Buffer = *const c_void;

wrap! {
    fn read | __read(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, || buffer.addr(), real);
    fn __read_chk(fd: c_int, buffer: Buffer, len: size_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, || buffer.addr(), real);
    fn write | __write(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, || buffer.addr(), real);
    fn pread | pread64 | __pread64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), || buffer.addr(), real);
    fn __pread_chk | __pread64_chk(fd: c_int, buffer: Buffer, len: size_t, at: off_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), || buffer.addr(), real);
    fn pwrite | pwrite64 | __pwrite64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), || buffer.addr(), real);

    fn readv(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, || buffers(list, count), real);
    fn writev(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, || buffers(list, count), real);
    fn preadv | preadv64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), || buffers(list, count), real);
    fn pwritev | pwritev64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), || buffers(list, count), real);
    #[Optional] fn preadv2 | preadv64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::with_flags(at, 0), || buffers(list, count), real);
    #[Optional] fn pwritev2 | pwritev64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::with_flags(at, flags), || buffers(list, count), real);

    fn lseek | lseek64(fd: c_int, offset: off_t, whence: c_int) -> off_t => |real| seek(fd, real);
}

#[inline(always)]
pub(super) fn seek(fd: c_int, real: impl FnOnce() -> off_t) -> off_t {
    let moved = |offset, descriptor: &Descriptor, _: Entry| descriptor.position.seek(offset);
    call::on_descriptor_with(fd, Effect::Handle(Counter::SEEKS), real, error_of, moved)
}

/// Where a call asked to read or write.
#[derive(Clone, Copy)]
pub(crate) enum Offset {
    Current,
    At(i64),
    /// At the end of the file, moving the descriptor's offset there or not.
    End {
        moves: bool,
    },
}

impl Offset {
    fn with_flags(at: off_t, flags: c_int) -> Self {
        match at {
            _ if flags & libc::RWF_APPEND != 0 => Self::End { moves: at == -1 },
            -1 => Self::Current,
            _ => Self::At(at),
        }
    }

    /// Where the call started, now that it has moved `bytes`.
    #[inline(always)]
    fn resolve(self, fd: c_int, position: &Position, direction: Direction, bytes: i64) -> i64 {
        match self {
            Self::Current => position.advance(fd, bytes),
            // Linux appends even a positioned write.
            Self::At(offset) if direction == Read || !position.appends() => offset,
            Self::At(_) | Self::End { moves: false } => Position::appended(fd, bytes),
            Self::End { moves: true } => {
                position.distrust();
                position.advance(fd, bytes)
            }
        }
    }
}

/// The bitwise or of the buffers' addresses.
///
/// # Safety
/// The kernel has accepted the list.
pub(super) unsafe fn buffers(list: *const iovec, count: c_int) -> usize {
    // SAFETY: as the caller promises.
    (0..count.max(0) as usize)
        .fold(0, |all, at| all | unsafe { list.add(at).read_unaligned() }.iov_base.addr())
}

/// `real` returns the bytes that it moved. `buffer` gives their address, and is asked only if it succeeded.
#[inline(always)]
pub(crate) fn transfer(
    fd: c_int,
    direction: Direction,
    offset: Offset,
    buffer: impl FnOnce() -> usize,
    real: impl FnOnce() -> ssize_t,
) -> ssize_t {
    let (descriptor, file) = match descriptors::known(fd) {
        Some((descriptor, Named::File(file))) => (descriptor, file),
        known => {
            rarely();
            match known.or_else(|| descriptors::lookup(fd)) {
                Some((descriptor, Named::File(file))) => (descriptor, file),
                Some((_, Named::Untracked(kind))) => {
                    let result = real();
                    count_untracked(kind, direction, result as i64);
                    return result;
                }
                None => return real(),
            }
        }
    };
    let (result, span) =
        timed(Layer::Posix, direction.pick(Activity::Read, Activity::Write), file.id(), real);
    match span {
        Some(span) if result >= 0 => {
            let (bytes, buffer) = (result as i64, buffer());
            let place = Place { offset: offset.resolve(fd, &descriptor.position, direction, bytes), buffer };
            let access = Access { direction, bytes, span: Some(span), place: Some(place) };
            if !thread::counting_quickly(|writer| writer.count_quickly(fd, file, Layer::Posix, access)) {
                rarely();
                count(fd, file, direction, bytes, span, place);
            }
        }
        Some(span) => count_failure(file, direction, span, guard::errno()),
        None => {}
    }
    result
}

#[inline(never)]
fn count(fd: c_int, file: &'static File, direction: Direction, bytes: i64, span: Span, place: Place) {
    thread::counting(|slot| {
        slot.count_data(
            fd,
            file,
            Layer::Posix,
            Access { direction, bytes, span: Some(span), place: Some(place) },
        )
    });
}

/// A negative count of bytes is a failure.
#[inline(always)]
pub(crate) fn count_untracked(kind: Untracked, direction: Direction, bytes: i64) {
    if bytes >= 0 {
        thread::counting(|slot| slot.writer.untracked_data(kind, direction, bytes));
    }
}

#[cold]
fn count_failure(file: &'static File, direction: Direction, span: Span, error: c_int) {
    thread::counting(|slot| {
        call::failed(slot.entry(file, Layer::Posix), direction.failed(), span, error);
        call::mark_active(slot, file);
    });
}

/// A read or write that the kernel made on the program's behalf: asynchronously, or as one side of a copy.
#[derive(Clone, Copy)]
pub(super) struct Indirect {
    pub(super) fd: c_int,
    pub(super) direction: Direction,
    pub(super) offset: Offset,
    pub(super) buffer: usize,
    /// Counts calls of this kind.
    pub(super) counter: Counter,
}

impl Indirect {
    /// `outcome` is the bytes moved, or an error number.
    pub(super) fn count(
        self,
        (descriptor, named): (&Descriptor, Named),
        span: Span,
        outcome: Result<i64, c_int>,
    ) {
        let Self { fd, direction, offset, buffer, counter } = self;
        match (named, outcome) {
            (Named::Untracked(kind), _) => count_untracked(kind, direction, outcome.unwrap_or(-1)),
            (Named::File(file), Err(error)) => count_failure(file, direction, span, error),
            (Named::File(file), Ok(bytes)) => {
                let place =
                    Place { offset: offset.resolve(fd, &descriptor.position, direction, bytes), buffer };
                count(fd, file, direction, bytes, span, place);
                thread::counting(|slot| slot.entry(file, Layer::Posix).count(counter, 1));
            }
        }
    }
}
