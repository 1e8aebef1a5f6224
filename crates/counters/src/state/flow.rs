//! The counters of one direction of a sheet, and what one read or write does to them.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::backlog::Backlog;
use super::plain::{LinkCell, Plain, Word, plain};
use super::sums::Sums;
use super::tally::{Recent, Tally};
use super::{Need, Span, Writer, rarely};
use crate::brief::MEMORY_ALIGNMENT;
use crate::{Counter, Direction, LATENCY_EDGES, Layer};

const WORTH_A_BACKLOG: i64 = 256;

/// One successful read or write.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub direction: Direction,
    pub bytes: i64,
    /// `None` for a call that a stream's buffer served, which is not timed.
    pub span: Option<Span>,
    /// `None` in the layers that have no byte offsets.
    pub place: Option<Place>,
}

impl Access {
    /// What it adds, as so many `calls`, if it was made inside a call of a higher layer.
    #[inline(always)]
    pub(super) fn as_nested(self, calls: i64) -> [(Counter, i64); 3] {
        [
            (self.direction.nested_calls(), calls),
            (self.direction.nested_bytes(), self.bytes),
            (Counter::F_NESTED_TIME, self.span.map_or(0, Span::ticks)),
        ]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub offset: i64,
    /// The address of the buffer; for several, their bitwise or.
    pub buffer: usize,
}

plain! {
    /// What the usual call touches comes first, to take few cache lines.
    14 => pub(super) struct Flow {
        pub(super) calls: Word,
        pub(super) bytes: Word,
        /// 1 more than the offset at which the previous access ended; 0 if there is none.
        pub(super) expected: Word,
        pub(super) max_end: Word,
        /// Accesses that were not consecutive. Of two opposites the rarer is counted, as in `file_aligned`.
        pub(super) jumps: Word,
        pub(super) strided: Word,
        pub(super) file_aligned: Word,
        pub(super) timed_calls: Word,
        /// Calls in the second bin of latency. The first holds all timed calls that are in no other.
        pub(super) second_latency: Word,
        pub(super) ticks: Word,
        pub(super) max_ticks: Word,
        pub(super) end: Word,
        pub(super) sizes: Recent,
        /// How many of a stream's `bytes` are in the heatmap. Buffered ones get there with the next timed call.
        pub(super) heated: Word,
        pub(super) memory_unaligned: Word,
        pub(super) max_ticks_size: Word,
        pub(super) start: Word,
        /// Calls in the bin of latency that `slow_bin` names. Most files need no more bins than these three.
        pub(super) slow_calls: Word,
        pub(super) slow_bin: AtomicU8,
        /// 1 in `<condensed>`, whose histograms may draw on the memory that is held back.
        pub(super) essential: AtomicU8,
        /// The calls in all other bins.
        pub(super) latencies: LinkCell<Latencies>,
        pub(super) size_tally: LinkCell<Tally>,
        pub(super) stride_tally: LinkCell<Tally>,
        pub(super) backlog: LinkCell<Backlog>,
        /// They serve the whole sheet.
        pub(super) sums: LinkCell<Sums>,
        pub(super) strides: Recent,
    }
}

plain! {
    15 => pub(super) struct Latencies {
        pub(super) bins: [Word; LATENCY_EDGES.len() + 1],
    }
}

impl Flow {
    #[inline(always)]
    pub(super) fn part<T: Plain>(&self, writer: &Writer, link: &LinkCell<T>) -> Option<&'static T> {
        writer.part_for(link, if self.essential.load(Relaxed) == 0 { Need::Detail } else { Need::Essential })
    }

    /// All that one access does, apart from its time. `unaligned` has the bits that are clear in an aligned offset.
    ///
    /// Unless it is like the previous one, it is still to be tallied, and the result is the gap after that one: 0 if
    /// there is none, and negative for a step back.
    #[inline(always)]
    #[must_use]
    pub(super) fn count(&self, bytes: i64, place: Option<Place>, unaligned: i64) -> Option<i64> {
        self.calls.add(1);
        self.bytes.add(bytes);
        if let Some(place) = place {
            let expected = self.count_place(place, bytes, unaligned);
            let gap = place.offset.wrapping_add(1).wrapping_sub(expected);
            if gap != 0 {
                rarely();
                let gap = if expected == 0 { 0 } else { gap };
                self.jumps.add(1);
                self.strided.add((gap > 0).into());
                return Some(gap);
            }
        }
        (!self.sizes.count_latest(bytes)).then_some(0)
    }

    /// How many of its calls are not among `some`.
    pub(super) fn calls_except(&self, some: &Word) -> i64 {
        // In a state that is being written, `some` may be ahead.
        self.calls.get().saturating_sub(some.get()).max(0)
    }

