//! The way into the counters: gives each thread a slot in the current recording.

use super::thread::{self, Slot, SlotOwner};
use super::{current, setup};
use crate::sys::own_stack;

/// This thread's slot; `None` while nothing is traced. Only [`with_slot`] may count into it.
#[inline(always)]
pub(crate) fn slot() -> Option<&'static Slot> {
    thread::ready_slot().or_else(claim)
}

/// Whether calls are being counted.
#[inline]
pub(crate) fn is_on() -> bool {
    slot().is_some()
}

/// Runs `work` with a slot that nothing else is using. `None` while nothing is traced.
#[inline(always)]
pub(crate) fn with_slot<T>(work: impl FnOnce(&'static Slot) -> T) -> Option<T> {
    slot()?.counting(work)
}

#[cold]
#[inline(never)]
fn claim() -> Option<&'static Slot> {
    let (recording, setup) = (current::recording()?, setup::tracing()?);
    let is_current = setup.fork_local.current.watch_for(recording);
    let owner = SlotOwner { is_current, state: &recording.state };
    let slot = own_stack::run_small(|| {
        // A signal handler may have been here since the caller looked.
        let slot = thread::ready_slot().unwrap_or_else(|| recording.slots.claim(owner));
        thread::local().set_slot(Some(slot));
        slot
    });
    if slot.is_none() {
        recording.state.mark_calls_lost();
    }
    slot
}
