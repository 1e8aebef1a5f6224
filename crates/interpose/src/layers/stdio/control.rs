//! Calls that open, close, move and flush streams.

use std::ffi::{c_char, c_int, c_long};
use std::iter::successors;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use iotrace_counters::{Activity, Counter, Direction, Layer};
use libc::{EOF, FILE, off_t, size_t};

use super::Stream;
use super::call::Locking::{self, Locked, Unlocked};
use super::call::StreamCall;
use super::glibc_file::GlibcFile;
use super::stream::{Streams, describe, may_have_inlined};
use crate::layers::posix::call::{self, Effect, PathAt, counted};
use crate::layers::posix::open::{Opening, closing};
use crate::layers::posix::{Opaque, Path};
use crate::process::{CountedAs, InitialOffset, counting, fd_table, names};
use crate::sys::{ReturnValue, c_string, wrap};

unsafe extern "C" {
    static _IO_list_all: AtomicPtr<FILE>;
    fn _IO_list_lock();
    fn _IO_list_unlock();
}

wrap! {
    fn fopen | fopen64(path: Path, mode: *const c_char) -> Stream => |real| open(Some(path), c_string(mode), real);
    fn tmpfile | tmpfile64() -> Stream => |real| open(None, Some(b"w+"), real);
    fn freopen | freopen64(path: Path, mode: *const c_char, file: Stream) -> Stream => |real| {
        fd_table::forget(before_close(file));
        open((!path.is_null()).then_some(path), c_string(mode), real)
    };
    fn fdopen(fd: c_int, mode: *const c_char) -> Stream => |real| open_on_descriptor(fd, real);
    fn fclose(file: Stream) -> c_int => |real| close(file, real);
    // This one closes a descriptor inside libc.
    fn endmntent(file: Stream) -> c_int => |real| {
        fd_table::forget(descriptor_of(file));
        real()
    };

    fn fseek(file: Stream, offset: c_long, whence: c_int) -> c_int => |real| seek(file, absolute(offset, whence), real);
    fn fseeko | fseeko64(file: Stream, offset: off_t, whence: c_int) -> c_int => |real| seek(file, absolute(offset, whence), real);
    fn fsetpos | fsetpos64(file: Stream, position: Opaque) -> c_int => |real| seek(file, None, real);
    fn rewind(file: Stream) => |real| seek(file, Some(0), real);
    fn ungetc(byte: c_int, file: Stream) -> c_int => |real| {
        let call = StreamCall::begin(file, Locked);
        let result = real();
        call.filter(|_| result != EOF).inspect(StreamCall::returned_a_byte);
        result
    };

    fn fflush(file: Stream) -> c_int => |real| flush(file, Locked, real);
    fn fflush_unlocked(file: Stream) -> c_int => |real| flush(file, Unlocked, real);
    fn fcloseall() -> c_int => |real| {
        count_inlined_of(Streams::Own);
        real()
    };

    // These move the buffer and no data.
    fn __underflow(file: Stream) -> c_int => |real| without_data(file, Unlocked, real);
    fn __fpurge(file: Stream) => |real| if is_unused_output(file) { real() } else { without_data(file, Unlocked, real) };
    fn setvbuf(file: Stream, area: Opaque, mode: c_int, len: size_t) -> c_int => |real| without_data(file, Locked, real);
    fn setbuf(file: Stream, area: Opaque) => |real| without_data(file, Locked, real);
}

// The safety condition of all that follow: `file` is null or open, and `real` is the call that is named.

pub(crate) unsafe fn descriptor_of(file: Stream) -> c_int {
    // SAFETY: see above.
    unsafe { GlibcFile::of(file) }.map_or(-1, GlibcFile::descriptor)
}

pub(super) unsafe fn without_data<R>(file: Stream, locking: Locking, real: impl FnOnce() -> R) -> R {
    // SAFETY: see above.
    let _call = unsafe { StreamCall::begin(file, locking) };
    real()
}

pub(crate) unsafe fn close(file: Stream, real: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: see above.
    closing(unsafe { before_close(file) }, Layer::STDIO, real)
}

/// Counts the last inlined bytes of a stream that is about to be closed, and returns its descriptor.
unsafe fn before_close(file: Stream) -> c_int {
    // SAFETY: see above.
    unsafe {
        if GlibcFile::of(file).is_some_and(|buffer| may_have_inlined(buffer, Streams::All)) {
            without_data(file, Unlocked, || ());
        }
        descriptor_of(file)
    }
}

