//! Bytes read and written over time.

use serde::{Deserialize, Serialize};

use crate::Layer;

/// One process's bytes per time bin, in one layer. A list ends where only empty bins would follow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heatmap {
    pub layer: Layer,
    /// Unix time in nanoseconds at which the first bin starts.
    pub start: i64,
    pub bin_nanos: i64,
    pub read: Vec<i64>,
    pub written: Vec<i64>,
}

impl Heatmap {
    /// The most bins that Darshan has.
    pub const DARSHAN_BINS: usize = 200;

    /// An empty grid, to [`add`](Self::add) other heatmaps to.
    pub fn grid(layer: Layer, start: i64, bin_nanos: i64, bins: usize) -> Self {
        Self { layer, start, bin_nanos: bin_nanos.max(1), read: vec![0; bins], written: vec![0; bins] }
    }

    /// The grid that Darshan gives a run: bins of 0.1 s times a power of two.
    pub fn darshan_grid(layer: Layer, start: i64, end: i64) -> Self {
        const NARROWEST_BIN: u64 = 100_000_000;
        let nanos = end.saturating_sub(start).max(1) as u64;
        let width =
            nanos.div_ceil(Self::DARSHAN_BINS as u64 * NARROWEST_BIN).next_power_of_two() * NARROWEST_BIN;
        Self::grid(layer, start, width as i64, nanos.div_ceil(width) as usize)
    }

    /// Whether it holds no bytes.
    pub fn is_idle(&self) -> bool {
        self.read.iter().chain(&self.written).all(|&bytes| bytes == 0)
    }

    /// Spreads the bytes of `other` over this grid in proportion to time.
    /// Totals are kept exactly: what lies outside the grid goes to its first or last bin.
    pub fn add(&mut self, other: &Heatmap) {
        for (bins, source) in [(&mut self.read, &other.read), (&mut self.written, &other.written)] {
            let count = bins.len();
            for (index, &bytes) in (0..).zip(source).filter(|&(_, &bytes)| bytes != 0) {
                let from = other.bin_nanos.saturating_mul(index).saturating_add(other.start);
                let from = from.saturating_sub(self.start);
                let span = (from, from.saturating_add(other.bin_nanos));
                spread(bytes, span, self.bin_nanos, count, |bin, share| {
                    bins[bin] = bins[bin].saturating_add(share);
                });
            }
        }
    }
}

/// Hands out all of `bytes` to those of `bins` bins of `width` that the span overlaps.
pub fn spread(bytes: i64, (from, to): (i64, i64), width: i64, bins: usize, mut give: impl FnMut(usize, i64)) {
    let Some(final_bin) = bins.checked_sub(1) else { return };
    let width = width.max(1);
    let bin_of = |time: i64| ((time.max(0) / width) as usize).min(final_bin);
    let last = bin_of(to.saturating_sub(1).max(from));
    let mut given = 0;
    for bin in bin_of(from)..last {
        let elapsed = (bin as i128 + 1) * i128::from(width) - i128::from(from);
        let due = (i128::from(bytes) * elapsed / (i128::from(to) - i128::from(from))) as i64;
        give(bin, due - given);
        given = due;
    }
    give(last, bytes - given);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NANOS_PER_SECOND;

    #[test]
    fn darshans_bins_double_in_width_when_200_are_too_few() {
        let grid = |nanos| {
            let grid = Heatmap::darshan_grid(Layer::POSIX, 0, nanos);
            (grid.bin_nanos / (NANOS_PER_SECOND / 10), grid.read.len())
        };
        assert_eq!(grid(0), (1, 1));
        assert_eq!(grid(20 * NANOS_PER_SECOND), (1, 200));
        assert_eq!(grid(20 * NANOS_PER_SECOND + 1), (2, 101));
        assert_eq!(grid(3600 * NANOS_PER_SECOND), (256, 141));
        assert!(grid(i64::MAX).1 <= 200);
    }

    #[test]
    fn regridding_follows_time_and_keeps_totals() {
        let fine = Heatmap {
            layer: Layer::POSIX,
            start: 105,
            bin_nanos: 10,
            read: vec![],
            written: vec![7, 0, 100, 1],
        };
        let mut grid = Heatmap::grid(Layer::POSIX, 110, 10, 2);
        grid.add(&fine);
        assert_eq!(grid.written, [7, 101]);
        let mut grid = Heatmap::grid(Layer::POSIX, 100, 10, 5);
        grid.add(&fine);
        assert_eq!(grid.written, [3, 4, 50, 50, 1]);
    }
}
