//! Calls that open, close, move and flush streams.

use std::ffi::{c_char, c_int, c_long};
use std::iter::successors;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use iotrace_counters::state::Activity;
use iotrace_counters::{Counter, Direction, Layer};
use libc::{EOF, FILE, off_t, size_t};

use super::buffer::Buffer;
use super::stream::{describe, is_worth_settling};
use super::visit::Locking::{self, Locked, Unlocked};
use super::visit::Visit;
use crate::layers::posix::call::{self, At, Effect, error_of, timed};
use crate::layers::posix::open::{Opening, closing};
use crate::layers::posix::{Opaque, Path};
use crate::process::counted_as::Named;
use crate::process::descriptor::Start;
use crate::process::{counting, fd_table, fork, names};
use crate::sys::wrap::{Outcome, wrap};

type Stream = *mut FILE;

unsafe extern "C" {
    static _IO_list_all: AtomicPtr<FILE>;
    fn _IO_list_lock();
    fn _IO_list_unlock();
}

wrap! {
    fn fopen | fopen64(path: Path, mode: *const c_char) -> Stream => |real| open(Some(path), real);
    fn tmpfile | tmpfile64() -> Stream => |real| open(None, real);
    fn freopen | freopen64(path: Path, mode: *const c_char, file: Stream) -> Stream => |real| {
        fd_table::forget(settle(file));
        open((!path.is_null()).then_some(path), real)
    };
    fn fdopen(fd: c_int, mode: *const c_char) -> Stream => |real| adopt(fd, real);
    fn fclose | pclose(file: Stream) -> c_int => |real| closing(settle(file), Layer::Stdio, real);
    // These two open or close a descriptor inside libc.
    fn popen(command: Path, mode: *const c_char) -> Stream => |real| {
        fork::before_child();
        let file = real();
        fd_table::forget(descriptor_of(file));
        file
    };
    fn endmntent(file: Stream) -> c_int => |real| (fd_table::forget(descriptor_of(file)), real()).1;

    fn fseek(file: Stream, offset: c_long, whence: c_int) -> c_int => |real| seek(file, absolute(offset, whence), real);
    fn fseeko | fseeko64(file: Stream, offset: off_t, whence: c_int) -> c_int => |real| seek(file, absolute(offset, whence), real);
    fn fsetpos | fsetpos64(file: Stream, position: Opaque) -> c_int => |real| seek(file, None, real);
    fn rewind(file: Stream) => |real| seek(file, Some(0), real);
    fn ungetc(byte: c_int, file: Stream) -> c_int => |real| {
        let visit = Visit::begin(file, Locked);
        let result = real();
        visit.filter(|_| result != EOF).inspect(Visit::returned_a_byte);
        result
    };

    fn fflush(file: Stream) -> c_int => |real| flush(file, Locked, real);
    fn fflush_unlocked(file: Stream) -> c_int => |real| flush(file, Unlocked, real);
    fn fcloseall() -> c_int => |real| (settle_own(), real()).1;

    // These move the buffer and no data.
    fn __underflow(file: Stream) -> c_int => |real| visiting(file, Unlocked, real);
    fn __fpurge(file: Stream) => |real| visiting(file, Unlocked, real);
    fn setvbuf(file: Stream, area: Opaque, mode: c_int, len: size_t) -> c_int => |real| visiting(file, Locked, real);
    fn setbuf(file: Stream, area: Opaque) => |real| visiting(file, Locked, real);
}

// The safety condition of all that follow: `file` is null or open, and `real` is the call that is named.

unsafe fn descriptor_of(file: Stream) -> c_int {
    // SAFETY: see above.
    unsafe { Buffer::of(file) }.map_or(-1, Buffer::descriptor)
}

pub(super) unsafe fn visiting<R>(file: Stream, locking: Locking, real: impl FnOnce() -> R) -> R {
    // SAFETY: see above.
    let _visit = unsafe { Visit::begin(file, locking) };
    real()
}

/// Counts the last inlined bytes of a stream that is about to be closed, and returns its descriptor.
unsafe fn settle(file: Stream) -> c_int {
    // SAFETY: see above.
    unsafe {
        if Buffer::of(file).is_some_and(|buffer| is_worth_settling(buffer, true)) {
            visiting(file, Unlocked, || ());
        }
        descriptor_of(file)
    }
}

