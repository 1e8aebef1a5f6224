//! The fast way to count a read or write of a busy file: its counters were found once, and are kept at hand.
//!
//! A system call leaves the processor's instruction caches cold, so this path costs by its length. It is kept short
//! by leaving all that is rare to the long way.

use std::cell::Cell;

use super::backlog::Backlog;
use super::flow::{Access, Flow};
use super::layout::{File, Sheet};
use super::line;
use super::mark::while_unset;
use super::plain::placeholder;
use super::sums::Sums;
use super::{Entry, Writer, rarely};
use crate::{Direction, Layer};

/// A file is not worth a shortcut before this many calls.
const BUSY: i64 = 3;

/// For one file, layer and direction.
#[repr(align(64))]
pub(super) struct Shortcut {
    /// 0 unless the rest is whole.
    key: Cell<usize>,
    flow: Cell<&'static Flow>,
    sheet: Cell<&'static Sheet>,
    unaligned: Cell<i64>,
    backlog: Cell<Option<&'static Backlog>>,
    sums: Cell<Option<&'static Sums>>,
}

impl Default for Shortcut {
    fn default() -> Self {
        let (key, unaligned, backlog, sums) = Default::default();
        let (flow, sheet) = (placeholder(), placeholder());
        Self { key, flow, sheet, unaligned, backlog, sums }
    }
}

impl Writer {
    /// Does what [`Entry::data`] does. False, with nothing counted, unless the call is one like those before it.
    #[inline(always)]
    pub fn count_quickly(&self, file: &File, layer: Layer, nested: bool, access: Access) -> bool {
        let Access { direction, bytes, span, place } = access;
        let shortcut = &self.line_of(file, layer).shortcuts[direction as usize];
        if shortcut.key.get() != line::key(file, layer) || nested && shortcut.sums.get().is_none() {
            rarely();
            return false;
        }
        // Where a load must wait for the address of every earlier store, it pays to fetch these together.
        let (flow, sheet, heat) = (shortcut.flow.get(), shortcut.sheet.get(), &self.heat[layer as usize]);
        let (bin, backlog) = (heat.bin(), shortcut.backlog.get());
        if let Some(span) = span {
            let ticks = span.end.wrapping_sub(span.start);
            if !heat.holds(span) || !flow.count_short_latency(ticks, &self.short_edges) {
                rarely();
                return false;
            }
            flow.count_time(ticks, span.end, bytes);
            bin[direction as usize].add(flow.heat_of(layer, bytes));
        }
        sheet.turn(direction);
        if nested && let Some(sums) = shortcut.sums.get() {
            for (counter, amount) in access.as_nested(1) {
                sums.add(counter, amount);
            }
        }
        let irregular = flow.count(bytes, place.filter(|_| layer.is_lowest()), shortcut.unaligned.get());
        if let Some(gap) = irregular
            && !flow.tally_quickly(bytes, gap, backlog)
        {
            self.tally(shortcut, bytes, gap);
        }
        if self.traces() {
            rarely();
            if let Some(span) = span {
                self.trace(layer, file.id(), access, span);
            }
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn tally(&self, shortcut: &Shortcut, bytes: i64, gap: i64) {
        let flow = shortcut.flow.get();
        flow.tally(bytes, gap, self);
        shortcut.backlog.set(flow.backlog(self));
    }
}

impl Entry<'_> {
    /// After a call has been counted the long way, prepares the short one for the next.
    pub(super) fn keep_shortcut(self, direction: Direction, flow: &'static Flow, sheet: &'static Sheet) {
        let (writer, file, layer) = (self.writer, self.line.file.get(), self.line.layer.get());
        // Only the long way dates a first call, and in `<condensed>` knows the id that events must bear.
        let is_ready = flow.timed_calls.get() != 0 && self.line.id.get() == file.id();
        if is_ready && flow.calls.get() >= BUSY {
            let shortcut = &self.line.shortcuts[direction as usize];
            while_unset(&shortcut.key, || {
                shortcut.flow.set(flow);
                shortcut.sheet.set(sheet);
                shortcut.unaligned.set(file.unaligned_bits());
                shortcut.backlog.set(flow.backlog(writer));
                shortcut.sums.set(self.line.sums.get());
                line::key(file, layer)
            });
        }
    }
}
