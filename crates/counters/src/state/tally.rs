//! The most frequent sizes, strides and shapes, in bounded memory.
//!
//! Counts are exact for up to 32 distinct values. Past that a new value always gets in, and a rare one makes
//! way for it, so a count may be too low but is never too high.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::arena::{Arena, LinkCell, Word, plain};
use crate::{SIZE_EDGES, Tallied, size_bin};

pub(super) const DISTINCT: usize = 32;

plain! {
    9 => pub(super) struct Pair {
        value: Word,
        count: Word,
    }
}

impl Pair {
    #[inline]
    fn get(&self) -> (i64, i64) {
        (self.value.get(), self.count.get())
    }

    #[inline]
    fn set(&self, (value, count): (i64, i64)) {
        self.count.set(count);
        self.value.set(value);
    }
}

plain! {
    /// The last two values. Most files never see a third, and so never need a [`Tally`].
    10 => pub(super) struct Recent {
        pairs: [Pair; 2],
    }
}

impl Recent {
    /// Counts `value`; false unless it is the one that came last.
    #[inline(always)]
    pub(super) fn count_latest(&self, value: i64) -> bool {
        (self.pairs[0].value.get() == value).then(|| self.pairs[0].count.add(1)).is_some()
    }

    /// False if `value` is neither of the two.
    #[inline]
    pub(super) fn count_again(&self, value: i64, count: i64) -> bool {
        self.pairs.iter().find(|pair| pair.value.get() == value).map(|pair| pair.count.add(count)).is_some()
    }

    /// Returns the value and count that had to make way, if any.
    #[inline]
    pub(super) fn count(&self, value: i64) -> Option<(i64, i64)> {
        let [newer, older] = &self.pairs;
        let (first, second) = (newer.get(), older.get());
        if first.0 == value {
            newer.count.add(1);
            return None;
        }
        older.set(first);
        newer.set((value, if second.0 == value { second.1 + 1 } else { 1 }));
        Some(second).filter(|&(other, count)| other != value && count != 0)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Tallied> {
        tallied(&self.pairs)
    }
}

plain! {
    11 => pub(super) struct Tally {
        /// A byte of each value's hash, so that a search looks at eight at once.
        hints: [AtomicU64; DISTINCT / 8],
        admitted: Word,
        /// Everything that was added, by size.
        pub(super) bins: [Word; SIZE_EDGES.len() + 1],
        pairs: [Pair; DISTINCT],
    }
}

impl Tally {
    #[inline(always)]
    pub(super) fn add_size(&self, value: i64, count: i64) {
        self.bins[size_bin(value)].add(count);
        self.add(value, count);
    }

    #[inline(always)]
    pub(super) fn add(&self, value: i64, count: i64) {
        const ONES: u64 = u64::MAX / 0xff;
        let hint = (value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
        // Bit 8 × byte + word is set wherever a hint may be equal.
        let mut candidates = self.hints.iter().zip(0..).fold(0, |all, (hints, word)| {
            let difference = hints.load(Relaxed) ^ (hint * ONES);
            all | (difference.wrapping_sub(ONES) & !difference & ONES << 7) >> (7 - word)
        });
        while candidates != 0 {
            let bit = candidates.trailing_zeros() as usize;
            let pair = &self.pairs[(bit % 8 * 8 + bit / 8) % DISTINCT];
            if pair.value.get() == value && pair.count.get() != 0 {
                return pair.count.add(count);
            }
            candidates &= candidates - 1;
        }
        // Groups of four take turns to give up their rarest. Empty places are the rarest of all.
        let group = self.admitted.get() as usize % (DISTINCT / 4) * 4;
        self.admitted.add(1);
        let rarity = |at: usize| (self.pairs[group + at].count.get() as u64) << 2 | at as u64;
        let at = group + (rarity(0).min(rarity(1)).min(rarity(2).min(rarity(3))) % 4) as usize;
        self.pairs[at].set((value, count));
        let (hints, shift) = (&self.hints[at / 8], at % 8 * 8);
        hints.store(hints.load(Relaxed) & !(0xff << shift) | hint << shift, Relaxed);
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Tallied> {
        tallied(&self.pairs)
    }
}

plain! {
    /// The sizes and gaps of a busy file's irregular accesses, not yet tallied. Tallying many at once, with no
    /// system call between them to cool the processor's caches and predictions, costs half as much.
    16 => pub(super) struct Backlog {
        len: Word,
        accesses: [[Word; 2]; 64],
    }
}

impl Backlog {
    /// False if it is full.
    #[inline(always)]
    pub(super) fn push(&self, bytes: i64, gap: i64) -> bool {
        let Some([size, stride]) = self.accesses.get(self.len.get() as usize) else { return false };
        size.set(bytes);
        stride.set(gap);
        self.len.add(1);
        true
    }

    pub(super) fn empty_into(&self, sizes: &Tally, strides: &Tally) {
        let waiting = self.waiting();
        self.len.set(0);
        // Gathered first, since a branch on each gap would miss half the time.
        let (mut gaps, mut count) = ([0; 64], 0);
        for (bytes, gap) in waiting {
            sizes.add_size(bytes, 1);
            gaps[count % gaps.len()] = gap;
            count += usize::from(gap > 0);
        }
        gaps.iter().take(count).for_each(|&gap| strides.add(gap, 1));
    }

    /// Each size and gap.
    pub(super) fn waiting(&self) -> impl Iterator<Item = (i64, i64)> {
        self.accesses.iter().take(self.len.get() as usize).map(|[size, gap]| (size.get(), gap.get()))
    }
}

fn tallied(pairs: &[Pair]) -> impl Iterator<Item = Tallied> {
    let entries = pairs.iter().map(Pair::get).filter(|&(_, count)| count > 0);
    entries.map(|(value, count)| Tallied { value, count, ..Tallied::default() })
}

plain! {
    /// One of a list of at most [`DISTINCT`] shapes of access to an array.
    12 => pub(super) struct Shape {
        pub(super) next: LinkCell<Shape>,
        pair: Pair,
        extents: [Word; Tallied::SHAPE_LEN],
    }
}

impl Shape {
    pub(super) fn list<'a>(arena: &Arena<'a>, head: &LinkCell<Shape>) -> impl Iterator<Item = &'a Shape> {
        std::iter::successors(arena.follow(head), |shape| arena.follow(&shape.next)).take(DISTINCT)
    }

    /// Counts an access; false if it has another shape.
    #[inline]
    pub(super) fn count(&self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) -> bool {
        let same =
            self.pair.value.get() == bytes && self.extents.iter().map(Word::get).eq(extents.iter().copied());
        same.then(|| self.pair.count.add(1)).is_some()
    }

    pub(super) fn restart(&self, bytes: i64, extents: &[i64; Tallied::SHAPE_LEN]) {
        self.pair.set((bytes, 1));
        self.extents.iter().zip(extents).for_each(|(word, &extent)| word.set(extent));
    }

    pub(super) fn entry(&self) -> Tallied {
        let (value, count) = self.pair.get();
        Tallied { value, count, shape: self.extents.each_ref().map(Word::get) }
    }
}
