//! Begins to follow a stream, and counts the bytes that move through it.

use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::fence;

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::Layer;
use iotrace_live::state::{Access, Location, Span};

use super::glibc_file::GlibcFile;
use crate::layers::posix::data::count_untracked;
use crate::process::{CountedAs, Descriptor, SEVERAL, StreamState, counting, fd_table, names, thread};
use crate::sys::{borrow_fd, clock};

#[inline(always)]
pub(super) fn this_thread() -> usize {
    ptr::from_ref(thread::local()).addr()
}

/// Later calls that the buffer serves need no clock, unless a trace wants the time of each.
#[inline(always)]
pub(super) fn was_timed(stream: &StreamState, direction: Direction) {
    let traces = thread::latest_slot().is_some_and(|slot| slot.writer.traces()) && stream.tracked().is_some();
    stream.has_timestamp[direction as usize].store(!traces, Relaxed);
}

#[inline(never)]
pub(super) fn count_data(
    stream: &StreamState,
    direction: Direction,
    bytes: i64,
    location: Location,
    span: Option<Span>,
) {
    match stream.counted_as.load(Relaxed) {
        Some(CountedAs::File(file)) => {
            let access = Access { direction, bytes, span, location: Some(location) };
            counting::with_slot(|slot| slot.count_data(file, Layer::STDIO, access));
        }
        Some(CountedAs::Untracked(kind)) => count_untracked(kind, direction, bytes),
        None => {}
    }
}

#[inline(never)]
pub(super) fn count_inlined(stream: &StreamState, buffer: &GlibcFile, alone: bool) {
    let moved = |direction| buffer.next(direction).checked_sub(stream.mark_of(direction).load(Relaxed));
    let (read, written, unwritten, consumed) =
        (moved(Read), moved(Write), buffer.unwritten(), buffer.consumed());
    // What moved the buffer may have been a second thread's call, which counts itself.
    fence(Acquire);
    if !stream.marked.load(Relaxed) || buffer.is_wide() || alone && stream.user.load(Relaxed) == SEVERAL {
        return;
    }
    // libc itself may have flushed or refilled the buffer meanwhile; then only what is in it now is known.
    let written = written.map_or(unwritten, |moved| moved.min(unwritten));
    let read = if unwritten > 0 { 0 } else { read.unwrap_or(0).min(consumed) };
    for (direction, bytes) in [(Read, read), (Write, written)] {
        let (offset, bytes) = stream.advance(direction, bytes);
        if bytes > 0 {
            counting::with_slot(|slot| match stream.counted_as.load(Relaxed) {
                Some(CountedAs::File(file)) => {
                    slot.entry(file, Layer::STDIO).inlined(direction, offset, bytes, clock::now())
                }
                Some(CountedAs::Untracked(kind)) => slot.writer.untracked().add_data(kind, direction, bytes),
                None => {}
            });
        }
    }
}

pub(super) fn true_position(buffer: &GlibcFile) -> Option<i64> {
    let fd = borrow_fd(buffer.descriptor());
    let of_descriptor = rustix::fs::tell(fd).ok()? as i64;
    let base = if buffer.appends() && buffer.unwritten() > 0 {
        rustix::fs::fstat(fd).ok()?.st_size
    } else {
        of_descriptor
    };
    Some((base + buffer.lead()).max(0))
}

/// Begins to describe a stream that is met for the first time, or whose descriptor was reassigned.
#[cold]
#[inline(never)]
pub(super) fn attach(buffer: &GlibcFile) -> Option<&'static StreamState> {
    let fd: c_int = Some(buffer.descriptor()).filter(|&fd| fd >= 0)?;
    let (descriptor, counted_as) = names::lookup(fd)?;
    let position = if let CountedAs::File(_) = counted_as { true_position(buffer) } else { None };
    Some(describe(descriptor, counted_as, buffer, position.unwrap_or(0)))
}

pub(super) fn describe(
    descriptor: &'static Descriptor,
    mut counted_as: CountedAs,
    buffer: &GlibcFile,
    position: i64,
) -> &'static StreamState {
    if let CountedAs::Untracked(_) = counted_as
        && let Some(Some(standard)) =
            counting::with_slot(|slot| names::standard_stream(slot, buffer.descriptor()))
    {
        counted_as = CountedAs::File(standard);
    }
    descriptor.position.distrust();
    descriptor.stream.attach(ptr::from_ref(buffer).addr(), counted_as, position);
    &descriptor.stream
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Streams {
    All,
    /// Those that only this thread uses, so that counting races with no other's call.
    Own,
}

/// Whether the stream is one of `streams`, and could have inlined bytes to count.
pub(super) fn may_have_inlined(buffer: &GlibcFile, streams: Streams) -> bool {
    fd_table::known(buffer.descriptor()).is_some_and(|(descriptor, _)| {
        let (stream, user) = (&descriptor.stream, descriptor.stream.user.load(Relaxed));
        stream.file.load(Relaxed) == ptr::from_ref(buffer).addr()
            && (user == this_thread() || streams == Streams::All)
    })
}
