//! The most frequent sizes, strides and shapes, in bounded memory.
//!
//! Counts are exact for up to 32 distinct values. Past that a new value always gets in, and a rare one makes
//! way for it, so a count may be too low but is never too high.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::arena::{Arena, LinkCell, Word, plain};
use super::rarely;
use crate::{SIZE_EDGES, Tallied, size_bin};

pub(super) const DISTINCT: usize = 32;
const GROUP: usize = 4;
const ONE_MORE: u8 = DISTINCT as u8;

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
        /// By a hash of the value: in steps of [`ONE_MORE`], how many of the pairs have that hash, and below that
        /// the place of the latest. Most searches end here, with no such pair or with the right one.
        hints: [AtomicU8; 512],
        /// By group: the place that was filled last.
        latest: [AtomicU8; DISTINCT / GROUP],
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
        let hint = self.hint(value).load(Relaxed);
        if hint >= ONE_MORE {
            let holds_it = |pair: &&Pair| pair.value.get() == value && pair.count.get() != 0;
            let latest = Some(&self.pairs[usize::from(hint % ONE_MORE)]).filter(holds_it);
            if let Some(pair) = latest.or_else(|| {
                (hint >= 2 * ONE_MORE || self.is_stale(hint, value))
                    .then(|| self.pairs.iter().find(holds_it))?
            }) {
                return pair.count.add(count);
            }
        }
        let at = self.vacate();
        self.pairs[at].set((value, count));
        let hint = self.hint(value);
        hint.store(hint.load(Relaxed).saturating_add(ONE_MORE) / ONE_MORE * ONE_MORE + at as u8, Relaxed);
    }

    #[inline(always)]
    fn hint(&self, value: i64) -> &AtomicU8 {
        &self.hints[((value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize]
    }

    /// Whether the place in a hint has gone to a value with another hash, so that the one pair is elsewhere.
    #[inline(always)]
    fn is_stale(&self, hint: u8, value: i64) -> bool {
        !std::ptr::eq(self.hint(self.pairs[usize::from(hint % ONE_MORE)].value.get()), self.hint(value))
    }

    /// A place for a new value. Once all are taken, groups take turns to give up their rarest.
    #[inline(always)]
    fn vacate(&self) -> usize {
        let admitted = self.admitted.get() as usize;
        self.admitted.add(1);
        if admitted < DISTINCT {
            return admitted;
        }
        let group = admitted % self.latest.len();
        let mut at = group * GROUP + usize::from(self.latest[group].load(Relaxed)) % GROUP;
        if self.pairs[at].count.get() > 1 {
            rarely();
            at = (group * GROUP..).take(GROUP).min_by_key(|&at| self.pairs[at].count.get()).unwrap_or(at)
                % DISTINCT;
            self.latest[group].store(at as u8, Relaxed);
        }
        // A count that has reached its limit no longer tells how many there are, and so stays.
        let hint = self.hint(self.pairs[at].value.get());
        let held = hint.load(Relaxed);
        hint.store(if held >= 7 * ONE_MORE { held } else { held.wrapping_sub(ONE_MORE) }, Relaxed);
        at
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
