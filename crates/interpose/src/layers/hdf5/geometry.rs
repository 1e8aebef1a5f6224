//! How many elements and chunks a regular selection covers.

/// One dimension of a regular hyperslab: `count` blocks, each `stride` after the one before.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlabDimension {
    pub(super) start: u64,
    pub(super) stride: u64,
    pub(super) count: u64,
    pub(super) block: u64,
}

impl SlabDimension {
    #[inline]
    pub(super) fn length(self) -> u64 {
        self.count.saturating_mul(self.block)
    }

    /// How many chunks of that size hold any of its elements.
    #[inline]
    pub(super) fn chunks(self, chunk: u64) -> u64 {
        if self.length() == 0 || chunk == 0 {
            return 0;
        }
        let start_of = |index: u64| self.start.saturating_add(index.saturating_mul(self.stride));
        let across =
            |first, last| start_of(last).saturating_add(self.block - 1) / chunk - start_of(first) / chunk + 1;
        if self.count == 1 || self.stride.saturating_sub(self.block) < chunk {
            // No gap is wide enough to skip a chunk.
            across(0, self.count - 1)
        } else {
            // No two blocks share a chunk, so HDF5 itself has just taken a step for each.
            (0..self.count).map(|index| across(index, index)).sum()
        }
    }
}

/// How many chunks a whole dataset has; 0 if `chunk` is empty.
pub(super) fn chunks_in(sizes: &[u64], chunk: &[u64]) -> u64 {
    let counts = sizes.iter().zip(chunk).map(|(&size, &chunk)| size.div_ceil(chunk.max(1)));
    counts.reduce(u64::saturating_mul).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::SlabDimension;

    #[test]
    fn chunks_are_those_that_hold_an_element() {
        for number in 0..7 * 9 * 5 * 6 * 6 {
            let mut rest = number;
            let [start, gap, count, block, chunk] = [7, 9, 5, 6, 6].map(|choices| {
                let choice = rest % choices;
                rest /= choices;
                choice
            });
            let (span, chunk) = (SlabDimension { start, stride: block + gap, count, block }, chunk + 1);
            let elements =
                (0..count).flat_map(|index| (0..block).map(move |at| start + index * span.stride + at));
            let touched: BTreeSet<_> = elements.map(|element| element / chunk).collect();
            assert_eq!(span.chunks(chunk), touched.len() as u64, "{span:?} in chunks of {chunk}");
        }
    }
}
