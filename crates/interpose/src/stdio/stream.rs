//! What we know of a stream, and one wrapped call's visit to it.
//!
//! Inlined `getc_unlocked` and `putc_unlocked` move bytes without any call. Each visit leaves marks of where the
//! buffer stood, and the next one counts whatever has moved since.
//!
//! A stream that one thread uses needs no lock. Once a second thread has used it, a visit takes the stream's own
//! lock, which the real call would take a moment later anyway, so that marks and positions stay exact.

use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize, fence};

use iotrace_counters::Direction::{self, Read, Write};
use iotrace_counters::Layer;
use iotrace_counters::state::{Access, Activity, File, Place, Span};
use libc::FILE;

use super::buffer::{Buffer, Marks};
use crate::descriptors::{self, Descriptor, borrow};
use crate::names::{self, Named};
use crate::posix::call::{self, timed};
use crate::{clock, guard, thread};

unsafe extern "C" {
    fn flockfile(file: *mut FILE);
    fn funlockfile(file: *mut FILE);
}

const NOBODY: usize = 0;
const SEVERAL: usize = 1;

/// Relaxed, except for `user` and `in_call`, which order a first thread's last visit before a second's.
pub(crate) struct Stream {
    /// The address of the `FILE` that the rest describes; 0 if none.
    file: AtomicUsize,
    /// [`NOBODY`], [`SEVERAL`], or the address of the only thread's block.
    user: AtomicUsize,
    named: AtomicUsize,
    position: AtomicI64,
    read_mark: AtomicUsize,
    write_mark: AtomicUsize,
    /// Bytes that `ungetc` returned, which are not counted again.
    returned: AtomicU32,
    /// The only user is inside a call.
    in_call: AtomicBool,
    marked: AtomicBool,
    /// By direction: a call has been timed, so those that the buffer serves need not be.
    dated: [AtomicBool; 2],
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

/// Whether a function takes the stream's lock, or leaves that to the program.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Locking {
    Locked,
    Unlocked,
}

/// What a call that reads or writes did.
pub(super) enum Moved {
    Bytes(usize),
    /// Nothing: the end of the file, or an error.
    Nothing,
}

pub(super) struct Visit<'a> {
    pub(super) buffer: &'a Buffer,
    stream: &'static Stream,
    alone: bool,
    locked: bool,
}

impl Visit<'_> {
    /// `None` for a stream that is on no descriptor, and while nothing is traced.
    ///
    /// # Safety
    /// `file` is null, or a stream that stays open during the visit.
    #[inline(always)]
    pub(super) unsafe fn begin(file: *mut FILE, locking: Locking) -> Option<Self> {
        // SAFETY: as the caller promises.
        let buffer = unsafe { Buffer::of(file) }?;
        let stream = match descriptors::known(buffer.descriptor()) {
            Some((descriptor, _)) if descriptor.stream.file.load(Relaxed) == file.addr() => {
                &descriptor.stream
            }
            _ => attach(buffer)?,
        };
        let alone = stream.user.load(Relaxed) == this_thread() || stream.admit();
        let locked = !alone && locking == Locking::Locked && buffer.locks_itself();
        if locked {
            // SAFETY: as the caller promises. Dropping the visit unlocks, also on cancellation.
            unsafe { flockfile(file) };
        }
        let visit = Self { buffer, stream, alone, locked };
        let marks =
            Marks { read_next: stream.read_mark.load(Relaxed), write_next: stream.write_mark.load(Relaxed) };
        let interrupts = stream.in_call.load(Acquire);
        if alone {
            stream.in_call.store(true, Relaxed);
        }
        if marks != buffer.marks() && !interrupts {
            count_inlined(stream, buffer, marks, alone);
        }
        Some(visit)
    }

    #[inline(always)]
    pub(super) fn file(&self) -> Option<&'static File> {
        self.stream.tracked()
    }

    /// Makes a real call that reads or writes. It is not timed if the buffer `serves` it.
    #[inline(always)]
    pub(super) fn transfer<R: Copy>(
        &self,
        direction: Direction,
        address: usize,
        serves: bool,
        real: impl FnOnce() -> R,
        moved: impl FnOnce(R) -> Moved,
    ) -> R {
        if serves && self.stream.dated[direction as usize].load(Relaxed) {
            let result = real();
            if let Moved::Bytes(bytes) = moved(result) {
                direction.pick::<fn(_, _, _)>(count_buffered_read, count_buffered_write)(
                    self.stream,
                    bytes,
                    address,
                );
            }
            return result;
        }
        let (result, span) = match self.file() {
            Some(file) => {
                timed(Layer::Stdio, direction.pick(Activity::Read, Activity::Write), file.id(), real)
            }
            None => (real(), None),
        };
        count_timed(self.stream, self.buffer, direction, address, moved(result), span);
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

impl Drop for Visit<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let stream = self.stream;
        stream.mark(self.buffer);
        if self.alone {
            // If a second thread has come meanwhile, the buffer may have moved again since our call.
            stream.marked.store(stream.user.load(Relaxed) != SEVERAL, Relaxed);
            stream.in_call.store(false, Release);
        } else {
            stream.marked.store(true, Relaxed);
        }
        if self.locked {
            // SAFETY: `begin` locked this stream.
            unsafe { funlockfile(ptr::from_ref(self.buffer).cast_mut().cast()) };
        }
    }
}

#[inline(always)]
fn this_thread() -> usize {
    ptr::from_ref(thread::local()).addr()
}

