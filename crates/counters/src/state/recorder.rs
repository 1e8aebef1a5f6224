//! A writer's per-call trace: runs of encoded events, each in an allocation of its own.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::arena::Plain;
use super::keyed::while_unset;
use super::layout::Events;
use super::{Access, Need, Span, Writer};
use crate::Layer;
use crate::trace::{Codec, Event};

const RUN_WORDS: usize = 1024;
const RUN_BYTES: usize = (RUN_WORDS - Events::WORDS) * 8;
/// Holds any event. A power of two, so that a remainder stands in for a check of each index.
const WINDOW: usize = Codec::MAX_LEN.next_power_of_two();

#[derive(Default)]
pub(super) struct Recorder {
    /// `None` while the codec is out of step with the run, so that the next event starts a new one.
    run: Cell<Option<&'static Events>>,
    bytes: Cell<Option<&'static [AtomicU8; RUN_BYTES]>>,
    codec: UnsafeCell<Codec>,
}

impl Recorder {
    /// False if the run has no room.
    #[inline(always)]
    fn append(&self, event: &Event) -> bool {
        let (Some(run), Some(bytes)) = (self.run.get(), self.bytes.get()) else { return false };
        let start = run.len.load(Relaxed) as usize;
        let Some(window) = bytes.get(start..).and_then(<[_]>::first_chunk::<WINDOW>) else { return false };
        while_unset(&self.run, || {
            // SAFETY: a writer serves one call at a time, so nothing else is using the codec.
            let (codec, mut len) = (unsafe { &mut *self.codec.get() }, 0);
            codec.put(event, &mut |byte| {
                window[len % WINDOW].store(byte, Relaxed);
                len += 1;
            });
            run.len.store((start + len) as u32, Release);
            Some(run)
        });
        true
    }
}

impl Writer {
    /// Records a call on the file whose id is `record`.
    #[inline(always)]
    pub(super) fn trace(&self, layer: Layer, record: u64, access: Access, span: Span) {
        let Access { direction, bytes: length, place, .. } = access;
        let (offset, start, end) = (place.map(|place| place.offset), span.start, span.end.max(span.start));
        self.record(&Event { layer, direction, record, offset, length, start, end });
    }

    #[inline(never)]
    fn record(&self, event: &Event) {
        if !self.recorder.append(event) {
            self.record_in_new_run(event);
        }
    }

    #[cold]
    #[inline(never)]
    fn record_in_new_run(&self, event: &Event) {
        while_unset(&self.recorder.run, || self.new_run());
        if !self.recorder.append(event) {
            self.lane.dropped_events.add(1);
        }
    }

    fn new_run(&self) -> Option<&'static Events> {
        let arena = &self.state.arena;
        // Room is never given back, so one refusal is final.
        let lane = self.lane_link.filter(|_| self.lane.dropped_events.get() == 0)?;
        let (link, run) = arena.claim::<Events>(self.state.reserve(RUN_WORDS, Need::Trace)?, RUN_WORDS)?;
        run.lane.store(lane.offset(), Relaxed);
        self.recorder.bytes.set(Some(arena.tail(link, RUN_BYTES)?.first_chunk()?));
        // SAFETY: as in `append`.
        unsafe { *self.recorder.codec.get() = Codec::default() };
        Some(run)
    }
}
