//! One thread's reads, or writes, of one file: their counters, and what one access does to them.

use iotrace_counters::{Direction, LATENCY_EDGES, Layer};

use super::Span;
use super::plain::{LinkCell, Word, plain};
use super::top_values::{RecentValues, TopValues};

/// One successful read or write.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub direction: Direction,
    pub bytes: i64,
    /// `None` for a call that a stream's buffer served, which is not timed.
    pub span: Option<Span>,
    /// `None` in the layers that have no byte offsets.
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub offset: i64,
    /// The address of the buffer; for several, their bitwise or.
    pub buffer: usize,
}

plain! {
    14 => pub(super) struct DirectionCounters {
        pub(super) calls: Word,
        pub(super) bytes: Word,
        /// 1 more than the offset at which the previous access ended; 0 if there is none.
        pub(super) expected: Word,
        pub(super) max_end: Word,
        pub(super) consecutive: Word,
        /// Accesses that start after the end of the previous one.
        pub(super) strided: Word,
        pub(super) ticks: Word,
        pub(super) max_ticks: Word,
        pub(super) max_ticks_size: Word,
        pub(super) start: Word,
        pub(super) end: Word,
        /// How many of a stream's `bytes` are in the heatmap. Buffered ones get there with the next timed call.
        pub(super) in_heatmap: Word,
        pub(super) sizes: RecentValues,
        pub(super) latencies: [Word; LATENCY_EDGES.len() + 1],
        pub(super) strides: RecentValues,
        pub(super) older_sizes: LinkCell<TopValues>,
        pub(super) older_strides: LinkCell<TopValues>,
    }
}

impl DirectionCounters {
    /// Counts an access but for its time. `table` gives what a link leads to, allocated on first use.
    #[inline(always)]
    pub(super) fn count<'a>(
        &self,
        bytes: i64,
        offset: Option<i64>,
        table: impl Fn(&LinkCell<TopValues>) -> Option<&'a TopValues>,
    ) {
        self.calls.add(1);
        self.bytes.add(bytes);
        if let Some((size, count)) = self.sizes.add(bytes, 1) {
            table(&self.older_sizes).inspect(|older| older.add_size(size, count));
        }
        let Some(offset) = offset else { return };
        let (expected, end) = (self.expected.get(), offset.wrapping_add(bytes));
        self.expected.set(end.wrapping_add(1));
        if bytes != 0 {
            self.max_end.raise_to(end);
        }
        let gap = if expected == 0 { -1 } else { offset.wrapping_add(1).wrapping_sub(expected) };
        self.consecutive.add((gap == 0).into());
        if gap > 0 {
            self.strided.add(1);
            if let Some((stride, count)) = self.strides.add(gap, 1) {
                table(&self.older_strides).inspect(|older| older.add(stride, count));
            }
        }
    }

    /// Counts `calls` more accesses of one byte, each right after the one before.
    pub(super) fn repeat_byte(&self, calls: i64) {
        for counter in [&self.calls, &self.bytes, &self.consecutive, &self.expected] {
            counter.add(calls);
        }
        self.sizes.add(1, calls);
        self.max_end.raise_to(self.expected.get().wrapping_sub(1));
    }

    /// Counts the time of a call that moved `bytes`.
    #[inline(always)]
    pub(super) fn count_time(&self, span: Span, latency_bin: usize, bytes: i64) {
        self.extend_period(span);
        self.ticks.add(span.ticks());
        self.latencies[latency_bin].add(1);
        if span.ticks() > self.max_ticks.get() || self.max_ticks.get() == 0 {
            self.max_ticks.set(span.ticks());
            self.max_ticks_size.set(bytes);
        }
    }

    #[inline(always)]
    pub(super) fn extend_period(&self, span: Span) {
        self.start.set_once(span.start);
        self.end.set(span.end);
    }

    /// What the heatmap gets for a timed call of `bytes` that is about to be counted: in a stream, also the bytes
    /// of the untimed calls before it.
    #[inline(always)]
    pub(super) fn bytes_for_heatmap(&self, layer: Layer, bytes: i64) -> i64 {
        if layer != Layer::STDIO {
            return bytes;
        }
        let (all, before) = (self.bytes.get().wrapping_add(bytes), self.in_heatmap.get());
        self.in_heatmap.set(all);
        all.wrapping_sub(before)
    }
}
