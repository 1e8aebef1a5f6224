//! One writer's heatmap of one layer. When time outgrows it, neighbouring bins are added in pairs.

use super::Span;
use super::arena::{Word, plain};
use crate::Direction;
use crate::heatmap::spread;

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
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    from: i64,
    to: i64,
    bin: Option<&'static [Word; 2]>,
}

impl Cursor {
    /// False if the span reaches outside the bin.
    #[inline]
    pub(super) fn add(&self, direction: Direction, bytes: i64, span: Span) -> bool {
        let bin = self.bin.filter(|_| span.start >= self.from && span.end < self.to);
        bin.map(|bin| bin[direction as usize].add(bytes)).is_some()
    }
}

impl Heat {
    /// Spreads `bytes` over the span. The first bin starts at tick `origin` and was `finest` ticks wide at first.
    pub(super) fn add(
        &'static self,
        direction: Direction,
        bytes: i64,
        span: Span,
        origin: i64,
        finest: i64,
    ) -> Cursor {
        let (from, to) = (span.start.saturating_sub(origin), span.end.saturating_sub(origin).max(0));
        while (to / finest) >> self.doublings.get() >= BINS as i64 {
            self.double();
        }
        let width = finest << self.doublings.get();
        spread(bytes, (from, to), width, BINS, |bin, share| self.bins[bin][direction as usize].add(share));
        let from = origin + to / width * width;
        Cursor { from, to: from.saturating_add(width), bin: self.bins.get((to / width) as usize) }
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
