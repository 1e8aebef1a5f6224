//! A writer's per-call trace: runs of encoded events, each in an allocation of its own.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::layout::Events;
use super::mark::while_unset;
use super::plain::Plain;
use super::{Access, Need, Span, Writer};
use crate::trace::{Codec, Event};
use crate::{Direction, Layer};

const RUN_WORDS: usize = 1024;
const RUN_BYTES: usize = (RUN_WORDS - Events::WORDS) * 8;

#[derive(Default)]
pub(super) struct Recorder {
    /// `None` while the codec is out of step with the run, so that the next event starts a new one.
    run: Cell<Option<&'static Events>>,
    bytes: Cell<Option<&'static [AtomicU8; RUN_BYTES]>>,
    codec: UnsafeCell<Codec>,
}

impl Recorder {
    /// `encode` fills in the first bytes of its room and says how many. False if that is none, or the run is full.
    #[inline(always)]
    fn append(&self, encode: impl FnOnce(&mut Codec, &[AtomicU8; Codec::MAX_LEN]) -> usize) -> bool {
        let (Some(run), Some(bytes)) = (self.run.get(), self.bytes.get()) else { return false };
        let (start, mut len) = (run.len.load(Relaxed) as usize, 0);
        let Some(room) = bytes.get(start..).and_then(<[_]>::first_chunk) else { return false };
        while_unset(
            &self.run,
            #[inline(always)]
            || {
                // SAFETY: a writer serves one call at a time, so nothing else is using the codec.
                len = encode(unsafe { &mut *self.codec.get() }, room);
                run.len.store((start + len) as u32, Release);
                Some(run)
            },
        );
        len != 0
    }
}

#[inline(always)]
fn event(layer: Layer, record: u64, access: Access, span: Span) -> Event {
    let Access { direction, bytes: length, place, .. } = access;
    let (offset, start, end) = (place.map(|place| place.offset), span.start, span.end.max(span.start));
    Event { layer, direction, record, offset, length, start, end }
}

impl Writer {
    /// Records a call on the file whose id is `record`.
    #[inline(always)]
    pub(super) fn trace(&self, layer: Layer, record: u64, access: Access, span: Span) {
        let event = event(layer, record, access, span);
        let is_recorded = self.recorder.append(
            #[inline(always)]
            |codec, room| {
                let Some(bytes) = codec.put_expected(&event) else { return 0 };
                // Not `zip`, which the compiler leaves as a call in a rare branch.
                for at in 0..bytes.len() {
                    room[at].store(bytes[at], Relaxed);
                }
                bytes.len()
            },
        );
        if !is_recorded {
            self.trace_any(layer, record, access, span);
        }
    }

    /// As [`trace`](Self::trace), in less code and more time.
    #[inline(always)]
    pub(super) fn trace_any(&self, layer: Layer, record: u64, access: Access, span: Span) {
        let Event { direction, offset, length, start, end, .. } = event(layer, record, access, span);
        self.record_any(layer, direction, record, offset, length, Span { start, end });
    }

    /// Takes the event in parts. Its address would keep it out of registers, and cost a wrapper its tail call.
    #[inline(never)]
    fn record_any(
        &self,
        layer: Layer,
        direction: Direction,
        record: u64,
        offset: Option<i64>,
        length: i64,
        Span { start, end }: Span,
    ) {
        let event = &Event { layer, direction, record, offset, length, start, end };
        let encode = |codec: &mut Codec, room: &[AtomicU8; _]| {
            let mut len = 0;
            codec.put(event, &mut |byte| {
                room[len].store(byte, Relaxed);
                len += 1;
            });
            len
        };
        if !self.recorder.append(encode) {
            while_unset(&self.recorder.run, || self.new_run());
            self.lane.dropped_events.add((!self.recorder.append(encode)).into());
        }
    }

    #[cold]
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
