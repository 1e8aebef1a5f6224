//! Gives each new thread a slot: a new one, or that of a thread that has finished.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use super::slot::{Slot, SlotOwner};

/// So many threads get totals of their own before slots are reused.
const OWN_SLOTS: usize = 64;
/// How many slots a new thread tries before it makes one. Each try is a system call.
const TRIES: usize = 16;

/// The slots of a process's threads, newest first.
#[derive(Default)]
pub(crate) struct SlotPool {
    newest: AtomicPtr<Slot>,
    count: AtomicUsize,
    /// Where the search for a finished thread goes on.
    cursor: AtomicPtr<Slot>,
}

impl SlotPool {
    pub(crate) fn claim(&self, owner: SlotOwner) -> &'static Slot {
        let tid = rustix::thread::gettid().as_raw_nonzero().get();
        if self.count.load(Relaxed) >= OWN_SLOTS
            && let Some(slot) = self.take_over(tid)
        {
            slot.holder.set(0);
            slot.writer.hand_to(tid as u32);
            return slot;
        }
        let slot = Slot::new(owner, tid);
        self.count.fetch_add(1, Relaxed);
        // Release and acquire make a slot's fields visible to whoever finds it in the list.
        let _ = self.newest.fetch_update(AcqRel, Acquire, |older| {
            slot.older.store(older, Release);
            Some(ptr::from_ref(slot).cast_mut())
        });
        slot
    }

    fn take_over(&self, tid: i32) -> Option<&'static Slot> {
        // SAFETY: slots are never freed, and only their atomics are used until the owner is known to be gone.
        let follow = |link: &AtomicPtr<Slot>| unsafe { link.load(Acquire).as_ref() };
        (0..TRIES).find_map(|_| {
            let slot = follow(&self.cursor).or_else(|| follow(&self.newest))?;
            self.cursor.store(slot.older.load(Acquire), Release);
            let owner = slot.tid.load(Relaxed);
            // The system call also orders the finished thread's last stores before our first.
            let finished = test_kill_process(Pid::from_raw(owner)?) == Err(Errno::SRCH);
            (finished && slot.tid.compare_exchange(owner, tid, AcqRel, Relaxed).is_ok()).then_some(slot)
        })
    }
}
