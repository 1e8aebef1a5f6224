//! The way into the counters: gives each thread a slot in the current recording.

use std::sync::atomic::Ordering::Relaxed;

use iotrace_live::state::Untracked;

use super::current;
use super::setup::{self, Setup};
use super::thread::{self, Slot, SlotOwner};
use crate::sys::{cold_call, own_stack};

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

/// The set-up, in a fork child that has had no recording yet. A shell's child most often only redirects and calls
/// `exec`, for which a state is not worth making.
#[inline(always)]
pub(crate) fn in_fresh_child() -> Option<&'static Setup> {
    let is_fresh = |setup: &&Setup| {
        let fork_local = setup.fork_local;
        !fork_local.started_here.load(Relaxed) && fork_local.pid.load(Relaxed) == 0
    };
    if thread::ready_slot().is_some() { None } else { cold_call(|| setup::tracing().filter(is_fresh)) }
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
        for _ in 0..setup.fork_local.null_opens.swap(0, Relaxed) {
            slot.writer.untracked().add_open(Untracked::Excluded);
        }
        slot
    });
    if slot.is_none() {
        recording.state.mark_calls_lost();
    }
    slot
}
