//! What we know of a stream.
//!
//! Inlined `getc_unlocked` and `putc_unlocked` move bytes without any call. So each wrapped call leaves marks of
//! where the buffer stood, and the next one counts whatever has moved since.

use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize, fence};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::Layer;
use iotrace_counters::state::{Access, File, Place, Span, rarely};

use super::buffer::Buffer;
use crate::layers::posix::data::count_untracked;
use crate::process::descriptors::{self, AtomicNamed, Descriptor, borrow};
use crate::process::names::{self, Named};
use crate::process::thread;
use crate::sys::clock;

const NOBODY: usize = 0;
const SEVERAL: usize = 1;

/// Relaxed, except for `user` and `in_call`, which order a first thread's last visit before a second's.
pub(crate) struct Stream {
    /// The address of the `FILE` that the rest describes; 0 if none.
    pub(super) file: AtomicUsize,
    /// [`NOBODY`], [`SEVERAL`], or the address of the only thread's block.
    pub(super) user: AtomicUsize,
    named: AtomicNamed,
    pub(super) position: AtomicI64,
    /// By direction: where the buffer stood after the last call.
    marks: [AtomicUsize; 2],
    /// Bytes that `ungetc` returned, which are not counted again.
    pub(super) returned: AtomicU32,
    /// The only user is inside a call.
    pub(super) in_call: AtomicBool,
    pub(super) marked: AtomicBool,
    /// By direction: a call has been timed, so those that the buffer serves need not be.
    pub(super) dated: [AtomicBool; 2],
}

impl Stream {
    pub(crate) const fn new() -> Self {
        // SAFETY: zeroes are valid atomics.
        unsafe { std::mem::zeroed() }
    }

    #[inline]
    pub(crate) fn detach(&self) {
        self.file.store(0, Relaxed);
    }
}

#[inline(always)]
pub(super) fn this_thread() -> usize {
    ptr::from_ref(thread::local()).addr()
}

impl Stream {
    /// Whether this thread is now the stream's only user.
    #[cold]
    pub(super) fn admit(&self) -> bool {
        let first = self.user.load(Relaxed) == NOBODY
            && self.user.compare_exchange(NOBODY, this_thread(), Acquire, Relaxed).is_ok();
        if !first && self.user.load(Relaxed) != SEVERAL {
            self.user.swap(SEVERAL, std::sync::atomic::Ordering::AcqRel);
        }
        first
    }

    #[inline(always)]
    pub(super) fn mark_of(&self, direction: Direction) -> &AtomicUsize {
        &self.marks[direction as usize]
    }

    /// The only user's call is over, and has left its marks. They count if [`marked`](Self::marked) says so already.
    #[inline(always)]
    pub(super) fn end_lone_call(&self) {
        // If a second thread has come meanwhile, the buffer may have moved again since our call.
        if self.user.load(Relaxed) == SEVERAL {
            rarely();
            self.marked.store(false, Relaxed);
        }
        self.in_call.store(false, Release);
    }

    #[inline(always)]
    pub(super) fn tracked(&self) -> Option<&'static File> {
        self.named.load(Relaxed)?.file()
    }

    /// Moves the position past a call's bytes. Returns where they were, and how many are new.
    #[inline(always)]
    pub(super) fn advance(&self, direction: Direction, mut bytes: usize) -> (i64, i64) {
        let returned = if direction == Read { self.returned.load(Relaxed) as usize } else { 0 };
        if returned != 0 {
            rarely();
            self.returned.store(returned.saturating_sub(bytes) as u32, Relaxed);
            bytes = bytes.saturating_sub(returned);
        }
        let offset = self.position.load(Relaxed);
        self.position.store(offset.wrapping_add(bytes as i64), Relaxed);
        (offset, bytes as i64)
    }

    /// Later calls that the buffer serves need no clock, unless a trace wants the time of each.
    #[inline(always)]
    pub(super) fn was_timed(&self, direction: Direction) {
        let traces =
            thread::latest_slot().is_some_and(|slot| slot.writer.traces()) && self.tracked().is_some();
        self.dated[direction as usize].store(!traces, Relaxed);
    }

    #[inline(never)]
    pub(super) fn count(&self, direction: Direction, bytes: i64, place: Place, span: Option<Span>) {
        match self.named.load(Relaxed) {
            Some(Named::File(file)) => {
                let access = Access { direction, bytes, span, place: Some(place) };
                thread::counting(|slot| slot.count_data(file, Layer::Stdio, access));
            }
            Some(Named::Untracked(kind)) => count_untracked(kind, direction, bytes),
            None => {}
        }
    }
}

#[inline(never)]
pub(super) fn count_inlined(stream: &Stream, buffer: &Buffer, alone: bool) {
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
            thread::counting(|slot| match stream.named.load(Relaxed) {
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
    let fd = borrow(buffer.descriptor());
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
pub(super) fn attach(buffer: &Buffer) -> Option<&'static Stream> {
    let fd: c_int = Some(buffer.descriptor()).filter(|&fd| fd >= 0)?;
    let (descriptor, named) = descriptors::lookup(fd)?;
    let position = if let Named::File(_) = named { true_position(buffer) } else { None };
    Some(describe(descriptor, named, buffer, position.unwrap_or(0)))
}

pub(super) fn describe(
    descriptor: &'static Descriptor,
    mut named: Named,
    buffer: &Buffer,
    position: i64,
) -> &'static Stream {
    if let Named::Untracked(_) = named
        && let Some(Some(standard)) =
            thread::counting(|slot| names::standard_stream(slot, buffer.descriptor()))
    {
        named = Named::File(standard);
    }
    descriptor.position.distrust();
    let (stream, address) = (&descriptor.stream, ptr::from_ref(buffer).addr());
    // A racing thread may have got here first.
    if stream.file.load(Acquire) != address {
        stream.named.store(Some(named), Relaxed);
        stream.position.store(position, Relaxed);
        stream.returned.store(0, Relaxed);
        stream.user.store(NOBODY, Relaxed);
        stream.marks.iter().for_each(|mark| mark.store(0, Relaxed));
        [&stream.in_call, &stream.marked]
            .into_iter()
            .chain(&stream.dated)
            .for_each(|flag| flag.store(false, Relaxed));
        stream.file.store(address, Release);
    }
    stream
}

/// Whether a visit by this thread could have inlined bytes to count, and can't race with another's.
pub(super) fn is_worth_settling(buffer: &Buffer, whoever_uses_it: bool) -> bool {
    descriptors::known(buffer.descriptor()).is_some_and(|(descriptor, _)| {
        let (stream, user) = (&descriptor.stream, descriptor.stream.user.load(Relaxed));
        stream.file.load(Relaxed) == ptr::from_ref(buffer).addr()
            && (user == this_thread() || whoever_uses_it)
    })
}
