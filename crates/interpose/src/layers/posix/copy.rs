//! Copies that the kernel makes. Each is a read of one file and a write of another, which share its time.

use std::ffi::{c_int, c_uint, c_ulong};

use iotrace_counters::{Activity, Counter, Direction, Layer};
use iotrace_live::state::Span;
use libc::{file_clone_range, off_t, size_t, ssize_t};

use super::Opaque;
use super::call::timed;
use super::data::{Offset, Transfer};
use crate::process::{CountedAs, names};
use crate::sys::{borrow_fd, errno, wrap};

wrap! {
    #[Optional] fn copy_file_range(
        from: c_int, from_at: *mut off_t, to: c_int, to_at: *mut off_t, len: size_t, flags: c_uint
    ) -> ssize_t => |real| copy(from, to, real, |bytes| [ended_at(from_at, bytes), ended_at(to_at, bytes)]);
    fn splice(from: c_int, from_at: *mut off_t, to: c_int, to_at: *mut off_t, len: size_t, flags: c_uint) -> ssize_t
        => |real| copy(from, to, real, |bytes| [ended_at(from_at, bytes), ended_at(to_at, bytes)]);
    fn sendfile | sendfile64(to: c_int, from: c_int, from_at: *mut off_t, len: size_t) -> ssize_t
        => |real| copy(from, to, real, |bytes| [ended_at(from_at, bytes), Offset::Current]);

    // The kernel looks only at the low half of a request.
    fn ioctl(fd: c_int, request: c_ulong, argument: Opaque) -> c_int => |real| match c_ulong::from(request as u32) {
        libc::FICLONE => clone(fd, real, || (argument.addr() as c_int, 0, 0, 0)),
        libc::FICLONERANGE => clone(fd, real, || {
            let range = argument.cast::<file_clone_range>().read_unaligned();
            (range.src_fd as c_int, range.src_offset as i64, range.src_length as i64, range.dest_offset as i64)
        }),
        _ => real(),
    };
}

/// # Safety
/// `end` is null, or the kernel has just stored an offset there.
pub(super) unsafe fn ended_at(end: *const off_t, bytes: i64) -> Offset {
    // SAFETY: as the caller promises.
    if end.is_null() { Offset::Current } else { Offset::At(unsafe { end.read_unaligned() } - bytes) }
}

/// `offsets` is given the bytes that were copied, and is asked only if the call succeeded.
pub(super) fn copy(
    from: c_int,
    to: c_int,
    real: impl FnOnce() -> ssize_t,
    offsets: impl FnOnce(i64) -> [Offset; 2],
) -> ssize_t {
    let subject = if let Some((_, CountedAs::File(file))) = names::lookup(to) { file.id() } else { 0 };
    let (result, span) = timed(Layer::POSIX, Activity::Write, subject, real);
    match span {
        Some(span) if result >= 0 => count([from, to], offsets(result as i64), span, result as i64),
        // Programs try a copy to learn whether it is possible, and fall back to reading and writing.
        Some(_) if matches!(errno::get(), libc::EXDEV | libc::EINVAL | libc::ENOSYS | libc::EOPNOTSUPP) => {}
        Some(span) => count_side(to, Direction::Write, Offset::Current, span, Err(errno::get())),
        None => {}
    }
    result
}

/// `range` gives the source, its offset, the length (0 for all the rest) and the target's offset.
fn clone(to: c_int, real: impl FnOnce() -> c_int, range: impl FnOnce() -> (c_int, i64, i64, i64)) -> c_int {
    let (result, span) = timed(Layer::POSIX, Activity::Write, 0, real);
    if let (0, Some(span)) = (result, span) {
        let (from, from_at, len, to_at) = range();
        let rest = || rustix::fs::fstat(borrow_fd(from)).map_or(0, |stat| (stat.st_size - from_at).max(0));
        count(
            [from, to],
            [Offset::At(from_at), Offset::At(to_at)],
            span,
            if len == 0 { rest() } else { len },
        );
    }
    result
}

fn count([from, to]: [c_int; 2], [from_at, to_at]: [Offset; 2], span: Span, bytes: i64) {
    let is_tracked = |fd| matches!(names::lookup(fd), Some((_, CountedAs::File(_))));
    let middle = match (is_tracked(from), is_tracked(to)) {
        (true, true) if bytes > 0 => span.start + span.ticks() / 2,
        (false, _) => span.start,
        _ => span.end,
    };
    count_side(from, Direction::Read, from_at, Span { end: middle, ..span }, Ok(bytes));
    // At the end of the source there is nothing to write.
    if bytes > 0 {
        count_side(to, Direction::Write, to_at, Span { start: middle, ..span }, Ok(bytes));
    }
}

fn count_side(fd: c_int, direction: Direction, offset: Offset, span: Span, outcome: Result<i64, c_int>) {
    if let Some(found) = names::lookup(fd) {
        Transfer { fd, direction, offset, buffer: 0 }.count_as(Counter::COPY_CALLS, found, span, outcome);
    }
}
