//! One writer's heatmap of one layer. When time outgrows it, neighbouring bins are added in pairs.

use std::cell::Cell;

use iotrace_counters::{Direction, spread};

use super::Span;
use super::mark::while_unset;
use super::plain::{Word, plain};

/// Darshan's 0.1 s is 64 of these, so that its grid can be had exactly.
pub(super) const FINEST_BIN_NANOS: i64 = 100_000_000 / 64;
pub(super) const BINS: usize = 200;

plain! {
    13 => pub(super) struct Heat {
        pub(super) doublings: Word,
        /// By direction.
        pub(super) bins: [[Word; 2]; BINS],
    }
}

/// The bin that the writer's last call ended in. Most calls lie wholly within it.
pub(super) struct Cursor {
    from: Cell<i64>,
    /// 0, which no call ends before, while there is no bin.
    to: Cell<i64>,
    bin: Cell<&'static [Word; 2]>,
}

impl Default for Cursor {
    fn default() -> Self {
        static NO_BIN: [Word; 2] = [const { Word::zero() }; 2];
        Self { from: Cell::new(0), to: Cell::new(0), bin: Cell::new(&NO_BIN) }
    }
}

impl Cursor {
    #[inline(always)]
    pub(super) fn holds(&self, span: Span) -> bool {
        span.start >= self.from.get() && span.end < self.to.get()
    }

    /// By direction. Only for a call that it [`holds`](Self::holds).
    #[inline(always)]
    pub(super) fn bin(&self) -> &'static [Word; 2] {
        self.bin.get()
    }
}

impl Heat {
    /// Spreads `bytes` over the span, and moves `cursor` to its end. The first bin starts at tick `origin`, and was
    /// `finest` ticks wide at first.
    pub(super) fn add(
        &'static self,
        direction: Direction,
        bytes: i64,
        span: Span,
        (origin, finest): (i64, i64),
        cursor: &Cursor,
    ) {
        let (from, to) = (span.start.saturating_sub(origin), span.end.saturating_sub(origin).max(0));
        while_unset(&cursor.to, || {
            while (to / finest) >> self.doublings.get() >= BINS as i64 {
                self.double();
            }
            let width = finest << self.doublings.get();
            let add_share = |bin: usize, share| self.bins[bin][direction as usize].add(share);
            spread(bytes, (from, to), width, BINS, add_share);
            cursor.bin.set(&self.bins[(to / width) as usize]);
            cursor.from.set(origin + to / width * width);
            cursor.from.get().saturating_add(width)
        });
    }

    fn double(&self) {
        for (old, bin) in self.bins.iter().enumerate().skip(1) {
            for (source, target) in bin.iter().zip(&self.bins[old / 2]) {
                let bytes = source.get();
                source.set(0);
                target.add(bytes);
            }
        }
        self.doublings.add(1);
    }
}
