//! The most frequent sizes and strides, in bounded memory.
//!
//! Counts are exact for up to 32 distinct values. Past that a rare value makes way for a new one, so a count may be
//! too low but is never too high.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::plain::{LinkCell, Word, plain};
use super::rarely;
use crate::{SIZE_EDGES, size_bin};

pub(super) const DISTINCT: usize = 32;

plain! {
    9 => pub(super) struct Pair {
        pub(super) value: Word,
        pub(super) count: Word,
    }
}

impl Pair {
    #[inline]
    pub(super) fn get(&self) -> (i64, i64) {
        (self.value.get(), self.count.get())
    }

    #[inline]
    fn holds(&self, value: i64) -> bool {
        self.value.get() == value && self.count.get() != 0
    }

    #[inline]
    pub(super) fn set(&self, (value, count): (i64, i64)) {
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
        if self.pairs[0].value.get() != value {
            rarely();
            return false;
        }
        self.pairs[0].count.add(1);
        true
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

    pub(super) fn entries(&self) -> impl Iterator<Item = (i64, i64)> {
        counted(&self.pairs)
    }
}

plain! {
    11 => pub(super) struct Tally {
        /// By a hash of the value: the place of the last one that had this hash. Most searches end there.
        hints: [AtomicU8; 512],
        pub(super) crowd: LinkCell<Crowd>,
        /// How many values have been given a place.
        admitted: Word,
        /// In a tally of sizes: everything that was added, here or to a crowd.
        pub(super) bins: [Word; SIZE_EDGES.len() + 1],
        pairs: [Pair; DISTINCT],
    }
}

impl Tally {
    #[inline(always)]
    pub(super) fn add(&self, value: i64, count: i64) {
        let hint = &self.hints[hash(value, self.hints.len())];
        let pair = &self.pairs[usize::from(hint.load(Relaxed)) % DISTINCT];
        if pair.holds(value) { pair.count.add(count) } else { hint.store(self.place(value, count), Relaxed) }
    }

    pub(super) fn add_size(&self, bytes: i64, count: i64) {
        self.bins[size_bin(bytes)].add(count);
        self.add(bytes, count);
    }

    #[inline(never)]
    fn place(&self, value: i64, count: i64) -> u8 {
        let places = || (0..).zip(&self.pairs);
        if let Some((at, pair)) = places().find(|(_, pair)| pair.holds(value)) {
            pair.count.add(count);
            return at;
        }
        self.admitted.add(1);
        let rarest = places().min_by_key(|(_, pair)| pair.count.get());
        rarest.inspect(|(_, pair)| pair.set((value, count))).map_or(0, |(at, _)| at)
    }

    /// Whether it has seen more values than it can count exactly.
    pub(super) fn has_overflowed(&self) -> bool {
        self.admitted.get() > DISTINCT as i64
    }

    /// With those of its `crowd`, so a value may come twice.
    pub(super) fn entries<'a>(&'a self, crowd: Option<&'a Crowd>) -> impl Iterator<Item = (i64, i64)> {
        let seats = crowd.into_iter().flat_map(|crowd| &crowd.seats);
        counted(self.pairs.iter().chain(seats.map(|seat| &seat.pair)))
    }
}

plain! {
    18 => struct Seat {
        pair: Pair,
        /// By how much the value has outnumbered the others that want this seat.
        lead: Word,
    }
}

plain! {
    /// Takes over from a busy file's [`Tally`] once that has overflowed. Each value has one seat, which it gets and
    /// keeps if it is more frequent than its rivals for that seat together. No step depends on a guess of the processor.
    19 => pub(super) struct Crowd {
        seats: [Seat; 128],
    }
}

impl Crowd {
    #[inline(always)]
    pub(super) fn add(&self, value: i64) {
        let Seat { pair, lead } = &self.seats[hash(value, self.seats.len())];
        let (seated, count) = pair.get();
        let vote = select_unpredictable(seated == value, 1, -1);
        let new_lead = lead.get() + vote;
        pair.set((
            select_unpredictable(new_lead > 0, seated, value),
            select_unpredictable(new_lead > 0, count + i64::from(seated == value), 1),
        ));
        lead.set(new_lead.max(1));
    }
}

/// `places` is a power of two.
#[inline(always)]
fn hash(value: i64, places: usize) -> usize {
    ((value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - places.ilog2())) as usize
}

/// Each value with its count.
fn counted<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> impl Iterator<Item = (i64, i64)> {
    pairs.into_iter().map(Pair::get).filter(|&(_, count)| count > 0)
}
