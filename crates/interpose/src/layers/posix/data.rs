//! Reads, writes and seeks. This is the hot path.

use std::ffi::{c_int, c_void};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::state::{Access, Entry, File, Place, Span, Untracked, rarely};
use iotrace_counters::{Counter, Layer};
use libc::{iovec, off_t, size_t, ssize_t};

use super::call::{self, Effect, error_of, timed, timed_by};
use crate::process::{CountedAs, Descriptor, Position, Slot, counting, fd_table, names, thread};
use crate::sys::{arch, cold_call, errno, wrap};

type Buffer = *const c_void;

wrap! {
    fn read | __read(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffer.addr(), real), unless untracked(fd, Read, real);
    fn __read_chk(fd: c_int, buffer: Buffer, len: size_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffer.addr(), real), unless untracked(fd, Read, real);
    fn write | __write(fd: c_int, buffer: Buffer, len: size_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, move || buffer.addr(), real), unless untracked(fd, Write, real);
    fn pread | pread64 | __pread64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffer.addr(), real), unless untracked(fd, Read, real);
    fn __pread_chk | __pread64_chk(fd: c_int, buffer: Buffer, len: size_t, at: off_t, room: size_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffer.addr(), real), unless untracked(fd, Read, real);
    fn pwrite | pwrite64 | __pwrite64(fd: c_int, buffer: Buffer, len: size_t, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), move || buffer.addr(), real), unless untracked(fd, Write, real);

    fn readv(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::Current, move || buffers(list, count), real),
           unless untracked(fd, Read, real);
    fn writev(fd: c_int, list: *const iovec, count: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::Current, move || buffers(list, count), real),
           unless untracked(fd, Write, real);
    fn preadv | preadv64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Read, Offset::At(at), move || buffers(list, count), real),
           unless untracked(fd, Read, real);
    fn pwritev | pwritev64(fd: c_int, list: *const iovec, count: c_int, at: off_t) -> ssize_t
        => |real| transfer(fd, Write, Offset::At(at), move || buffers(list, count), real),
           unless untracked(fd, Write, real);
    #[Optional] fn preadv2 | preadv64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Read, Offset::with_flags(at, 0), move || buffers(list, count), real),
           unless untracked(fd, Read, real);
    #[Optional] fn pwritev2 | pwritev64v2(fd: c_int, list: *const iovec, count: c_int, at: off_t, flags: c_int) -> ssize_t
        => |real| transfer(fd, Write, Offset::with_flags(at, flags), move || buffers(list, count), real),
           unless untracked(fd, Write, real);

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

/// Makes and counts the call if `fd` is known to be untracked. Such calls are not timed.
#[inline(always)]
fn untracked(fd: c_int, direction: Direction, real: impl FnOnce() -> ssize_t) -> Option<ssize_t> {
    let (kind, slot) = (fd_table::untracked_unchecked(fd)?, thread::fast_slot()?);
    let result = real();
    let count = |slot: &Slot| {
        slot.untracked.add_data(kind, direction, result as i64);
        true
    };
    if result < 0 || !slot.try_count_fast(count) {
        rarely();
        count_untracked(kind, direction, result as i64);
        return Some(result);
    }
    Some(slot.return_to_caller(result))
}

/// `real` returns the bytes that it moved. `buffer` gives their address, and is asked only if it succeeded.
#[inline(always)]
fn transfer(
    fd: c_int,
    direction: Direction,
    offset: Offset,
    buffer: impl Fn() -> usize,
    real: impl Fn() -> ssize_t,
) -> ssize_t {
    let (slot, descriptor, file) = match thread::fast_slot()
        .and_then(|slot| Some((slot, fd_table::known_unchecked(fd)?)))
    {
        Some((slot, (descriptor, CountedAs::File(file)))) if slot.is_current() => (slot, descriptor, file),
        _ => return cold_call(move || transfer_any(fd, direction, offset, &buffer, &real)),
    };
    let (result, span) = timed_by(arch::cycles, slot, Layer::Posix, direction.into(), file.id(), real);
    if result < 0 {
        count_failure(file, direction, span, errno::get());
        return result;
    }
    let (bytes, buffer) = (result as i64, buffer());
    let place = Place { offset: offset.resolve(fd, &descriptor.position, direction, bytes), buffer };
    let access = Access { direction, bytes, span: Some(span), place: Some(place) };
    if !slot.try_count_fast(|slot| slot.try_count_data_fast(file, Layer::Posix, access)) {
        rarely();
        count(file, direction, bytes, span, place);
        return result;
    }
    slot.return_to_caller(result)
}

/// As [`transfer`], whatever is known of the descriptor, the thread and the clock.
#[inline(never)]
pub(crate) fn transfer_any(
    fd: c_int,
    direction: Direction,
    offset: Offset,
    buffer: &dyn Fn() -> usize,
    real: &dyn Fn() -> ssize_t,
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
    let (result, span) = timed(Layer::Posix, direction.into(), file.id(), real);
    if let Some(span) = span {
        let (outcome, buffer) =
            if result < 0 { (Err(errno::get()), 0) } else { (Ok(result as i64), buffer()) };
        Transfer { fd, direction, offset, buffer }.count(opened, span, outcome);
    }
    result
}

#[inline(never)]
fn count(file: &'static File, direction: Direction, bytes: i64, span: Span, place: Place) {
    let access = Access { direction, bytes, span: Some(span), place: Some(place) };
    counting::with_slot(|slot| slot.count_data(file, Layer::Posix, access));
}

/// A negative count of bytes is a failure.
#[inline(never)]
pub(crate) fn count_untracked(kind: Untracked, direction: Direction, bytes: i64) {
    if bytes >= 0 {
        counting::with_slot(|slot| slot.untracked.add_data(kind, direction, bytes));
    }
}

#[cold]
fn count_failure(file: &'static File, direction: Direction, span: Span, error: c_int) {
    counting::with_slot(|slot| {
        let entry = slot.entry(file, Layer::Posix);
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
    /// `outcome` is the bytes moved, or an error number. Returns the file, if it is tracked and the call succeeded.
    fn count(
        self,
        (descriptor, counted_as): (&Descriptor, CountedAs),
        span: Span,
        outcome: Result<i64, c_int>,
    ) -> Option<&'static File> {
        let Self { fd, direction, offset, buffer } = self;
        match (counted_as, outcome) {
            (CountedAs::Untracked(kind), _) => count_untracked(kind, direction, outcome.unwrap_or(-1)),
            (CountedAs::File(file), Err(error)) => count_failure(file, direction, span, error),
            (CountedAs::File(file), Ok(bytes)) => {
                let offset = offset.resolve(fd, &descriptor.position, direction, bytes);
                count(file, direction, bytes, span, Place { offset, buffer });
                return Some(file);
            }
        }
        None
    }

    /// For one that the kernel made on the program's behalf: asynchronously, or as one side of a copy. `kind` counts
    /// such calls.
    pub(super) fn count_as(
        self,
        kind: Counter,
        opened: (&Descriptor, CountedAs),
        span: Span,
        outcome: Result<i64, c_int>,
    ) {
        if let Some(file) = self.count(opened, span, outcome) {
            counting::with_slot(|slot| slot.entry(file, Layer::Posix).count(kind, 1));
        }
    }
}
