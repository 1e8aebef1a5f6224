//! Finds a file by its id, without a lock and at a cost that does not grow with the number of files.
//!
//! There are tables of growing size. An id has a window of slots in each, and lives in the first of those slots that
//! was empty when it came. Slots never change once filled, so all threads agree on where to look.
//!
//! When a table is half full, one thread seals its empty slots and copies the others to the next table. Searches skip
//! it only after that, so nobody waits, and a thread that never finishes only makes them longer.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use once_cell::race::OnceRef;

use super::arena::prefetch;

const TABLES: usize = 10;
const WINDOW: usize = 64;
/// No entry has offset 0.
const SEALED: u64 = 1 << 32;

/// How many places a window can start at.
fn places(table: usize) -> usize {
    256 << (2 * table)
}

/// Holds the upper half of an id and the offset of its entry, or 0, or [`SEALED`]. A trait so that loom can stand in
/// for the atomic.
trait Slot {
    fn get(&self) -> u64;
    /// On failure, what the slot holds.
    fn fill(&self, value: u64) -> Result<u64, u64>;
}

macro_rules! slot {
    ($atomic:ty) => {
        // Release and acquire make an entry's name visible to whoever finds it.
        impl Slot for $atomic {
            #[inline]
            fn get(&self) -> u64 {
                self.load(Acquire)
            }

            #[inline]
            fn fill(&self, value: u64) -> Result<u64, u64> {
                self.compare_exchange(0, value, AcqRel, Acquire)
            }
        }
    };
}
slot!(AtomicU64);

/// Puts the first of so many zeroed words into the cell, unless another thread has filled it or there are none.
type Allocate<'a> = &'a dyn Fn(usize, &OnceRef<'static, AtomicU64>);

#[derive(Default)]
pub(super) struct Index {
    /// The first slot of each table.
    tables: [OnceRef<'static, AtomicU64>; TABLES],
    /// The tables before this one have been copied. Release and acquire make the copies visible.
    first: AtomicUsize,
    /// One more than `first` while that table is being copied, and else the same. Relaxed, as is the count.
    claimed: AtomicUsize,
    entries: AtomicUsize,
}

impl Index {
    /// The offset of the entry for `id`. `None` if there is none and `create` or `allocate` fails.
    #[inline]
    pub(super) fn find_or_add(
        &self,
        id: u64,
        is_it: impl Fn(u32) -> bool,
        create: impl FnOnce() -> Option<u32>,
        allocate: Allocate,
    ) -> Option<u32> {
        let (first, mut is_new) = (self.first.load(Acquire), false);
        let create = || create().inspect(|_| is_new = true);
        let found = probe(self.windows(first, id, allocate), id, is_it, create);
        if is_new && self.entries.fetch_add(1, Relaxed) >= places(first) / 2 {
            self.outgrow(first, allocate);
        }
        found
    }

    /// Starts to fetch the slot at which a search for `id` begins.
    #[inline]
    pub(super) fn prefetch(&self, id: u64) {
        if let Some(window) = self.windows(self.first.load(Acquire), id, &|_, _| {}).next() {
            prefetch(window.as_ptr());
        }
    }

    #[cold]
    fn outgrow(&self, table: usize, allocate: Allocate) -> Option<()> {
        self.claimed.compare_exchange(table, table + 1, Relaxed, Relaxed).ok()?;
        let (old, _) = (self.table(table, allocate)?, self.table(table + 1, allocate)?);
        copy_and_seal(old, |id| self.windows(table + 1, id, allocate))?;
        self.first.store(table + 1, Release);
        Some(())
    }

    #[inline]
    fn windows(
        &self,
        first: usize,
        id: u64,
        allocate: Allocate,
    ) -> impl Iterator<Item = &'static [AtomicU64]> {
        (first..).map_while(move |table| {
            let start = (((id >> 32) * places(table) as u64) >> 32) as usize;
            self.table(table, allocate)?.get(start..start + WINDOW)
        })
    }

    #[inline]
    #[allow(unsafe_code)]
    fn table(&self, number: usize, allocate: Allocate) -> Option<&'static [AtomicU64]> {
        let len = places(number) + WINDOW;
        let table = self.tables.get(number)?;
        if table.get().is_none() {
            allocate(len, table);
        }
        let start = std::ptr::from_ref(table.get()?).addr();
        // SAFETY: that slot begins `len` words that live for ever, and whose provenance was exposed when they were made.
        Some(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), len) })
    }
}

#[inline]
fn probe<'a, S: Slot + 'a>(
    windows: impl Iterator<Item = &'a [S]>,
    id: u64,
    is_it: impl Fn(u32) -> bool,
    create: impl FnOnce() -> Option<u32>,
) -> Option<u32> {
    let (mut create, mut created) = (Some(create), None);
    for window in windows {
        for slot in window {
            let mut held = slot.get();
            if held == 0 {
                let offset = created.or_else(|| create.take()?())?;
                created = Some(offset);
                match slot.fill(id >> 32 << 32 | u64::from(offset)) {
                    Ok(_) => return created,
                    Err(theirs) => held = theirs,
                }
            }
            if held == SEALED {
                break;
            }
            if held >> 32 == id >> 32 && is_it(held as u32) {
                return Some(held as u32);
            }
        }
    }
    None
}

/// `None` if an entry found no room in the `later` windows of its id.
fn copy_and_seal<'a, S: Slot + 'a, W: Iterator<Item = &'a [S]>>(
    table: &[S],
    later: impl Fn(u64) -> W,
) -> Option<()> {
    for held in table.iter().filter_map(|slot| slot.fill(SEALED).err()) {
        probe(later(held), held, |_| false, || Some(held as u32))?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use loom::sync::Arc;
    use loom::sync::atomic::{AtomicBool, AtomicU64};

    use super::*;

    slot!(AtomicU64);

    struct Shared {
        old: [AtomicU64; 2],
        new: [AtomicU64; 3],
        is_copied: AtomicBool,
        ids: [AtomicU64; 4],
    }

    impl Shared {
        fn add(&self, own: u32, id: u64) -> Option<u32> {
            let windows = [&self.old[..], &self.new].into_iter().skip(self.is_copied.load(Acquire).into());
            let create = || {
                self.ids[own as usize].store(id, Relaxed);
                Some(own)
            };
            probe(windows, id, |at| self.ids[at as usize].load(Relaxed) == id, create)
        }
    }

    /// Two threads add the same id. A third outgrows the table, and then adds an id whose stored half is the same.
    #[test]
    fn racing_threads_agree_on_one_entry_per_id() {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(|| {
            let (old, new, is_copied, ids) = Default::default();
            let shared = Arc::new(Shared { old, new, is_copied, ids });
            let adders = [1, 2].map(|own| {
                let shared = shared.clone();
                loom::thread::spawn(move || shared.add(own, 7))
            });
            copy_and_seal(&shared.old, |_| [&shared.new[..]].into_iter()).unwrap();
            shared.is_copied.store(true, Release);
            assert_eq!(shared.add(3, 8), Some(3));
            let [first, same] = adders.map(|adder| adder.join().unwrap());
            assert!(matches!(first, Some(1 | 2)));
            assert_eq!((same, shared.add(0, 7)), (first, first));
        });
    }
}
