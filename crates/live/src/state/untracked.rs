//! Totals of the I/O that has no record.

use iotrace_counters::Direction;

use super::layout::VITAL;
use super::plain::{Word, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untracked {
    Excluded = 0,
    /// Anonymous pipes, sockets and the like.
    Unnamed = 1,
}

plain! {
    /// One writer's. Like that, it serves one call at a time.
    22 => pub struct UntrackedCounts {
        /// The [`VITAL`] counts of each kind.
        by_kind: [[Word; VITAL.len()]; 2],
    }
}

impl UntrackedCounts {
    #[inline(always)]
    pub fn add_data(&self, kind: Untracked, direction: Direction, bytes: i64) {
        let [_, reads, writes, read, written] = &self.by_kind[kind as usize];
        direction.pick(reads, writes).add(1);
        direction.pick(read, written).add(bytes);
    }

    pub fn add_open(&self, kind: Untracked) {
        self.by_kind[kind as usize][0].add(1);
    }

    pub(super) fn get(&self) -> [[i64; VITAL.len()]; 2] {
        self.by_kind.each_ref().map(|counts| counts.each_ref().map(Word::get))
    }
}
