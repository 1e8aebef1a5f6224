//! Counts into the counters that few files have, which are kept in a list for each file.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Counter, Layer, Merge};

use super::layout::{FileCounters, SparseCounters};
use super::lookup_cache::CachedLookup;
use super::mark::while_unset;
use super::plain::Word;
use super::{Entry, Writer};

/// Where a writer last found each sum. One MPI-IO or HDF5 call adds to ten, and would search a list for each.
pub(super) struct SumCache([CachedSum; 64]);

struct CachedSum {
    /// 0 unless `sum` is that of this key.
    key: Cell<u64>,
    sum: Cell<&'static Word>,
}

impl SumCache {
    pub(super) fn new() -> Self {
        static NO_SUM: Word = Word::zero();
        Self(std::array::from_fn(|_| CachedSum { key: Cell::new(0), sum: Cell::new(&NO_SUM) }))
    }

    /// The row for a counter of `counters`, and the key that it then holds.
    #[inline(always)]
    fn row(&self, counters: &FileCounters, counter: Counter) -> (&CachedSum, u64) {
        let address = ptr::from_ref(counters).addr();
        let row = &self.0[(address / size_of::<Word>() + usize::from(counter.0)) % self.0.len()];
        (row, (address as u64) << u16::BITS | u64::from(counter.0))
    }
}

impl Writer {
    /// Takes the parts of an [`Entry`], since a whole one would be passed through memory.
    #[inline(never)]
    pub(super) fn count_sparse(&self, cached: &CachedLookup, layer: Layer, counter: Counter, value: i64) {
        match cached.counters.get().map(|counters| self.sums.row(counters, counter)) {
            Some((row, key)) if row.key.get() == key => {
                let sum = row.sum.get();
                sum.set(Merge::Sum.apply(sum.get(), value));
            }
            _ => self.count_in_list(cached, layer, counter, value),
        }
    }

    #[inline(never)]
    fn count_in_list(&self, cached: &CachedLookup, layer: Layer, counter: Counter, value: i64) {
        let entry = Entry { writer: self, cached, layer, is_nested: false };
        if entry.try_count_in_list(counter, value).is_none() {
            self.condense(cached, layer);
            entry.try_count_in_list(counter, value).unwrap_or_else(|| entry.overflow(counter, value));
        }
    }
}

impl Entry<'_> {
    /// `None` if there is no memory for it.
    fn try_count_in_list(self, counter: Counter, value: i64) -> Option<()> {
        let (counters, merge) = (self.cached.counters.get()?, counter.definition()?.merge);
        let mut link = &counters.sparse;
        loop {
            let sparse: &SparseCounters = self.writer.part_for(link, self.priority())?;
            for (number, cell) in sparse.counters.iter().zip(&sparse.values) {
                let held = number.load(Relaxed);
                if held == 0 || held == u32::from(counter.0) {
                    number.store(counter.0.into(), Relaxed);
                    cell.set(merge.apply(cell.get(), value));
                    if merge == Merge::Sum {
                        let (row, key) = self.writer.sums.row(counters, counter);
                        while_unset(&row.key, || {
                            row.sum.set(cell);
                            key
                        });
                    }
                    return Some(());
                }
            }
            link = &sparse.next;
        }
    }
}
