//! Reads, writes and seeks. This is the hot path.

use std::ffi::{c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::{Counter, Layer};
use iotrace_live::state::{Access, Entry, File, Location, Span, Untracked};
use libc::{iovec, off_t, size_t, ssize_t};

use super::call::{self, Effect, error_of, timed};
use crate::process::{CountedAs, Descriptor, Position, counting, names};
use crate::sys::{errno, wrap};

type Buffer = *const c_void;

wrap! {
    fn read | __read(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffer.addr(), real);
    fn __read_chk(fd: c_int, buffer: Buffer, len: size_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffer.addr(), real);
    fn write | __write(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, move || buffer.addr(), real);
    fn pread | pread64 | __pread64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffer.addr(), real);
    fn __pread_chk | __pread64_chk(fd: c_int, buffer: Buffer, len: size_t, at: off_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffer.addr(), real);
    fn pwrite | pwrite64 | __pwrite64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), move || buffer.addr(), real);

    fn readv(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffers(list, count), real);
    fn writev(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, move || buffers(list, count), real);
    fn preadv | preadv64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffers(list, count), real);
    fn pwritev | pwritev64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), move || buffers(list, count), real);
    #[Optional] fn preadv2 | preadv64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::with_flags(at, 0), move || buffers(list, count), real);
    #[Optional] fn pwritev2 | pwritev64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::with_flags(at, flags), move || buffers(list, count), real);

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

/// `real` returns the bytes that it moved. `buffer` gives their address, and is asked only if it succeeded. A call on
/// an untracked descriptor is not timed.
#[inline(always)]
pub(crate) fn transfer(
    fd: c_int,
    direction: Direction,
    offset: Offset,
    buffer: impl FnOnce() -> usize,
    real: impl FnOnce() -> ssize_t,
) -> ssize_t {
    let Some(opened) = names::lookup(fd) else { return real() };
    let file = match opened.1 {
        CountedAs::File(file) => file,
        CountedAs::Untracked(kind) => {
            let result = real();
            count_untracked(kind, direction, result as i64);
            return result;
        }
    };
    let (result, span) = timed(Layer::POSIX, direction.into(), file.id(), real);
    match span {
        Some(span) if result < 0 => count_failure(file, direction, span, errno::get()),
        Some(span) => {
            Transfer { fd, direction, offset, buffer: buffer() }.count(opened.0, file, span, result as i64)
        }
        None => {}
    }
    result
}

/// A negative count of bytes is a failure.
#[inline(never)]
pub(crate) fn count_untracked(kind: Untracked, direction: Direction, bytes: i64) {
    if bytes >= 0 {
        counting::with_slot(|slot| slot.writer.untracked().add_data(kind, direction, bytes));
    }
}

#[cold]
fn count_failure(file: &'static File, direction: Direction, span: Span, error: c_int) {
    counting::with_slot(|slot| {
        let entry = slot.entry(file, Layer::POSIX);
        call::failed(entry, direction.failed(), span, error);
        entry.mark_active();
    });
}

/// A read or write that has been made.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) fd: c_int,
    pub(super) direction: Direction,
    pub(super) offset: Offset,
    pub(super) buffer: usize,
}

impl Transfer {
    #[inline(always)]
    fn count(self, descriptor: &Descriptor, file: &'static File, span: Span, bytes: i64) {
        let Self { fd, direction, offset, buffer } = self;
        let offset = offset.resolve(fd, &descriptor.position, direction, bytes);
        direction.pick(count_data::<false> as fn(_, _, _, _, _, _), count_data::<true>)(
            file, bytes, span.start, span.end, offset, buffer,
        );
    }

    /// For one that the kernel made on the program's behalf: asynchronously, or as one side of a copy. `kind` counts
    /// such calls. `outcome` is the bytes moved, or an error number.
    pub(super) fn count_as(
        self,
        kind: Counter,
        (descriptor, counted_as): (&Descriptor, CountedAs),
        span: Span,
        outcome: Result<i64, c_int>,
    ) {
        match (counted_as, outcome) {
            (CountedAs::Untracked(kind), _) => count_untracked(kind, self.direction, outcome.unwrap_or(-1)),
            (CountedAs::File(file), Err(error)) => count_failure(file, self.direction, span, error),
            (CountedAs::File(file), Ok(bytes)) => {
                self.count(descriptor, file, span, bytes);
                counting::with_slot(|slot| slot.entry(file, Layer::POSIX).count(kind, 1));
            }
        }
    }
}

/// The hot path. Its arguments fit in registers, and each direction has its own copy without a branch on that.
#[inline(never)]
fn count_data<const WRITES: bool>(
    file: &'static File,
    bytes: i64,
    start: i64,
    end: i64,
    offset: i64,
    buffer: usize,
) {
    let (span, location) = (Some(Span { start, end }), Some(Location { offset, buffer }));
    counting::with_slot(
        #[inline(always)]
        move |slot| {
            slot.count_data(
                file,
                Layer::POSIX,
                Access { direction: if WRITES { Write } else { Read }, bytes, span, location },
            )
        },
    );
}
