//! Where a writer last found the cells that it adds to. A call through HDF5 and MPI-IO adds to a dozen, and would
//! otherwise search a list for each.

use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use super::arena::Word;
use super::layout::Sheet;
use crate::Counter;

const PLACES: usize = 128;

/// Each place holds a sheet's address with a counter's number, or 0, and that counter's cell. Cells never move.
pub(super) struct Sums([(Cell<usize>, Cell<Option<&'static Word>>); PLACES]);

impl Default for Sums {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Default::default()))
    }
}

impl Sums {
    /// False if the cell is not known.
    #[inline(always)]
    pub(super) fn add(&self, sheet: &Sheet, counter: Counter, amount: i64) -> bool {
        let (key, place) = Self::locate(sheet, counter);
        let (held, cell) = &self.0[place];
        cell.get()
            .filter(|_| held.get() == key)
            .inspect(|cell| cell.set(cell.get().saturating_add(amount)))
            .is_some()
    }

    pub(super) fn remember(&self, sheet: &Sheet, counter: Counter, found: &'static Word) {
        let (key, place) = Self::locate(sheet, counter);
        let (held, cell) = &self.0[place];
        // A jump out of a signal handler may end this anywhere, so the key is set last.
        held.set(0);
        compiler_fence(SeqCst);
        cell.set(Some(found));
        compiler_fence(SeqCst);
        held.set(key);
    }

    /// Addresses of user memory leave the top 16 bits free.
    #[inline(always)]
    fn locate(sheet: &Sheet, counter: Counter) -> (usize, usize) {
        let (address, number) = (std::ptr::from_ref(sheet).addr(), usize::from(counter.0));
        (
            address | number << 48,
            (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57).wrapping_add(number) % PLACES,
        )
    }
}
