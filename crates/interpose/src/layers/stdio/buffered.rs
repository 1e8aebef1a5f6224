//! The hot path of streams: a call that the buffer serves, on a stream that only this thread uses.
//! It is a [`StreamCall`](super::call::StreamCall) cut down to what that case needs.

use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Direction, Layer};
use iotrace_live::state::{Location, Span, rarely};
use libc::FILE;

use super::glibc_file::GlibcFile;
use super::stream::{count_data, this_thread, was_timed};
use crate::layers::posix::call::timed;
use crate::process::{StreamState, fd_table};
use crate::sys::cold_call;

/// A call that reads or writes a known number of bytes.
#[derive(Clone, Copy)]
pub(super) struct SizedCall {
    pub(super) file: *mut FILE,
    pub(super) direction: Direction,
    pub(super) bytes: usize,
    pub(super) address: usize,
}

impl SizedCall {
    /// Makes the real call if it is of the usual kind, and else leaves it to `otherwise`.
    ///
    /// # Safety
    /// `file` is null or open, and `real` is this call.
    #[inline(always)]
    pub(super) unsafe fn run<R: Copy, F: Fn() -> R>(
        self,
        real: F,
        succeeded: impl Fn(R) -> bool,
        otherwise: impl FnOnce(F) -> R,
    ) -> R {
        // SAFETY: as the caller promises.
        let served =
            unsafe { GlibcFile::of(self.file) }.and_then(|buffer| Some((buffer, self.served(buffer)?)));
        match served {
            Some((buffer, stream)) if stream.has_timestamp[self.direction as usize].load(Relaxed) => {
                self.serve(buffer, stream, || (real(), None), succeeded)
            }
            Some((buffer, stream)) => cold_call(move || self.serve_timed(buffer, stream, real, succeeded)),
            None => cold_call(move || otherwise(real)),
        }
    }

    #[inline(always)]
    fn served(self, buffer: &GlibcFile) -> Option<&'static StreamState> {
        let (stream, next) = (fd_table::stream_of(buffer.number())?, buffer.next(self.direction));
        let is_served = stream.file.load(Relaxed) == self.file.addr()
            && stream.user.load(Relaxed) == this_thread()
            && stream.mark_of(self.direction).load(Relaxed) == next
            && buffer.end(self.direction).checked_sub(next).is_some_and(|room| self.bytes <= room);
        if is_served && self.direction == Direction::Write && buffer.appends() {
            rarely();
            // The first bytes after a flush go wherever the file ends by now.
            return (buffer.unwritten() != 0).then_some(stream);
        }
        is_served.then_some(stream)
    }

    /// The timed path, for the first call in its direction, and for every call of a trace.
    #[inline(never)]
    fn serve_timed<R: Copy>(
        self,
        buffer: &GlibcFile,
        stream: &StreamState,
        real: impl FnOnce() -> R,
        succeeded: impl Fn(R) -> bool,
    ) -> R {
        let timed = || match stream.tracked() {
            Some(file) => timed(Layer::STDIO, self.direction.into(), file.id(), real),
            None => (real(), None),
        };
        let result = self.serve(buffer, stream, timed, succeeded);
        was_timed(stream, self.direction);
        result
    }

    #[inline(always)]
    fn serve<R: Copy>(
        self,
        buffer: &GlibcFile,
        stream: &StreamState,
        real: impl FnOnce() -> (R, Option<Span>),
        succeeded: impl Fn(R) -> bool,
    ) -> R {
        let direction = self.direction;
        stream.in_call.store(true, Relaxed);
        let (result, span) = real();
        stream.mark_of(direction).store(buffer.next(direction), Relaxed);
        stream.end_unshared_call();
        if succeeded(result) {
            let (offset, bytes) = stream.advance(direction, self.bytes);
            count_data(stream, direction, bytes, Location { offset, buffer: self.address }, span);
        }
        result
    }
}
