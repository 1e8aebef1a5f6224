//! A writer's per-call trace: runs of encoded events, each in an allocation of its own.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Relaxed, Release};

use iotrace_counters::trace::{Codec, Event};

use super::layout::Events;
use super::mark::while_unset;
use super::plain::Plain;
use super::{Priority, Writer};

const RUN_WORDS: usize = 1024;
const RUN_BYTES: usize = (RUN_WORDS - Events::WORDS) * 8;

#[derive(Default)]
pub(super) struct TraceWriter {
    /// `None` while the codec is out of step with the run, so that the next event starts a new one.
    run: Cell<Option<&'static Events>>,
    bytes: Cell<Option<&'static [AtomicU8; RUN_BYTES]>>,
    codec: UnsafeCell<Codec>,
}

impl TraceWriter {
    /// False if there is no run with room for it.
    #[inline(always)]
    fn append(&self, event: &Event) -> bool {
        let (Some(run), Some(bytes)) = (self.run.get(), self.bytes.get()) else { return false };
        let start = run.len.load(Relaxed) as usize;
        let Some(room) = bytes.get(start..start + Codec::MAX_LEN) else { return false };
        while_unset(&self.run, || {
            let mut len = 0;
            // SAFETY: a writer serves one call at a time, so nothing else is using the codec.
            unsafe { &mut *self.codec.get() }.put(event, &mut |byte| {
                room[len].store(byte, Relaxed);
                len += 1;
            });
            run.len.store((start + len) as u32, Release);
            Some(run)
        });
        true
    }
}

impl Writer {
    #[inline(never)]
    pub(super) fn trace(&self, event: &Event) {
        while !self.trace_writer.append(event) {
            while_unset(&self.trace_writer.run, || self.new_run());
            if self.trace_writer.run.get().is_none() {
                return self.thread.dropped_events.add(1);
            }
        }
    }

    #[cold]
    fn new_run(&self) -> Option<&'static Events> {
        let arena = &self.state.arena;
        // Room is never given back, so one refusal is final.
        let thread = self.thread_link.filter(|_| self.thread.dropped_events.get() == 0)?;
        let (link, run) =
            arena.claim::<Events>(self.state.reserve(RUN_WORDS, Priority::Trace)?, RUN_WORDS)?;
        run.thread.store(thread.offset(), Relaxed);
        self.trace_writer.bytes.set(Some(arena.tail(link, RUN_BYTES)?.first_chunk()?));
        // SAFETY: as in `append`.
        unsafe { *self.trace_writer.codec.get() = Codec::default() };
        Some(run)
    }
}