    /// Returns what was [`expected`](Self::expected).
    #[inline(always)]
    fn count_place(&self, Place { offset, buffer }: Place, bytes: i64, unaligned: i64) -> i64 {
        if buffer % MEMORY_ALIGNMENT != 0 {
            rarely();
            self.memory_unaligned.add(1);
        }
        if offset & unaligned == 0 {
            rarely();
            self.file_aligned.add(1);
        }
        let (expected, end) = (self.expected.get(), offset.wrapping_add(bytes));
        self.expected.set(end.wrapping_add(1));
        if bytes == 0 {
            rarely();
        } else {
            self.max_end.raise_to(end);
        }
        expected
    }

    /// Tallies an access in the quick way, if there is one.
    #[inline(always)]
    pub(super) fn tally_quickly(&self, bytes: i64, gap: i64, backlog: Option<&Backlog>) -> bool {
        let Some(backlog) = backlog else {
            rarely();
            return gap < 0 && self.sizes.count_latest(bytes);
        };
        backlog.push(bytes, gap)
    }

    /// For an access that [`tally_quickly`](Self::tally_quickly) has refused.
    #[inline(never)]
    pub(super) fn tally(&self, bytes: i64, gap: i64, writer: &Writer) {
        let (sizes, strides) =
            (|| self.part(writer, &self.size_tally), || self.part(writer, &self.stride_tally));
        if let Some(backlog) = self.backlog(writer) {
            // A size that has become the usual one should be the latest again, and so stop filling the backlog.
            let is_usual = gap == 0 && backlog.latest_waiting_size() == Some(bytes);
            sizes().zip(strides()).inspect(|(sizes, strides)| backlog.empty_into(sizes, strides, writer));
            if !is_usual && backlog.push(bytes, gap) {
                return;
            }
        }
        let evicted = [self.sizes.count(bytes), (gap > 0).then(|| self.strides.count(gap)).flatten()];
        if let Some(((size, count), tally)) = evicted[0].and_then(|evicted| Some((evicted, sizes()?))) {
            tally.add_size(size, count);
        }
        if let Some(((stride, count), tally)) = evicted[1].and_then(|evicted| Some((evicted, strides()?))) {
            tally.add(stride, count);
        }
        if evicted != [None; 2] && self.calls.get() >= WORTH_A_BACKLOG {
            sizes().and(strides()).and_then(|_| writer.luxury(&self.backlog));
        }
    }

    pub(super) fn backlog(&self, writer: &Writer) -> Option<&'static Backlog> {
        writer.state.arena.get(self.backlog.get()?)
    }

    /// False, with nothing counted, unless the call falls in one of the first two bins, which end at `edges`.
    #[inline(always)]
    pub(super) fn count_short_latency(&self, ticks: i64, edges: &[i64; 2]) -> bool {
        // Unsigned, so that a clock that went back fails too.
        let is_short = (ticks as u64) < edges[1] as u64;
        if is_short {
            // Cached calls straddle the first edge, so a branch would often miss.
            self.second_latency.add((ticks >= edges[0]).into());
        }
        is_short
    }

    /// Counts the time of any call. False if its latency has no bin here, and is still to be counted in `latencies`.
    #[inline(always)]
    #[must_use]
    pub(super) fn count_span(&self, span: Span, latency_bin: usize, bytes: i64) -> bool {
        if self.timed_calls.get() == 0 {
            self.start.set_once(span.start);
            self.max_ticks_size.set(bytes);
        }
        self.count_time(span.ticks(), span.end, bytes);
        match latency_bin {
            0 => {}
            1 => self.second_latency.add(1),
            _ if self.slow_calls.get() == 0 || usize::from(self.slow_bin.load(Relaxed)) == latency_bin => {
                self.slow_bin.store(latency_bin as u8, Relaxed);
                self.slow_calls.add(1);
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub(super) fn count_time(&self, ticks: i64, end: i64, bytes: i64) {
        self.timed_calls.add(1);
        self.ticks.add(ticks);
        self.end.set(end);
        if ticks > self.max_ticks.get() {
            rarely();
            self.max_ticks.set(ticks);
            self.max_ticks_size.set(bytes);
        }
    }

    /// Counts `calls` more accesses of one byte, following the one that was just counted at `offset`.
    pub(super) fn repeat_byte(&self, offset: i64, calls: i64, unaligned: i64, writer: &Writer) {
        let (last, block) = (offset.wrapping_add(calls), unaligned + 1);
        self.calls.add(calls);
        self.bytes.add(calls);
        if !self.sizes.count_again(1, calls) {
            self.part(writer, &self.size_tally).inspect(|tally| tally.add_size(1, calls));
        }
        self.file_aligned.add(last / block - offset / block);
        self.expected.set(last.wrapping_add(2));
        self.max_end.raise_to(last.wrapping_add(1));
    }

    /// What the heatmap gets for a timed call of `bytes` that is about to be counted: in a stream, also the bytes
    /// of the untimed calls before it.
    #[inline(always)]
    pub(super) fn heat_of(&self, layer: Layer, bytes: i64) -> i64 {
        if layer != Layer::Stdio {
            return bytes;
        }
        let (all, heated) = (self.bytes.get().wrapping_add(bytes), self.heated.get());
        self.heated.set(all);
        all.wrapping_sub(heated)
    }
}
