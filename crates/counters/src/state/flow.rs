//! The counters of one direction of a sheet, and what one read or write does to them.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::backlog::Backlog;
use super::plain::{LinkCell, Plain, Word, plain};
use super::sums::Sums;
use super::tally::{Recent, Tally};
use super::{Need, Span, Writer, rarely};
use crate::{Counter, Direction, LATENCY_EDGES, Layer};

/// Buffers are expected at multiples of this.
pub(super) const MEMORY_ALIGNMENT: usize = 8;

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
    /// What it adds if it was made inside a call of a higher layer.
    #[inline(always)]
    pub(super) fn as_nested(self) -> [(Counter, i64); 3] {
        [
            (self.direction.nested_calls(), 1),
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
    14 => pub(super) struct Flow {
        pub(super) calls: Word,
        pub(super) bytes: Word,
        /// 1 more than the offset at which the previous access ended; 0 if there is none.
        pub(super) expected: Word,
        pub(super) max_end: Word,
        pub(super) consecutive: Word,
        pub(super) strided: Word,
        pub(super) memory_unaligned: Word,
        pub(super) file_unaligned: Word,
        pub(super) sizes: Recent,
        pub(super) timed_calls: Word,
        /// How many of a stream's `bytes` are in the heatmap. Buffered ones get there with the next timed call.
        pub(super) heated: Word,
        pub(super) ticks: Word,
        pub(super) max_ticks: Word,
        pub(super) max_ticks_size: Word,
        pub(super) start: Word,
        pub(super) end: Word,
        /// The latency bin that holds all timed calls that `latencies` does not. At first, that of the first call.
        pub(super) first_latency: AtomicU8,
        /// 1 in `<condensed>`, whose histograms may draw on the memory that is held back.
        pub(super) essential: AtomicU8,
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

impl Latencies {
    /// False, with nothing counted, unless the call falls in one of the first two bins.
    #[inline(always)]
    pub(super) fn count_short(&self, ticks: i64, edges: &[i64; LATENCY_EDGES.len()]) -> bool {
        // Unsigned, so that a clock that went back fails too.
        let is_short = (ticks as u64) < edges[1] as u64;
        if is_short {
            // Cached calls straddle the first edge, so a branch would often miss. The first bin is the default.
            self.bins[1].add((ticks >= edges[0]).into());
        }
        is_short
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
                self.strided.add((gap > 0).into());
                return Some(gap);
            }
            self.consecutive.add(1);
        }
        (!self.sizes.count_latest(bytes)).then_some(0)
    }

    /// Returns what was [`expected`](Self::expected).
    #[inline(always)]
    fn count_place(&self, Place { offset, buffer }: Place, bytes: i64, unaligned: i64) -> i64 {
        if buffer % MEMORY_ALIGNMENT != 0 {
            rarely();
            self.memory_unaligned.add(1);
        }
        self.file_unaligned.add((offset & unaligned != 0).into());
        let (expected, end) = (self.expected.get(), offset.wrapping_add(bytes));
        self.expected.set(end.wrapping_add(1));
        if bytes == 0 {
            rarely();
        } else {
            self.max_end.raise_to(end);
        }
        expected
    }

    #[inline(never)]
    pub(super) fn tally(&self, bytes: i64, gap: i64, writer: &Writer) {
        let (sizes, strides) =
            (|| self.part(writer, &self.size_tally), || self.part(writer, &self.stride_tally));
        if let Some(backlog) = self.backlog(writer) {
            if backlog.push(bytes, gap) {
                return;
            }
            // A size that has become the usual one should be the latest again, which needs no tallying.
            let is_usual = gap == 0 && backlog.latest_size() == bytes;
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
            sizes().and(strides()).and_then(|_| self.part(writer, &self.backlog));
        }
    }

    pub(super) fn backlog(&self, writer: &Writer) -> Option<&'static Backlog> {
        writer.state.arena.get(self.backlog.get()?)
    }

    /// Comes before [`count_time`](Self::count_time). It allocates a histogram only when one bin won't do.
    pub(super) fn count_latency(&self, span: Span, bytes: i64, writer: &Writer) {
        let bin = writer.latency_edges.iter().take_while(|&&edge| span.ticks() >= edge).count();
        if self.timed_calls.get() == 0 {
            self.first_latency.store(bin as u8, Relaxed);
            self.start.set_once(span.start);
            self.max_ticks_size.set(bytes);
        } else if bin as u8 != self.first_latency.load(Relaxed)
            && let Some(latencies) = self.part(writer, &self.latencies)
        {
            latencies.bins[bin].add(1);
        }
    }

    /// Makes the first bin the one that holds all calls that `latencies` does not, as
    /// [`count_short`](Latencies::count_short) needs.
    pub(super) fn default_to_first_bin(&self, latencies: &Latencies) {
        let default = usize::from(self.first_latency.load(Relaxed));
        if default != 0 {
            let binned: i64 = latencies.bins.iter().map(Word::get).sum();
            latencies.bins[default].add(self.timed_calls.get() - binned);
            self.first_latency.store(0, Relaxed);
        }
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
        self.consecutive.add(calls);
        if !self.sizes.count_again(1, calls) {
            self.part(writer, &self.size_tally).inspect(|tally| tally.add_size(1, calls));
        }
        self.file_unaligned.add(calls - (last / block - offset / block));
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
