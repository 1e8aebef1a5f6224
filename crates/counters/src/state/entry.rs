//! What each kind of call does to a file's counters.

use std::sync::atomic::Ordering::Relaxed;

use super::flow::{Access, Flow};
use super::layout::{File, VITAL};
use super::tally::{DISTINCT, Shape};
use super::writer::Cached;
use super::{Need, Span, Writer};
use crate::trace::Event;
use crate::{Counter, Direction, Layer, Merge, Tallied};

/// One writer's counters of one file in one layer.
#[derive(Clone, Copy)]
pub struct Entry<'w> {
    pub(super) writer: &'w Writer,
    pub(super) cached: &'w Cached,
    pub(super) file: &'w File,
    pub(super) layer: Layer,
    pub(super) nested: bool,
}

impl Entry<'_> {
    /// The next access has no predecessor.
    #[inline]
    pub fn open(self, span: Span) {
        self.duplicate(span);
        let flows = self.cached.sheet.get().into_iter().flat_map(|sheet| &sheet.flows);
        flows
            .filter_map(|flow| self.writer.state.arena.get(flow.get()?))
            .for_each(|flow| flow.expected.set(0));
    }

    /// An open that continues where the file's other descriptors are.
    #[inline]
    pub fn duplicate(self, span: Span) {
        let Some(sheet) = self.cached.sheet.get() else { return self.overflow(Counter::OPENS, 1) };
        sheet.opens.add(1);
        sheet.open_start.set_once(span.start);
        sheet.open_end.set(span.end);
        self.meta(span);
    }

    #[inline]
    pub fn close(self, span: Span) {
        let Some(sheet) = self.cached.sheet.get() else { return };
        sheet.closes.add(1);
        sheet.close_start.set_once(span.start);
        sheet.close_end.set(span.end);
        self.meta(span);
    }

    /// Any call that moves no data and syncs none.
    #[inline]
    pub fn meta(self, span: Span) {
        let Some(sheet) = self.cached.sheet.get() else { return };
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
        let flow = self.cached.sheet.get().and_then(|sheet| sheet.flows[Direction::Write as usize].get());
        let Some(flow) = flow.and_then(|flow| self.writer.state.arena.get(flow)) else { return };
        let bytes = flow.take_unheated();
        if bytes != 0 {
            flow.start.set_once(span.start);
            flow.end.set(span.end);
            self.writer.heat(self.layer, Direction::Write, bytes, span);
        }
    }

    #[inline(always)]
    pub fn data(self, access: Access) {
        let Access { direction, bytes, span, place } = access;
        let (writer, flow) = (self.writer, self.flow(direction));
        let (Some(flow), Some(sheet)) = (flow, self.cached.sheet.get()) else {
            self.overflow(direction.calls(), 1);
            return self.overflow(direction.bytes(), bytes);
        };
        flow.count(bytes, place.filter(|_| self.layer.is_lowest()), self.file.unaligned_bits(), writer);
        sheet.turn(direction);
        if let Some(span) = span {
            flow.count_latency(span, bytes, writer);
            flow.count_time(span, bytes);
            let unheated = if self.layer == Layer::Stdio { flow.take_unheated() } else { bytes };
            writer.heat(self.layer, direction, unheated, span);
            if writer.traces() {
                self.trace(access, span);
            }
        }
        if self.nested {
            self.count_nested(direction, 1, bytes, span);
        }
    }

    /// `bytes` consecutive calls of one byte each, which were compiled into the program and so not seen.
    pub fn inlined(self, direction: Direction, offset: i64, bytes: i64, now: i64) {
        let place = Some(super::Place { offset, buffer: 0 });
        self.data(Access { direction, bytes: 1, span: None, place });
        let (flow, rest) = (self.flow(direction), bytes - 1);
        self.count(Counter::INLINED_BYTES, bytes);
        let Some(flow) = flow else {
            self.overflow(direction.calls(), rest);
            return self.overflow(direction.bytes(), rest);
        };
        flow.repeat_byte(offset, rest, self.file.unaligned_bits(), self.writer);
        flow.start.set_once(now);
        flow.end.set(now);
        if self.nested {
            self.count_nested(direction, rest, rest, None);
        }
        if self.writer.traces() {
            self.trace(Access { direction, bytes, span: None, place }, Span { start: now, end: now });
        }
    }

    /// Tallies the shape of an access to an array.
    #[inline]
    pub fn shape(self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) {
        let Some(sheet) = self.cached.sheet.get() else { return };
        let shapes = || Shape::list(&self.writer.state.arena, &sheet.shapes);
        if shapes().any(|shape| shape.count(bytes, extents)) {
            return;
        }
        let end = shapes().last().map_or(&sheet.shapes, |shape| &shape.next);
        let fresh = (shapes().count() < DISTINCT).then(|| self.writer.part_for(end, self.need())).flatten();
        if let Some(shape) = fresh.or_else(|| shapes().min_by_key(|shape| shape.entry().count)) {
            shape.restart(bytes, extents);
        }
    }

    /// Merges `value` into any counter by that counter's rule. Times are in ticks.
    #[inline(always)]
    pub fn count(self, counter: Counter, value: i64) {
        match (counter, self.cached.sheet.get()) {
            _ if value == 0 => {}
            (Counter::STATS, Some(sheet)) => sheet.stats.add(value),
            (Counter::MODE, Some(sheet)) => sheet.mode.store(value as u32, Relaxed),
            (_, Some(sheet)) if self.writer.sums.add(sheet, counter, value) => {}
            _ => self.count_in_cell(counter, value),
        }
    }

    #[inline(never)]
    fn count_in_cell(self, counter: Counter, value: i64) {
        if self.try_count_in_cell(counter, value).is_none() {
            self.writer.condense(self.cached, self.layer);
            self.try_count_in_cell(counter, value).unwrap_or_else(|| self.overflow(counter, value));
        }
    }

    #[inline(always)]
    fn try_count_in_cell(self, counter: Counter, value: i64) -> Option<()> {
        let (sheet, merge) = (self.cached.sheet.get()?, counter.definition()?.merge);
        let mut link = &sheet.cells;
        loop {
            let cells = self.writer.part_for(link, self.need())?;
            for (number, cell) in cells.counters.iter().zip(&cells.values) {
                let held = number.load(Relaxed);
                if held == 0 || held == u32::from(counter.0) {
                    number.store(counter.0.into(), Relaxed);
                    cell.set(merge.apply(cell.get(), value));
                    if merge == Merge::Sum {
                        self.writer.sums.remember(sheet, counter, cell);
                    }
                    return Some(());
                }
            }
            link = &cells.next;
        }
    }

    #[inline(always)]
    fn flow(self, direction: Direction) -> Option<&'static Flow> {
        self.cached.flows[direction as usize].get().or_else(|| self.find_flow(direction))
    }

    #[inline(never)]
    fn find_flow(self, direction: Direction) -> Option<&'static Flow> {
        let find = || self.writer.part_for(&self.cached.sheet.get()?.flows[direction as usize], self.need());
        let flow = find().or_else(|| {
            self.writer.condense(self.cached, self.layer);
            find()
        });
        flow.inspect(|flow| flow.essential.store(self.cached.condensed.get().into(), Relaxed));
        if self.cached.worth_a_log.get() {
            self.writer.state.mark_active();
        }
        self.cached.flows[direction as usize].set(flow);
        flow
    }

    fn need(self) -> Need {
        if self.cached.condensed.get() { Need::Essential } else { Need::Detail }
    }

    #[inline(always)]
    fn trace(self, Access { direction, bytes, place, .. }: Access, Span { start, end }: Span) {
        let (layer, record, offset) = (self.layer, self.cached.id.get(), place.map(|place| place.offset));
        self.writer.trace(&Event {
            layer,
            direction,
            record,
            offset,
            length: bytes,
            start,
            end: end.max(start),
        });
    }

    #[inline(never)]
    fn count_nested(self, direction: Direction, calls: i64, bytes: i64, span: Option<Span>) {
        self.count(direction.nested_calls(), calls);
        self.count(direction.nested_bytes(), bytes);
        span.inspect(|&span| self.count_nested_time(span));
    }

    #[inline(always)]
    fn count_nested_time(self, span: Span) {
        if self.nested {
            self.count(Counter::F_NESTED_TIME, span.ticks());
        }
    }

    #[cold]
    fn overflow(self, counter: Counter, amount: i64) {
        let header = self.writer.state.header;
        header.full.set_once(1);
        self.writer.state.mark_active();
        if let Some(at) = VITAL.iter().position(|&vital| vital == counter) {
            header.overflow[self.layer as usize][at].add_shared(amount);
        }
    }
}