/// Counts the last inlined bytes of all streams, at exit.
pub(crate) fn settle_all() {
    settle_listed(true);
}

fn settle_own() {
    settle_listed(false);
}

fn settle_listed(whoever_uses_them: bool) {
    // SAFETY: listed streams stay open under this lock, which libc is about to take for the same walk.
    unsafe {
        _IO_list_lock();
        let all = successors(Buffer::of(_IO_list_all.load(Relaxed)), |buffer| {
            Buffer::of(buffer.older.load(Relaxed))
        });
        for buffer in all.filter(|buffer| is_worth_settling(buffer, whoever_uses_them)) {
            visiting(std::ptr::from_ref(buffer).cast_mut().cast(), Unlocked, || ());
        }
        _IO_list_unlock();
    }
}

unsafe fn open(path: Option<Path>, real: impl FnOnce() -> Stream) -> Stream {
    let start = Start { at_zero: false, appends: false };
    let opening = Opening { layer: Layer::Stdio, at: path.map(At::cwd), start, mode: 0 };
    // SAFETY: see above.
    unsafe {
        let file = opening.run(real, |file| descriptor_of(file));
        if let Some((buffer, (descriptor, named))) =
            Buffer::of(file).zip(fd_table::known(descriptor_of(file)))
        {
            descriptor.position.set_appends(buffer.appends());
            // Where an appending stream starts is found out by its first write.
            describe(descriptor, named, buffer, 0);
        }
        file
    }
}

fn adopt(fd: c_int, real: impl FnOnce() -> Stream) -> Stream {
    let Some((descriptor, named)) = names::lookup(fd) else { return real() };
    descriptor.stream.detach();
    let Named::File(file) = named else { return real() };
    let (result, span) = timed(Layer::Stdio, Activity::Metadata, file.id(), real);
    descriptor.position.distrust();
    let error = error_of(result);
    span.and_then(|span| {
        counting::with_slot(|slot| {
            let entry = slot.entry(file, Layer::Stdio);
            if error != 0 {
                return call::failed(entry, Counter::FAILED_OPENS, span, error);
            }
            entry.open(span);
            entry.count(Counter::FDOPENS, 1);
        })
    });
    result
}

fn absolute(offset: off_t, whence: c_int) -> Option<i64> {
    (whence == libc::SEEK_SET).then_some(offset)
}

/// Times a call that may write the buffer out, and counts it as `effect`.
fn affecting<R: Outcome>(visit: &Visit, effect: Effect, real: impl FnOnce() -> R) -> R {
    let Some(file) = visit.file() else { return real() };
    let (result, span) = timed(Layer::Stdio, Activity::Sync, file.id(), real);
    let error = error_of(result);
    span.and_then(|span| {
        counting::with_slot(|slot| {
            let entry = slot.entry(file, Layer::Stdio);
            entry.flushed(span);
            effect.count(entry, span, error);
        })
    });
    result
}

unsafe fn seek<R: Outcome>(file: Stream, position: Option<i64>, real: impl FnOnce() -> R) -> R {
    // SAFETY: see above.
    let Some(visit) = (unsafe { Visit::begin(file, Locked) }) else { return real() };
    let result = affecting(&visit, Effect::Handle(Counter::SEEKS), real);
    if !result.failed() && visit.file().is_some() {
        visit.moved(position);
    }
    result
}

unsafe fn flush(file: Stream, locking: Locking, real: impl FnOnce() -> c_int) -> c_int {
    if file.is_null() {
        settle_own();
        let result = real();
        // The buffers have moved, so the marks must.
        settle_own();
        return result;
    }
    // SAFETY: see above.
    let Some(visit) = (unsafe { Visit::begin(file, locking) }) else { return real() };
    // Programs flush their standard streams at exit whether or not they used them.
    if visit.buffer.next(Direction::Write) == 0 {
        real()
    } else {
        affecting(&visit, Effect::Sync(Counter::FLUSHES), real)
    }
}
