//! Begins to follow a stream, and counts the bytes that move through it.

use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::fence;

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::Layer;
use iotrace_counters::state::{Access, Place, Span};

use super::buffer::Buffer;
use crate::layers::posix::data::count_untracked;
use crate::process::counted_as::Named;
use crate::process::descriptor::{Descriptor, SEVERAL, StreamState};
use crate::process::{counting, fd_table, names, thread};
use crate::sys::arguments::borrow_fd;
use crate::sys::clock;

#[inline(always)]
pub(super) fn this_thread() -> usize {
    ptr::from_ref(thread::local()).addr()
}

/// Later calls that the buffer serves need no clock, unless a trace wants the time of each.
#[inline(always)]
pub(super) fn was_timed(stream: &StreamState, direction: Direction) {
    let traces = thread::latest_slot().is_some_and(|slot| slot.writer.traces()) && stream.tracked().is_some();
    stream.dated[direction as usize].store(!traces, Relaxed);
}

#[inline(never)]
pub(super) fn count_data(
    stream: &StreamState,
    direction: Direction,
    bytes: i64,
    place: Place,
    span: Option<Span>,
) {
    match stream.named.load(Relaxed) {
        Some(Named::File(file)) => {
            let access = Access { direction, bytes, span, place: Some(place) };
            counting::with_slot(|slot| slot.count_data(file, Layer::Stdio, access));
        }
        Some(Named::Untracked(kind)) => count_untracked(kind, direction, bytes),
        None => {}
    }
}

#[inline(never)]
pub(super) fn count_inlined(stream: &StreamState, buffer: &Buffer, alone: bool) {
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
            counting::with_slot(|slot| match stream.named.load(Relaxed) {
                Some(Named::File(file)) => {
                    slot.entry(file, Layer::Stdio).inlined(direction, offset, bytes, clock::now())
                }
                Some(Named::Untracked(kind)) => slot.untracked.add_data(kind, direction, bytes),
                None => {}
            });
        }
    }
}

pub(super) fn true_position(buffer: &Buffer) -> Option<i64> {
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
pub(super) fn attach(buffer: &Buffer) -> Option<&'static StreamState> {
    let fd: c_int = Some(buffer.descriptor()).filter(|&fd| fd >= 0)?;
    let (descriptor, named) = names::lookup(fd)?;
    let position = if let Named::File(_) = named { true_position(buffer) } else { None };
    Some(describe(descriptor, named, buffer, position.unwrap_or(0)))
}

pub(super) fn describe(
    descriptor: &'static Descriptor,
    mut named: Named,
    buffer: &Buffer,
    position: i64,
) -> &'static StreamState {
    if let Named::Untracked(_) = named
        && let Some(Some(standard)) =
            counting::with_slot(|slot| names::standard_stream(slot, buffer.descriptor()))
    {
        named = Named::File(standard);
    }
    descriptor.position.distrust();
    descriptor.stream.attach(ptr::from_ref(buffer).addr(), named, position);
    &descriptor.stream
}

/// Whether a visit by this thread could have inlined bytes to count, and can't race with another's.
pub(super) fn is_worth_settling(buffer: &Buffer, whoever_uses_it: bool) -> bool {
    fd_table::known(buffer.descriptor()).is_some_and(|(descriptor, _)| {
        let (stream, user) = (&descriptor.stream, descriptor.stream.user.load(Relaxed));
        stream.file.load(Relaxed) == ptr::from_ref(buffer).addr()
            && (user == this_thread() || whoever_uses_it)
    })
}
