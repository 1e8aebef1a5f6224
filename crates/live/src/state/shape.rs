//! The most frequent shapes of access to an array.

use iotrace_counters::Tallied;

use super::arena::Arena;
use super::plain::{LinkCell, Word, plain};
use super::top_values::{DISTINCT, ValueCount};

plain! {
    /// One of a list of at most [`DISTINCT`] shapes of access to an array.
    12 => pub(super) struct Shape {
        pub(super) next: LinkCell<Shape>,
        pair: ValueCount,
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
        let same = self.pair.value.get() == bytes && self.extents.each_ref().map(Word::get) == *extents;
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
