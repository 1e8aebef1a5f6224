//! What a read or write does to a file's counters, where there is no [shortcut](super::shortcut) for it.

use std::sync::atomic::Ordering::Relaxed;

use super::flow::{Access, Flow};
use super::{Entry, Span, rarely};
use crate::{Counter, Direction, Layer};

impl Entry<'_> {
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
        let Some(flow) = self.used_flow(Direction::Write) else { return };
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
        if !self.writer.count_quickly(file, layer, nested, access) && !self.data_as_sole(access) {
            self.data_the_long_way(access);
        }
    }

    /// Only for POSIX: a stream's first call is seldom its last, and the layers above have few files.
    #[inline(always)]
    fn data_as_sole(self, access: Access) -> bool {
        let (Access { direction, bytes, span: Some(span), place: Some(place) }, Some(sheet), Layer::Posix) =
            (access, self.line.sheet.get(), self.line.layer.get())
        else {
            return false;
        };
        if !sheet.keep_sole(direction, bytes, span, place, self.line.file.get().unaligned_bits()) {
            return false;
        }
        self.writer.hold_back_flows(1);
        sheet.turn(direction);
        self.writer.heat(Layer::Posix, direction, bytes, span);
        self.mark_active();
        self.trace(access, span);
        self.count_nested(access, 1);
        true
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
            let bin = writer.latency_bin(span.ticks());
            if !flow.count_span(span, bin, bytes) {
                // Without memory for its own bin, a slow call at least stays among the slow ones.
                flow.part(writer, &flow.latencies).map_or(&flow.slow_calls, |all| &all.bins[bin]).add(1);
            }
            writer.heat(layer, direction, flow.heat_of(layer, bytes), span);
        }
        sheet.turn(direction);
        let (place, unaligned) = (place.filter(|_| layer.is_lowest()), self.line.file.get().unaligned_bits());
        if let Some(gap) = flow.count(bytes, place, unaligned)
            && !flow.tally_quickly(bytes, gap, flow.backlog(writer))
        {
            flow.tally(bytes, gap, writer);
        }
        span.inspect(|&span| self.trace(access, span));
        self.keep_shortcut(direction, flow, sheet);
        self.count_nested(access, 1);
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
        self.count_nested(Access { direction, bytes: rest, span: None, place }, rest);
        self.trace(Access { direction, bytes, span: None, place }, Span { start: now, end: now });
    }

    #[inline(always)]
    fn flow(self, direction: Direction) -> Option<&'static Flow> {
        self.line.flows[direction as usize].get().or_else(|| self.find_flow(direction))
    }

    #[inline(never)]
    fn find_flow(self, direction: Direction) -> Option<&'static Flow> {
        let flow = self.flow_in_sheet(direction).or_else(|| {
            self.writer.condense(self.line);
            self.flow_in_sheet(direction)
        });
        flow.inspect(|flow| flow.essential.store(self.line.condensed.get().into(), Relaxed));
        self.mark_active();
        self.line.flows[direction as usize].set(flow);
        flow
    }

    fn flow_in_sheet(self, direction: Direction) -> Option<&'static Flow> {
        let (writer, sheet) = (self.writer, self.line.sheet.get()?);
        self.used_flow(direction).or_else(|| {
            let (link, flow) = writer.allocate(self.need())?;
            if sheet.replay_sole(direction, flow, |ticks| writer.latency_bin(ticks)) {
                writer.hold_back_flows(-1);
            }
            sheet.flows[direction as usize].set(link);
            Some(flow)
        })
    }

    #[inline(always)]
    fn trace(self, access: Access, span: Span) {
        if self.writer.traces() {
            rarely();
            self.writer.trace_any(self.line.layer.get(), self.line.id.get(), access, span);
        }
    }

    /// `access` is the sum of so many `calls`.
    #[inline(always)]
    fn count_nested(self, access: Access, calls: i64) {
        if self.line.nested.get() {
            access.as_nested(calls).into_iter().for_each(|(counter, amount)| self.count(counter, amount));
        }
    }
}
