//! What each kind of call does to a file's counters. Reads and writes are in [`transfer`](super::transfer).

use std::sync::atomic::Ordering::Relaxed;

use super::flow::Flow;
use super::layout::{Cells, VITAL};
use super::line::Line;
use super::shape::Shape;
use super::sums::Sums;
use super::tally::DISTINCT;
use super::{Need, Span, Writer};
use crate::{Counter, Direction, Tallied};

/// So many reads or writes make a sheet worth the memory of [`Sums`].
const WORTH_SUMS: i64 = 128;

/// One writer's counters of one file in one layer. It serves until the writer is asked for another.
#[derive(Clone, Copy)]
pub struct Entry<'w> {
    pub(super) writer: &'w Writer,
    pub(super) line: &'w Line,
}

impl Entry<'_> {
    /// The next access has no predecessor.
    #[inline]
    pub fn open(self, span: Span) {
        self.duplicate(span);
        self.line.sheet.get().inspect(|sheet| sheet.part_from_sole());
        Direction::BOTH
            .into_iter()
            .filter_map(|side| self.used_flow(side))
            .for_each(|flow| flow.expected.set(0));
    }

    /// An open that continues where the file's other descriptors are.
    #[inline]
    pub fn duplicate(self, span: Span) {
        let Some(sheet) = self.line.sheet.get() else { return self.overflow(Counter::OPENS, 1) };
        sheet.opens.add(1);
        sheet.open_start.set_once(span.start);
        sheet.open_end.set(span.end);
        self.meta(span);
    }

    #[inline]
    pub fn close(self, span: Span) {
        let Some(sheet) = self.line.sheet.get() else { return };
        sheet.closes.add(1);
        sheet.close_start.set_once(span.start);
        sheet.close_end.set(span.end);
        self.meta(span);
    }

    /// Any call that moves no data and syncs none.
    #[inline(always)]
    pub fn meta(self, span: Span) {
        let Some(sheet) = self.line.sheet.get() else { return };
        sheet.meta_calls.add(1);
        sheet.meta_ticks.add(span.ticks());
        self.count_nested_time(span);
    }

    pub fn sync(self, span: Span) {
        self.count(Counter::F_SYNC_TIME, span.ticks());
        self.count_nested_time(span);
    }

    /// `kind` is one of the `FAILED_` counters.
    pub fn failed(self, kind: Counter, span: Span) {
        self.count(kind, 1);
        self.count(Counter::F_FAILED_TIME, span.ticks());
        self.count_nested_time(span);
    }

    /// Tallies the shape of an access to an array.
    #[inline]
    pub fn shape(self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) {
        if !self.line.shape.get().is_some_and(|shape| shape.count(bytes, extents)) {
            self.line.shape.set(self.other_shape(bytes, extents));
        }
    }

    #[inline(never)]
    fn other_shape(self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) -> Option<&'static Shape> {
        let sheet = self.line.sheet.get()?;
        let shapes = || Shape::list(&self.writer.state.arena, &sheet.shapes);
        shapes().find(|shape| shape.count(bytes, extents)).or_else(|| {
            let end = shapes().last().map_or(&sheet.shapes, |shape| &shape.next);
            let fresh = (shapes().count() < DISTINCT).then(|| self.writer.part_for(end, self.need()));
            let shape = fresh.flatten().or_else(|| shapes().min_by_key(|shape| shape.entry().count));
            shape.inspect(|shape| shape.restart(bytes, extents))
        })
    }

    /// Merges `value` into any counter by that counter's rule. Times are in ticks.
    #[inline(always)]
    pub fn count(self, counter: Counter, value: i64) {
        match (counter, self.line.sheet.get()) {
            _ if value == 0 => {}
            (Counter::STATS, Some(sheet)) => sheet.stats.add(value),
            (Counter::MODE, Some(sheet)) => sheet.mode.store(value as u32, Relaxed),
            _ if counter.is_sum() => self.add(counter, value),
            _ => self.count_in_cell(counter, value),
        }
    }

    /// As [`count`](Self::count), and quicker, for a counter that adds up.
    #[inline(always)]
    pub fn add(self, counter: Counter, amount: i64) {
        debug_assert!(counter.is_sum());
        if !self.line.sums.get().is_some_and(|sums| sums.add(counter, amount)) && amount != 0 {
            self.count_in_cell(counter, amount);
        }
    }

    /// Notes that the process is worth a log, unless the file is one that the program did not choose to use.
    #[inline(always)]
    pub fn mark_active(self) {
        if self.may_activate() {
            self.writer.state.mark_active();
            self.writer.knows_active.set(true);
        }
    }

    /// As [`mark_active`](Self::mark_active), for a lookup. Those are worth a log only in numbers: any shell searches
    /// its `PATH`.
    #[inline(always)]
    pub fn mark_lookup(self) {
        if self.may_activate() && self.writer.state.count_lookup() {
            self.mark_active();
        }
    }

    #[inline(always)]
    fn may_activate(self) -> bool {
        !self.writer.knows_active.get() && self.line.activates.get()
    }

    /// Whether calls go into a per-call trace.
    #[inline(always)]
    pub fn is_traced(self) -> bool {
        self.writer.traces()
    }

    #[inline(never)]
    #[cold]
    fn count_in_cell(self, counter: Counter, value: i64) {
        if self.try_count_in_cell(counter, value).is_none() {
            self.writer.condense(self.line);
            self.try_count_in_cell(counter, value).unwrap_or_else(|| self.overflow(counter, value));
        }
        if self.line.sums.get().is_none() {
            self.line.sums.set(self.sums());
        }
    }

    fn try_count_in_cell(self, counter: Counter, value: i64) -> Option<()> {
        let (mut link, merge) = (&self.line.sheet.get()?.cells, counter.definition()?.merge);
        loop {
            let cells: &Cells = self.writer.part_for(link, self.need())?;
            for (number, cell) in cells.counters.iter().zip(&cells.values) {
                let held = number.load(Relaxed);
                if held == 0 || held == u32::from(counter.0) {
                    number.store(counter.0.into(), Relaxed);
                    cell.set(merge.apply(cell.get(), value));
                    return Some(());
                }
            }
            link = &cells.next;
        }
    }

    /// The sheet's sums, once it is busy.
    fn sums(self) -> Option<&'static Sums> {
        let mut flows = Direction::BOTH.into_iter().filter_map(|direction| self.used_flow(direction));
        self.writer.luxury(&flows.find(|flow| flow.calls.get() >= WORTH_SUMS)?.sums)
    }

    /// The sheet's flow, if it has one already.
    #[inline(always)]
    pub(super) fn used_flow(self, direction: Direction) -> Option<&'static Flow> {
        self.writer.state.arena.get(self.line.sheet.get()?.flows[direction as usize].get()?)
    }

    pub(super) fn need(self) -> Need {
        if self.line.condensed.get() { Need::Essential } else { Need::Detail }
    }

    #[inline(always)]
    pub(super) fn count_nested_time(self, span: Span) {
        if self.line.nested.get() {
            self.count(Counter::F_NESTED_TIME, span.ticks());
        }
    }

    #[cold]
    pub(super) fn overflow(self, counter: Counter, amount: i64) {
        let header = self.writer.state.header;
        header.full.set_once(1);
        self.writer.state.mark_active();
        if let Some(at) = VITAL.iter().position(|&vital| vital == counter) {
            header.overflow[self.line.layer.get() as usize][at].add_shared(amount);
        }
    }
}
