//! What a read or write does to a file's counters. Every access of every layer takes this one path.

use iotrace_counters::trace::Event;
use iotrace_counters::{Counter, Direction, Layer, MEMORY_ALIGNMENT};

use super::direction::{Access, DirectionCounters, Location};
use super::{Entry, Span};

impl Entry<'_> {
    #[inline(always)]
    pub fn data(self, access: Access) {
        let Access { direction, bytes, span, location } = access;
        let (writer, layer) = (self.writer, self.layer);
        let location = location.filter(|_| layer.is_lowest());
        let mut heat = bytes;
        let known = self.cached.directions[direction as usize].get();
        if known.is_some() || !self.keep_as_first(access) {
            let Some(counters) = known.or_else(|| self.find_direction(direction)) else {
                return self.overflow_data(direction, 1, bytes);
            };
            if let Some(span) = span {
                counters.count_time(span, writer.latency_bin(span.ticks()), bytes);
                heat = counters.bytes_for_heatmap(layer, bytes);
            }
            counters.count(
                bytes,
                location.map(|location| location.offset),
                #[inline(always)]
                |link| writer.part_for(link, self.priority()),
            );
        }
        if let Some(counters) = self.cached.counters.get() {
            counters.count_switch(direction);
            if let Some(Location { offset, buffer }) = location {
                counters.memory_unaligned.add((buffer % MEMORY_ALIGNMENT != 0).into());
                counters.file_unaligned.add((offset & self.cached.file.get().unaligned_bits() != 0).into());
            }
        }
        if let Some(span) = span {
            writer.heat(layer, direction, heat, span);
            self.trace(access, span);
        }
        self.attribute(access, 1);
    }

    /// Time spent on data that an earlier call has counted.
    pub fn wait(self, direction: Direction, span: Span) {
        let Some(counters) = self.direction(direction) else { return };
        counters.ticks.add(span.ticks());
        counters.extend_period(span);
        self.attribute_time(direction.into(), span);
    }

    /// Dates the writes that a stream's buffer took, now that they have left it.
    pub fn flushed(self, span: Span) {
        let Some(counters) = self.used_direction(Direction::Write) else { return };
        let bytes = counters.bytes_for_heatmap(self.layer, 0);
        if bytes != 0 {
            counters.extend_period(span);
            self.writer.heat(self.layer, Direction::Write, bytes, span);
        }
    }

    /// `bytes` consecutive calls of one byte each, which were compiled into the program and so not seen.
    pub fn inlined(self, direction: Direction, offset: i64, bytes: i64, now: i64) {
        let first =
            Access { direction, bytes: 1, span: None, location: Some(Location { offset, buffer: 0 }) };
        let (rest, moment) = (bytes - 1, Span { start: now, end: now });
        self.data(first);
        match self.direction(direction).zip(self.cached.counters.get()) {
            Some((counters, file)) => {
                counters.repeat_byte(rest);
                counters.extend_period(moment);
                let block = self.cached.file.get().unaligned_bits() + 1;
                file.file_unaligned.add(rest - (offset.wrapping_add(rest) / block - offset / block));
            }
            None => self.overflow_data(direction, rest, rest),
        }
        self.count(Counter::INLINED_BYTES, bytes);
        self.attribute(Access { bytes: rest, ..first }, rest);
        self.trace(Access { bytes, ..first }, moment);
    }

    /// Only for POSIX: a stream's first call is seldom its last, and the layers above have few files.
    #[inline(never)]
    fn keep_as_first(self, access: Access) -> bool {
        let (
            Access { direction, bytes, span: Some(span), location: Some(location) },
            Some(counters),
            Layer::POSIX,
        ) = (access, self.cached.counters.get(), self.layer)
        else {
            return false;
        };
        let is_kept = counters.keep_first(direction, bytes, span, location.offset);
        if is_kept {
            self.writer.hold_back_directions(1);
            self.mark_active();
        }
        is_kept
    }

    fn direction(self, direction: Direction) -> Option<&'static DirectionCounters> {
        self.cached.directions[direction as usize].get().or_else(|| self.find_direction(direction))
    }

    #[inline(never)]
    fn find_direction(self, direction: Direction) -> Option<&'static DirectionCounters> {
        let counters = self.make_direction(direction).or_else(|| {
            self.writer.condense(self.cached, self.layer);
            self.make_direction(direction)
        });
        self.mark_active();
        self.cached.directions[direction as usize].set(counters);
        counters
    }

    fn make_direction(self, direction: Direction) -> Option<&'static DirectionCounters> {
        let (writer, file) = (self.writer, self.cached.counters.get()?);
        self.used_direction(direction).or_else(|| {
            let (link, counters) = writer.allocate(self.priority())?;
            if file.replay_first(direction, counters, |ticks| writer.latency_bin(ticks)) {
                writer.hold_back_directions(-1);
            }
            file.directions[direction as usize].set(link);
            Some(counters)
        })
    }

    #[cold]
    fn overflow_data(self, direction: Direction, calls: i64, bytes: i64) {
        self.overflow(direction.calls(), calls);
        self.overflow(direction.bytes(), bytes);
    }

    #[inline(always)]
    fn trace(self, access: Access, span: Span) {
        if self.writer.traces() {
            let Access { direction, bytes: length, location, .. } = access;
            let (layer, record, offset) = (self.layer, self.cached.id.get(), location.map(|at| at.offset));
            let (start, end) = (span.start, span.end.max(span.start));
            self.writer.trace(&Event { layer, direction, record, offset, length, start, end });
        }
    }

    /// As [`attribute_time`](Self::attribute_time), for an `access` that is the sum of so many `calls`.
    #[inline(always)]
    fn attribute(self, access: Access, calls: i64) {
        let Access { direction, bytes, span, .. } = access;
        let ticks = span.map_or(0, Span::ticks);
        self.count_in_region(ticks, Some((direction, calls, bytes)));
        if self.is_nested {
            self.count(direction.nested_calls(), calls);
            self.count(direction.nested_bytes(), bytes);
            self.count(Counter::F_NESTED_TIME, ticks);
        } else if span.is_some() {
            self.count_down(direction.into(), ticks);
        }
    }
}
