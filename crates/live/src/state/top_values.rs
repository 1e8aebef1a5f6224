//! The most frequent sizes and strides, in bounded memory.
//!
//! Counts are exact for up to 32 distinct values. Past that a rare value makes way for a new one, so a count may be
//! too low but is never too high.

use iotrace_counters::{SIZE_EDGES, size_bin};

use std::hint::select_unpredictable;

use super::plain::{Word, plain};

pub(super) const DISTINCT: usize = 32;
const SLOTS: usize = 2 * DISTINCT;

plain! {
    9 => pub(super) struct ValueCount {
        pub(super) value: Word,
        pub(super) count: Word,
    }
}

impl ValueCount {
    #[inline]
    pub(super) fn get(&self) -> (i64, i64) {
        (self.value.get(), self.count.get())
    }

    #[inline]
    pub(super) fn set(&self, (value, count): (i64, i64)) {
        self.count.set(count);
        self.value.set(value);
    }
}

plain! {
    /// The last two values. Most files never see a third, and so never need [`TopValues`].
    10 => pub(super) struct RecentValues {
        pairs: [ValueCount; 2],
    }
}

impl RecentValues {
    /// Returns the value and count that had to make way, if any.
    #[inline(always)]
    pub(super) fn add(&self, value: i64, count: i64) -> Option<(i64, i64)> {
        let [newer, older] = &self.pairs;
        if newer.value.get() == value {
            newer.count.add(count);
            return None;
        }
        let oldest = older.get();
        older.set(newer.get());
        newer.set((value, if oldest.0 == value { oldest.1 + count } else { count }));
        Some(oldest).filter(|&(other, count)| other != value && count != 0)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (i64, i64)> {
        counted(self.pairs.iter())
    }
}

plain! {
    15 => struct Candidate {
        pair: ValueCount,
        /// By how much the value has outnumbered those that wanted its slot; 0 in a free one.
        lead: Word,
    }
}

plain! {
    /// A hash table. Once it is past [`DISTINCT`] values, only two slots are searched, so that a miss costs little.
    /// A value that lies further on may then get a second slot, and readers add the two up.
    11 => pub(super) struct TopValues {
        /// How many slots were taken while they were free.
        taken: Word,
        /// In a table of sizes: everything that was added, also what has made way since.
        pub(super) size_bins: [Word; SIZE_EDGES.len() + 1],
        slots: [Candidate; SLOTS],
    }
}

impl TopValues {
    #[inline]
    pub(super) fn add(&self, value: i64, count: i64) {
        let home =
            ((value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize;
        let slot = |step: usize| &self.slots[(home + step) % SLOTS];
        let holds_value = |slot: &Candidate| slot.pair.value.get() == value;
        // With random values each choice is a toss-up, on which a branch would often miss.
        let second_is_rarer = slot(1).lead.get() < slot(0).lead.get();
        let mut chosen = slot(usize::from(!holds_value(slot(0)) & (holds_value(slot(1)) | second_is_rarer)));
        if self.taken.get() <= DISTINCT as i64 {
            chosen =
                (0..SLOTS).map(slot).find(|slot| slot.lead.get() == 0 || holds_value(slot)).unwrap_or(chosen);
            self.taken.add((chosen.lead.get() == 0).into());
        }
        let (held, held_count) = chosen.pair.get();
        let lead = chosen.lead.get() + select_unpredictable(held == value, count, -count);
        let kept = (held, held_count + select_unpredictable(held == value, count, 0));
        chosen.pair.set(select_unpredictable(lead > 0, kept, (value, count)));
        chosen.lead.set(select_unpredictable(lead > 0, lead, count));
    }

    #[inline]
    pub(super) fn add_size(&self, bytes: i64, count: i64) {
        self.size_bins[size_bin(bytes)].add(count);
        self.add(bytes, count);
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (i64, i64)> {
        counted(self.slots.iter().map(|slot| &slot.pair))
    }
}

/// Each value with its count.
fn counted<'a>(pairs: impl Iterator<Item = &'a ValueCount>) -> impl Iterator<Item = (i64, i64)> {
    pairs.map(ValueCount::get).filter(|&(_, count)| count > 0)
}
