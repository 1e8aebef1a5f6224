//! A wrapped call on a stream, from before the real call to after it.
//!
//! A stream that one thread uses needs no lock. Once a second thread has used it, a call takes the stream's own
//! lock, which the real call would take a moment later anyway, so that marks and positions stay exact.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use iotrace_counters::Direction::{self, Write};
use iotrace_counters::{Counter, Layer};
use iotrace_live::state::{File, Location, Span};
use libc::FILE;

use super::glibc_file::GlibcFile;
use super::stream::{attach, count_data, count_inlined, this_thread, true_position, was_timed};
use crate::layers::posix::call::{self, timed};
use crate::process::{StreamState, counting, fd_table};
use crate::sys::errno;

unsafe extern "C" {
    fn flockfile(file: *mut FILE);
    fn funlockfile(file: *mut FILE);
}

/// Whether a function takes the stream's lock, or leaves that to the program.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Locking {
    Locked,
    Unlocked,
}

pub(super) struct StreamCall<'a> {
    pub(super) buffer: &'a GlibcFile,
    stream: &'static StreamState,
    alone: bool,
    locked: bool,
}

impl StreamCall<'_> {
    /// `None` for a stream that is on no descriptor, and while nothing is traced.
    ///
    /// # Safety
    /// `file` is null, or a stream that stays open during the call.
    #[inline(never)]
    pub(super) unsafe fn begin(file: *mut FILE, locking: Locking) -> Option<Self> {
        // SAFETY: as the caller promises.
        let buffer = unsafe { GlibcFile::of(file) }?;
        let stream = match fd_table::known(buffer.descriptor()) {
            Some((descriptor, _)) if descriptor.stream.file.load(Relaxed) == file.addr() => {
                &descriptor.stream
            }
            _ => attach(buffer)?,
        };
        let alone = stream.user.load(Relaxed) == this_thread() || stream.add_user(this_thread());
        let locked = !alone && locking == Locking::Locked && buffer.locks_itself();
        if locked {
            // SAFETY: as the caller promises. Dropping the result unlocks, also on cancellation.
            unsafe { flockfile(file) };
        }
        let call = Self { buffer, stream, alone, locked };
        let interrupts = stream.in_call.load(Acquire);
        if alone {
            stream.in_call.store(true, Relaxed);
        }
        let has_moved = |direction| stream.mark_of(direction).load(Relaxed) != buffer.next(direction);
        if Direction::BOTH.into_iter().any(has_moved) && !interrupts {
            count_inlined(stream, buffer, alone);
        }
        if locked {
            // A fork child gets the stream unlocked, and must not take this call's bytes for inlined ones.
            stream.marked.store(false, Relaxed);
        }
        Some(call)
    }

    #[inline(always)]
    pub(super) fn file(&self) -> Option<&'static File> {
        self.stream.tracked()
    }

    /// Makes a real call that reads or writes. It is not timed if the buffer `serves` it.
    /// `moved` gives its bytes, or `None` at the end of the file and after an error.
    #[inline(always)]
    pub(super) fn transfer<R: Copy>(
        &self,
        direction: Direction,
        address: usize,
        serves: bool,
        real: impl FnOnce() -> R,
        moved: impl FnOnce(R) -> Option<usize>,
    ) -> R {
        let is_timed = !serves || !self.stream.has_timestamp[direction as usize].load(Relaxed);
        let (result, span) = match self.file().filter(|_| is_timed) {
            Some(file) => timed(Layer::STDIO, direction.into(), file.id(), real),
            None => (real(), None),
        };
        count(self.stream, self.buffer, direction, address, moved(result), span);
        result
    }

    /// Bytes read since the last counted call, by asking the kernel. `None` for a stream that can't seek.
    pub(super) fn bytes_since_counted(&self) -> Option<usize> {
        let counted = self.stream.position.load(Relaxed) - i64::from(self.stream.returned.load(Relaxed));
        usize::try_from(true_position(self.buffer)? - counted).ok()
    }

    pub(super) fn returned_a_byte(&self) {
        self.stream.returned.store(self.stream.returned.load(Relaxed).wrapping_add(1), Relaxed);
    }

    /// The stream has been moved, to `position` if that is known.
    pub(super) fn moved(&self, position: Option<i64>) {
        if let Some(position) = position.or_else(|| true_position(self.buffer)) {
            self.stream.position.store(position, Relaxed);
        }
        self.stream.returned.store(0, Relaxed);
    }
}

impl Drop for StreamCall<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        let stream = self.stream;
        for direction in Direction::BOTH {
            stream.mark_of(direction).store(self.buffer.next(direction), Relaxed);
        }
        stream.marked.store(true, Relaxed);
        if self.alone {
            stream.end_unshared_call();
        }
        if self.locked {
            // SAFETY: `begin` locked this stream.
            unsafe { funlockfile(ptr::from_ref(self.buffer).cast_mut().cast()) };
        }
    }
}

#[inline(never)]
fn count(
    stream: &StreamState,
    buffer: &GlibcFile,
    direction: Direction,
    address: usize,
    moved: Option<usize>,
    span: Option<Span>,
) {
    if let Some(bytes) = moved {
        if direction == Write && buffer.appends() && stream.tracked().is_some() && buffer.unwritten() <= bytes
        {
            // The buffer was written out, at whatever is the end of the file by now.
            true_position(buffer).inspect(|end| stream.position.store((end - bytes as i64).max(0), Relaxed));
        }
        let (offset, fresh) = stream.advance(direction, bytes);
        count_data(stream, direction, fresh, Location { offset, buffer: address }, span);
        if let Some(file) = stream.tracked().filter(|_| buffer.went_to_kernel(direction, bytes)) {
            counting::with_slot(|slot| {
                let entry = slot.entry(file, Layer::STDIO);
                entry.count(direction.kernel_calls(), 1);
                entry.count(direction.kernel_time(), span.map_or(0, Span::ticks));
                entry.count(Counter::BUFFER_SIZE, buffer.capacity() as i64);
                entry.count(Counter::LINE_BUFFERED, buffer.is_line_buffered().into());
            });
        }
        return was_timed(stream, direction);
    }
    if let (Some(file), Some(span)) = (stream.tracked(), span) {
        let error = buffer.has_error().then(errno::get);
        counting::with_slot(|slot| match error {
            Some(error) => call::failed(slot.entry(file, Layer::STDIO), direction.failed(), span, error),
            None => slot.entry(file, Layer::STDIO).wait(direction, span),
        });
    }
}
