//! Finds a file by its id, without a lock and without ever moving an entry.
//!
//! There are tables of growing size. An id has one cache line of slots in each, and lives in the first of those
//! slots that was empty when it came. Slots never change once filled, so all threads agree on where to look.

use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{self as std_atomic};

use once_cell::race::OnceRef;

const LINE: usize = 8;
const TABLE_SLOTS: [usize; 6] = [1 << 9, 1 << 12, 1 << 15, 1 << 18, 1 << 21, 1 << 24];

/// Holds part of an id and the offset of its entry, or 0. A trait so that loom can stand in for the atomic.
pub(super) trait Slot {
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

            fn fill(&self, value: u64) -> Result<u64, u64> {
                self.compare_exchange(0, value, AcqRel, Acquire)
            }
        }
    };
}
slot!(std_atomic::AtomicU64);

#[derive(Default)]
pub(super) struct Index {
    /// The first slot of each table.
    tables: [OnceRef<'static, std_atomic::AtomicU64>; TABLE_SLOTS.len()],
}

impl Index {
    /// The offset of the entry for `id`. `None` if there is none and `create` or `allocate` fails.
    #[inline]
    #[allow(unsafe_code)]
    pub(super) fn find_or_add(
        &self,
        id: u64,
        is_it: impl Fn(u32) -> bool,
        create: impl FnOnce() -> Option<u32>,
        allocate: impl Fn(usize) -> Option<&'static [std_atomic::AtomicU64]>,
    ) -> Option<u32> {
        let lines = self.tables.iter().zip(TABLE_SLOTS).map_while(|(table, slots)| {
            let first =
                table.get_or_try_init(|| allocate(slots).and_then(|all| all.get(..slots)?.first()).ok_or(()));
            let start = std::ptr::from_ref(first.ok()?).addr() + (id as usize % (slots / LINE)) * LINE * 8;
            // SAFETY: `first` begins a table of `slots` words that lives for ever, and the line lies within it.
            Some(unsafe { &*std::ptr::with_exposed_provenance::<[std_atomic::AtomicU64; LINE]>(start) })
        });
        probe(lines.map(|line| &line[..]), id, is_it, create)
    }
}

#[inline]
fn probe<'a, S: Slot + 'a>(
    lines: impl Iterator<Item = &'a [S]>,
    id: u64,
    is_it: impl Fn(u32) -> bool,
    create: impl FnOnce() -> Option<u32>,
) -> Option<u32> {
    let (mut create, mut created) = (Some(create), None);
    for line in lines {
        for slot in line {
            let mut held = slot.get();
            if held == 0 {
                let offset = created.or_else(|| create.take()?())?;
                created = Some(offset);
                match slot.fill(id >> 32 << 32 | u64::from(offset)) {
                    Ok(_) => return created,
                    Err(theirs) => held = theirs,
                }
            }
            if held >> 32 == id >> 32 && is_it(held as u32) {
                return Some(held as u32);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use loom::sync::Arc;
    use loom::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;

    slot!(AtomicU64);

    /// Three threads add ids whose stored parts collide, two of them the same id.
    #[test]
    fn racing_threads_agree_on_one_entry_per_id() {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(|| {
            let new = || Arc::new([(); 4].map(|()| AtomicU64::new(0)));
            let (slots, entries) = (new(), new());
            let adders = [(1, 7), (2, 7), (3, 8)].map(|(own, id)| {
                let (slots, entries) = (slots.clone(), entries.clone());
                loom::thread::spawn(move || {
                    let create = || {
                        entries[own].store(id, Relaxed);
                        Some(own as u32)
                    };
                    probe(slots.chunks(2), id, |at| entries[at as usize].load(Relaxed) == id, create)
                })
            });
            let [first, same, other] = adders.map(|adder| adder.join().unwrap());
            assert!(matches!(first, Some(1 | 2)));
            assert_eq!((same, other), (first, Some(3)));
        });
    }
}
