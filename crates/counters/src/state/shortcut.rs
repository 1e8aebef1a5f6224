//! The fast way to count a read or write of a busy file: its counters were found once, and are kept at hand.
//!
//! A system call leaves the processor's instruction caches cold, so this path costs by its length. It is kept short
//! by leaving all that is rare to the long way.

use super::flow::{Access, Flow, Latencies};
use super::keyed::Keyed;
use super::layout::{File, Sheet};
use super::line::{self, LINES};
use super::{Entry, Writer, rarely};
use crate::{Direction, Layer};

/// A file is not worth a shortcut, and the histogram that goes with one, before this many calls.
const BUSY: i64 = 3;

/// By line and direction.
#[derive(Default)]
pub(super) struct Shortcuts([[Keyed<Parts>; 2]; LINES]);

#[derive(Clone, Copy)]
struct Parts {
    flow: &'static Flow,
    sheet: &'static Sheet,
    latencies: &'static Latencies,
    unaligned: i64,
}

impl Shortcuts {
    #[inline(always)]
    fn of(&self, file: &File, layer: Layer, direction: Direction) -> &Keyed<Parts> {
        &self.0[line::number(file, layer)][direction as usize]
    }
}

impl Writer {
    /// Counts a call, but not as a nested one. False, with nothing counted, unless it is one like those before it.
    #[inline(always)]
    pub fn count_quickly(&self, file: &File, layer: Layer, access: Access) -> bool {
        let Access { direction, bytes, span, place } = access;
        let parts = self.shortcuts.of(file, layer, direction).get(line::key(file, layer));
        let Some(Parts { flow, sheet, latencies, unaligned }) = parts else {
            rarely();
            return false;
        };
        if let Some(span) = span {
            let (ticks, heat) = (span.end.wrapping_sub(span.start), &self.heat[layer as usize]);
            if !heat.holds(span) || !latencies.count_short(ticks, &self.latency_edges) {
                rarely();
                return false;
            }
            flow.count_time(ticks, span.end, bytes);
            heat.add(direction, flow.heat_of(layer, bytes));
        }
        sheet.turn(direction);
        flow.count(bytes, place.filter(|_| layer.is_lowest()), unaligned, self);
        if let Some(span) = span.filter(|_| self.traces()) {
            rarely();
            self.trace(layer, file.id(), access, span);
        }
        true
    }
}

impl Entry<'_> {
    /// After a call has been counted the long way, prepares the short one for the next.
    pub(super) fn keep_shortcut(self, direction: Direction, flow: &'static Flow, sheet: &'static Sheet) {
        let (file, layer) = (self.line.file.get(), self.line.layer.get());
        let (shortcut, key) = (self.writer.shortcuts.of(file, layer, direction), line::key(file, layer));
        // Only the long way dates a first call, and in `<condensed>` knows the id that events must bear.
        let is_ready = flow.timed_calls.get() != 0 && self.line.id.get() == file.id();
        if flow.calls.get() < BUSY || !is_ready || shortcut.get(key).is_some() {
            return;
        }
        if let Some(latencies) = flow.part(self.writer, &flow.latencies) {
            shortcut.set(key, Parts { flow, sheet, latencies, unaligned: file.unaligned_bits() });
        }
    }
}
