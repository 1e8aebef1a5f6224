//! The hot path of streams: a call that the buffer serves, on a stream that only this thread uses.
//! It is a [`Visit`](super::visit::Visit) cut down to what that case needs.

use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::state::{Access, Place, rarely};
use iotrace_counters::{Direction, Layer};
use libc::FILE;

use super::buffer::Buffer;
use super::stream::{Stream, this_thread};
use crate::{descriptors, thread};

/// A call that reads or writes a known number of bytes.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub(super) file: *mut FILE,
    pub(super) direction: Direction,
    pub(super) bytes: usize,
    pub(super) address: usize,
}

impl Measured {
    /// Makes the real call if it is of the usual kind, and else leaves it to `otherwise`.
    ///
    /// # Safety
    /// `file` is null or open, and `real` is this call.
    #[inline(always)]
    pub(super) unsafe fn run<R: Copy, F: FnOnce() -> R>(
        self,
        real: F,
        succeeded: impl FnOnce(R) -> bool,
        otherwise: impl FnOnce(F) -> R,
    ) -> R {
        #[inline(never)]
        #[cold]
        fn apart<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: as the caller promises.
        let Some((buffer, stream)) =
            (unsafe { Buffer::of(self.file) }).and_then(|buffer| Some((buffer, self.usual(buffer)?)))
        else {
            return apart(move || otherwise(real));
        };
        stream.in_call.store(true, Relaxed);
        let result = real();
        stream.mark_of(self.direction).store(buffer.next(self.direction), Relaxed);
        stream.end_lone_call();
        if succeeded(result) {
            let (offset, bytes) = stream.advance(self.direction, self.bytes);
            let place = Place { offset, buffer: self.address };
            let access = Access { direction: self.direction, bytes, span: None, place: Some(place) };
            let (fd, file) = (buffer.number(), stream.tracked());
            if !file.is_some_and(|file| {
                thread::counting_quickly(|writer| writer.count_quickly(fd, file, Layer::Stdio, access))
            }) {
                rarely();
                stream.count(fd, self.direction, bytes, place, None);
            }
        }
        result
    }

    #[inline(always)]
    fn usual(self, buffer: &Buffer) -> Option<&'static Stream> {
        let stream = descriptors::stream_of(buffer.number())?;
        let usual = stream.file.load(Relaxed) == self.file.addr()
            && stream.user.load(Relaxed) == this_thread()
            && stream.dated[self.direction as usize].load(Relaxed)
            && stream.mark_of(self.direction).load(Relaxed) == buffer.next(self.direction)
            && buffer.serves(self.direction, self.bytes);
        usual.then_some(stream)
    }
}
