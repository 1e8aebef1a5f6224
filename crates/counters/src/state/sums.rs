//! A cell for every counter that adds up. A call through HDF5 and MPI-IO adds to a dozen, and in a busy file it
//! should not search a list for each.

use super::plain::{Word, plain};
use crate::Counter;

plain! {
    17 => pub(super) struct Sums {
        /// By the counter's number.
        cells: [Word; 352],
    }
}

impl Sums {
    /// False if the counter has no cell here.
    #[inline(always)]
    pub(super) fn add(&self, counter: Counter, amount: i64) -> bool {
        self.cells.get(usize::from(counter.0)).map(|cell| cell.add(amount)).is_some()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Counter, i64)> {
        (0..).map(Counter).zip(self.cells.iter().map(Word::get)).filter(|&(_, sum)| sum != 0)
    }
}