impl Stream {
    /// Whether this thread is now the stream's only user.
    #[cold]
    fn admit(&self) -> bool {
        let first = self.user.load(Relaxed) == NOBODY
            && self.user.compare_exchange(NOBODY, this_thread(), Acquire, Relaxed).is_ok();
        if !first && self.user.load(Relaxed) != SEVERAL {
            self.user.swap(SEVERAL, std::sync::atomic::Ordering::AcqRel);
        }
        first
    }

    #[inline(always)]
    fn mark(&self, buffer: &Buffer) {
        let marks = buffer.marks();
        self.read_mark.store(marks.read_next, Relaxed);
        self.write_mark.store(marks.write_next, Relaxed);
    }

    #[inline(always)]
    fn tracked(&self) -> Option<&'static File> {
        if let Some(Named::File(file)) = descriptors::decode(self.named.load(Relaxed)) {
            Some(file)
        } else {
            None
        }
    }

    /// Moves the position past a call's bytes. Returns where they were, and how many are new.
    #[inline(always)]
    fn advance(&self, direction: Direction, mut bytes: usize) -> (i64, i64) {
        let returned = self.returned.load(Relaxed) as usize;
        if direction == Read && returned != 0 {
            self.returned.store(returned.saturating_sub(bytes) as u32, Relaxed);
            bytes = bytes.saturating_sub(returned);
        }
        let offset = self.position.load(Relaxed);
        self.position.store(offset.wrapping_add(bytes as i64), Relaxed);
        (offset, bytes as i64)
    }

    #[inline(always)]
    fn count(&self, direction: Direction, bytes: usize, buffer: usize, span: Option<Span>) {
        let (offset, bytes) = self.advance(direction, bytes);
        thread::counting(
            #[inline(always)]
            |slot| match descriptors::decode(self.named.load(Relaxed)) {
                Some(Named::File(file)) => {
                    slot.entry(file, Layer::Stdio).data(Access {
                        direction,
                        bytes,
                        span,
                        place: Some(Place { offset, buffer }),
                    });
                    thread::local().nesting.add_inner(direction, bytes);
                }
                Some(Named::Untracked(kind)) => slot.writer.untracked_data(kind, direction, bytes),
                None => {}
            },
        );
    }
}

// One copy for each direction, shared by all wrappers.
#[inline(never)]
fn count_buffered_read(stream: &Stream, bytes: usize, address: usize) {
    stream.count(Read, bytes, address, None);
}

#[inline(never)]
fn count_buffered_write(stream: &Stream, bytes: usize, address: usize) {
    stream.count(Write, bytes, address, None);
}

#[inline(never)]
fn count_timed(
    stream: &Stream,
    buffer: &Buffer,
    direction: Direction,
    address: usize,
    moved: Moved,
    span: Option<Span>,
) {
    if let Moved::Bytes(bytes) = moved {
        if direction == Write && buffer.appends() && stream.tracked().is_some() && buffer.unwritten() <= bytes
        {
            // The buffer was written out, at whatever is the end of the file by now.
            true_position(buffer).inspect(|end| stream.position.store((end - bytes as i64).max(0), Relaxed));
        }
        stream.count(direction, bytes, address, span);
        if let Some(file) = stream.tracked().filter(|_| buffer.went_to_kernel(direction, bytes)) {
            thread::counting(|slot| slot.entry(file, Layer::Stdio).count(direction.kernel_calls(), 1));
        }
        // A trace needs the time of every call.
        let traces = thread::slot().is_some_and(|slot| slot.writer.traces()) && stream.tracked().is_some();
        return stream.dated[direction as usize].store(!traces, Relaxed);
    }
    if let (Some(file), Some(span)) = (stream.tracked(), span) {
        let error = buffer.has_error().then(guard::errno);
        thread::counting(|slot| match error {
            Some(error) => call::failed(slot.entry(file, Layer::Stdio), direction.failed(), span, error),
            None => slot.entry(file, Layer::Stdio).wait(direction, span),
        });
    }
}

#[inline(never)]
fn count_inlined(stream: &Stream, buffer: &Buffer, then: Marks, alone: bool) {
    let (now, unwritten, consumed) = (buffer.marks(), buffer.unwritten(), buffer.consumed());
    // What moved the buffer may have been a second thread's call, which counts itself.
    fence(Acquire);
    if !stream.marked.load(Relaxed) || buffer.is_wide() || alone && stream.user.load(Relaxed) == SEVERAL {
        return;
    }
    // libc itself may have flushed or refilled the buffer meanwhile; then only what is in it now is known.
    let written = now.write_next.checked_sub(then.write_next).map_or(unwritten, |moved| moved.min(unwritten));
    let read = if unwritten > 0 { 0 } else { now.read_next.saturating_sub(then.read_next).min(consumed) };
    for (direction, bytes) in [(Read, read), (Write, written)] {
        let (offset, bytes) = stream.advance(direction, bytes);
        if bytes > 0 {
            thread::counting(|slot| match descriptors::decode(stream.named.load(Relaxed)) {
                Some(Named::File(file)) => {
                    slot.entry(file, Layer::Stdio).inlined(direction, offset, bytes, clock::now())
                }
                Some(Named::Untracked(kind)) => slot.writer.untracked_data(kind, direction, bytes),
                None => {}
            });
        }
    }
}

fn true_position(buffer: &Buffer) -> Option<i64> {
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
fn attach(buffer: &Buffer) -> Option<&'static Stream> {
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
        stream.named.store(descriptors::encode(named), Relaxed);
        stream.position.store(position, Relaxed);
        stream.returned.store(0, Relaxed);
        stream.user.store(NOBODY, Relaxed);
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
