//! The sizes and gaps of a busy file's irregular accesses, not yet tallied. Tallying many at once, with no system
//! call between them to cool the processor's caches, costs half as much.

use super::Writer;
use super::plain::{Word, plain};
use super::tally::{Crowd, Tally};
use crate::size_bin;

const LEN: usize = 64;

plain! {
    16 => pub(super) struct Backlog {
        len: Word,
        accesses: [[Word; 2]; LEN],
    }
}

impl Backlog {
    /// False if it is full.
    #[inline(always)]
    pub(super) fn push(&self, bytes: i64, gap: i64) -> bool {
        let len = self.len.get();
        let Some([size, stride]) = self.accesses.get(len as usize) else { return false };
        size.set(bytes);
        stride.set(gap);
        self.len.set(len + 1);
        true
    }

    /// Only while it is full.
    pub(super) fn latest_size(&self) -> i64 {
        self.accesses[LEN - 1][0].get()
    }

    pub(super) fn empty_into(&self, sizes: &Tally, strides: &Tally, writer: &Writer) {
        let waiting = self.waiting();
        self.len.set(0);
        // Gathered first, since a branch on each gap would miss half the time.
        let (mut lengths, mut gaps, mut forward) = ([0; LEN], [0; LEN], 0);
        let mut all = 0;
        for (bytes, gap) in waiting {
            sizes.bins[size_bin(bytes)].add(1);
            (lengths[all % LEN], gaps[forward % LEN]) = (bytes, gap);
            all += 1;
            forward += usize::from(gap > 0);
        }
        add_all(&lengths[..all], sizes, writer);
        add_all(&gaps[..forward], strides, writer);
    }

    /// Each size and gap.
    pub(super) fn waiting(&self) -> impl Iterator<Item = (i64, i64)> {
        self.accesses.iter().take(self.len.get() as usize).map(|[size, gap]| (size.get(), gap.get()))
    }
}

fn add_all(values: &[i64], tally: &Tally, writer: &Writer) {
    match tally.has_overflowed().then(|| writer.luxury::<Crowd>(&tally.crowd)).flatten() {
        Some(crowd) => values.iter().for_each(|&value| crowd.add(value)),
        None => values.iter().for_each(|&value| tally.add(value, 1)),
    }
}