/// Counts the last inlined bytes of the open streams.
pub(crate) fn count_inlined_of(streams: Streams) {
    // SAFETY: listed streams stay open under this lock, which libc is about to take for the same walk.
    unsafe {
        _IO_list_lock();
        let all = successors(GlibcFile::of(_IO_list_all.load(Relaxed)), |buffer| {
            GlibcFile::of(buffer.older.load(Relaxed))
        });
        for buffer in all.filter(|buffer| may_have_inlined(buffer, streams)) {
            without_data(std::ptr::from_ref(buffer).cast_mut().cast(), Unlocked, || ());
        }
        _IO_list_unlock();
    }
}

unsafe fn open(path: Option<Path>, mode: Option<&[u8]>, real: impl FnOnce() -> Stream) -> Stream {
    let start = InitialOffset { at_zero: false, appends: false };
    let is_written = mode.is_some_and(|mode| !mode.starts_with(b"r") || mode.contains(&b'+'));
    let flags = if is_written { libc::O_WRONLY } else { libc::O_RDONLY };
    let opening = Opening { layer: Layer::STDIO, at: path.map(PathAt::cwd), start, mode: 0, flags };
    // SAFETY: see above.
    unsafe {
        let file = opening.run(real, |file| descriptor_of(file));
        if let Some((buffer, (descriptor, counted_as))) =
            GlibcFile::of(file).zip(fd_table::known(descriptor_of(file)))
        {
            descriptor.position.set_appends(buffer.appends());
            // Where an appending stream starts is found out by its first write.
            describe(descriptor, counted_as, buffer, 0);
        }
        file
    }
}

fn open_on_descriptor(fd: c_int, real: impl FnOnce() -> Stream) -> Stream {
    let Some((descriptor, counted_as)) = names::lookup(fd) else { return real() };
    descriptor.stream.detach();
    let CountedAs::File(file) = counted_as else { return real() };
    descriptor.position.distrust();
    counted(Layer::STDIO, Activity::Metadata, file.id(), real, |slot, span, error| {
        let entry = slot.entry(file, Layer::STDIO);
        if error != 0 {
            return call::failed(entry, Counter::FAILED_OPENS, span, error);
        }
        entry.open(span);
        entry.count(Counter::FDOPENS, 1);
    })
}

fn absolute(offset: off_t, whence: c_int) -> Option<i64> {
    (whence == libc::SEEK_SET).then_some(offset)
}

/// Times a call that may write the buffer out, and counts it as `effect`.
fn flushing<R: ReturnValue>(call: &StreamCall, effect: Effect, real: impl FnOnce() -> R) -> R {
    let Some(file) = call.file() else { return real() };
    counted(Layer::STDIO, Activity::Sync, file.id(), real, |slot, span, error| {
        let entry = slot.entry(file, Layer::STDIO);
        entry.flushed(span);
        effect.count(entry, span, error);
    })
}

unsafe fn seek<R: ReturnValue>(file: Stream, position: Option<i64>, real: impl FnOnce() -> R) -> R {
    // SAFETY: see above.
    let Some(call) = (unsafe { StreamCall::begin(file, Locked) }) else { return real() };
    let result = flushing(&call, Effect::Handle(Counter::SEEKS), real);
    if !result.failed() && call.file().is_some() {
        call.moved(position);
    }
    result
}

unsafe fn flush(file: Stream, locking: Locking, real: impl FnOnce() -> c_int) -> c_int {
    if file.is_null() {
        count_inlined_of(Streams::Own);
        let result = real();
        // The buffers have moved, so the marks must.
        count_inlined_of(Streams::Own);
        return result;
    }
    // SAFETY: see above.
    if unsafe { is_unused_output(file) } {
        return real();
    }
    // SAFETY: see above.
    let Some(call) = (unsafe { StreamCall::begin(file, locking) }) else { return real() };
    // Programs flush their standard streams at exit whether or not they used them.
    if call.buffer.next(Direction::Write) == 0 {
        real()
    } else {
        flushing(&call, Effect::Sync(Counter::FLUSHES), real)
    }
}

/// Whether it is the empty standard output of a fork child that has done no I/O. A shell flushes that to redirect it.
unsafe fn is_unused_output(file: Stream) -> bool {
    let is_empty_output =
        |buffer: &GlibcFile| buffer.descriptor() == libc::STDOUT_FILENO && buffer.unwritten() == 0;
    // SAFETY: see above.
    counting::in_fresh_child().is_some() && unsafe { GlibcFile::of(file) }.is_some_and(is_empty_output)
}
