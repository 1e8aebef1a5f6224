//! What each kind of call does to a file's counters.

use std::sync::atomic::Ordering::Relaxed;

use super::flow::{Access, Flow};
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
        let flows = self.line.sheet.get().into_iter().flat_map(|sheet| &sheet.flows);
        flows
            .filter_map(|flow| self.writer.state.arena.get(flow.get()?))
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
    #[inline]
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

    /// Time spent on data that an earlier call has counted.
    pub fn wait(self, direction: Direction, span: Span) {
        let Some(flow) = self.flow(direction) else { return };
        flow.ticks.add(span.ticks());
        flow.start.set_once(span.start);
        flow.end.set(span.end);
        self.count_nested_time(span);
    }

    /// Dates the writes that a stream's buffer took, now that they have left it.
    pub fn flushed(self, span: Span) {
        let flow = self.line.sheet.get().and_then(|sheet| sheet.flows[Direction::Write as usize].get());
        let Some(flow) = flow.and_then(|flow| self.writer.state.arena.get(flow)) else { return };
        let bytes = flow.heat_of(self.line.layer.get(), 0);
        if bytes != 0 {
            flow.start.set_once(span.start);
            flow.end.set(span.end);
            self.writer.heat(self.line.layer.get(), Direction::Write, bytes, span);
        }
    }

    #[inline(always)]
    pub fn data(self, access: Access) {
        let (file, layer, nested) = (self.line.file.get(), self.line.layer.get(), self.line.nested.get());
        if !self.writer.count_quickly(file, layer, nested, access) {
            self.data_the_long_way(access);
        }
    }

    #[inline(never)]
    fn data_the_long_way(self, access: Access) {
        let Access { direction, bytes, span, place } = access;
        let (writer, layer, flow) = (self.writer, self.line.layer.get(), self.flow(direction));
        let (Some(flow), Some(sheet)) = (flow, self.line.sheet.get()) else {
            self.overflow(direction.calls(), 1);
            return self.overflow(direction.bytes(), bytes);
        };
        if let Some(span) = span {
            flow.count_latency(span, bytes, writer);
            flow.count_time(span.ticks(), span.end, bytes);
            writer.heat(layer, direction, flow.heat_of(layer, bytes), span);
        }
        sheet.turn(direction);
        let (place, unaligned) = (place.filter(|_| layer.is_lowest()), self.line.file.get().unaligned_bits());
        flow.count(bytes, place, unaligned).inspect(|&gap| flow.tally(bytes, gap, writer));
        span.inspect(|&span| self.trace(access, span));
        self.keep_shortcut(direction, flow, sheet);
        if self.line.nested.get() {
            access.as_nested().into_iter().for_each(|(counter, amount)| self.count(counter, amount));
        }
    }

    /// `bytes` consecutive calls of one byte each, which were compiled into the program and so not seen.
    pub fn inlined(self, direction: Direction, offset: i64, bytes: i64, now: i64) {
        let place = Some(super::Place { offset, buffer: 0 });
        self.data_the_long_way(Access { direction, bytes: 1, span: None, place });
        let (flow, rest) = (self.flow(direction), bytes - 1);
        self.count(Counter::INLINED_BYTES, bytes);
        let Some(flow) = flow else {
            self.overflow(direction.calls(), rest);
            return self.overflow(direction.bytes(), rest);
        };
        flow.repeat_byte(offset, rest, self.line.file.get().unaligned_bits(), self.writer);
        flow.start.set_once(now);
        flow.end.set(now);
        if self.line.nested.get() {
            self.count(direction.nested_calls(), rest);
            self.count(direction.nested_bytes(), rest);
        }
        self.trace(Access { direction, bytes, span: None, place }, Span { start: now, end: now });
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
        if self.line.worth_a_log.take() {
            self.writer.state.mark_active();
        }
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
        let sheet = self.line.sheet.get()?;
        let mut flows = sheet.flows.iter().filter_map(|flow| self.writer.state.arena.get(flow.get()?));
        self.writer.luxury(&flows.find(|flow| flow.calls.get() >= WORTH_SUMS)?.sums)
    }

    #[inline(always)]
    fn flow(self, direction: Direction) -> Option<&'static Flow> {
        self.line.flows[direction as usize].get().or_else(|| self.find_flow(direction))
    }

    #[inline(never)]
    fn find_flow(self, direction: Direction) -> Option<&'static Flow> {
        let find = || self.writer.part_for(&self.line.sheet.get()?.flows[direction as usize], self.need());
        let flow = find().or_else(|| {
            self.writer.condense(self.line);
            find()
        });
        flow.inspect(|flow| flow.essential.store(self.line.condensed.get().into(), Relaxed));
        self.mark_active();
        self.line.flows[direction as usize].set(flow);
        flow
    }

    fn need(self) -> Need {
        if self.line.condensed.get() { Need::Essential } else { Need::Detail }
    }

    fn trace(self, access: Access, span: Span) {
        if self.writer.traces() {
            self.writer.trace(self.line.layer.get(), self.line.id.get(), access, span);
        }
    }

    #[inline(always)]
    fn count_nested_time(self, span: Span) {
        if self.line.nested.get() {
            self.count(Counter::F_NESTED_TIME, span.ticks());
        }
    }

    #[cold]
    fn overflow(self, counter: Counter, amount: i64) {
        let header = self.writer.state.header;
        header.full.set_once(1);
        self.writer.state.mark_active();
        if let Some(at) = VITAL.iter().position(|&vital| vital == counter) {
            header.overflow[self.line.layer.get() as usize][at].add_shared(amount);
        }
    }
}
