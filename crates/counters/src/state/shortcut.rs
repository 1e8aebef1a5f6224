//! The fast way to count a read or write of a busy file: its counters were found once, and are kept at hand.

use std::cell::Cell;
use std::ptr;

use super::flow::{Access, Flow, Latencies, Place};
use super::layout::{File, Sheet};
use super::{Entry, Span, Writer, rarely};
use crate::trace::Event;
use crate::{Direction, Layer};

/// A file is not worth a shortcut, and the histogram that goes with one, before this many calls.
const BUSY: i64 = 3;
/// Descriptors that differ by a multiple of this compete for a shortcut.
pub(super) const SHORTCUTS: usize = 16;

#[derive(Default)]
pub(super) struct Shortcut {
    /// The address of the `File` plus the layer; 0 while `parts` is being changed.
    key: Cell<usize>,
    parts: Cell<Option<Parts>>,
}

#[derive(Clone, Copy)]
struct Parts {
    flow: &'static Flow,
    sheet: &'static Sheet,
    latencies: &'static Latencies,
    unaligned: i64,
}

#[inline(always)]
pub(super) fn key(file: &File, layer: Layer) -> usize {
    ptr::from_ref(file).addr() + layer as usize
}

impl Writer {
    /// Counts a call on descriptor `fd` that is not nested, if there is a shortcut for it. A call in the stdio
    /// layer must be one that the buffer served, and one in the POSIX layer must be timed.
    #[inline(always)]
    pub fn count_quickly(&self, fd: i32, file: &File, layer: Layer, access: Access) -> bool {
        let Access { direction, bytes, span, place } = access;
        let shortcut = &self.shortcuts[fd as usize % SHORTCUTS][direction as usize];
        if shortcut.key.get() != key(file, layer) {
            rarely();
            return false;
        }
        let (Some(Parts { flow, sheet, latencies, unaligned }), Some(place)) = (shortcut.parts.get(), place)
        else {
            rarely();
            return false;
        };
        flow.count(bytes, Some(place), unaligned, self);
        sheet.turn(direction);
        if let Some(span) = span {
            latencies.count(span.ticks(), &self.latency_edges);
            flow.count_time(span, bytes);
            self.heat(layer, direction, bytes, span);
            if self.traces() {
                self.trace_posix(file, direction, place, bytes, span);
            }
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn trace_posix(&self, file: &File, direction: Direction, place: Place, length: i64, span: Span) {
        let (start, end, offset) = (span.start, span.start + span.ticks(), Some(place.offset));
        self.trace(&Event { layer: Layer::Posix, direction, record: file.id(), offset, length, start, end });
    }
}

impl Entry<'_> {
    /// After a call on descriptor `fd` has been counted the long way, prepares the short one for the next.
    #[inline]
    pub fn keep_shortcut(self, fd: i32, direction: Direction) {
        let flow = self.cached.flows[direction as usize].get();
        let Some((flow, sheet)) = flow.zip(self.cached.sheet.get()) else { return };
        // In `<condensed>`, only the long way knows the id that events must bear.
        if flow.calls.get() < BUSY || self.cached.id.get() != self.file.id() {
            return;
        }
        let Some(latencies) = flow.part(self.writer, &flow.latencies) else { return };
        let shortcut = &self.writer.shortcuts[fd as usize % SHORTCUTS][direction as usize];
        shortcut.key.set(0);
        shortcut.parts.set(Some(Parts { flow, sheet, latencies, unaligned: self.file.unaligned_bits() }));
        shortcut.key.set(key(self.file, self.layer));
    }
}
