//! What belongs to one thread: its [`Slot`], and whether it has called `vfork`.
#![allow(unsafe_code)]

mod name_buffers;
mod pool;
mod slot;

use std::cell::Cell;

use crate::sys::zeroed_thread_local;

pub(super) use name_buffers::{PathOrigin, append};
pub(crate) use pool::SlotPool;
pub(crate) use slot::{Slot, SlotOwner};

/// All zeroes in a new thread.
pub(crate) struct Local {
    slot: Cell<Option<&'static Slot>>,
    /// Set from `vfork` until the parent is seen to be running again. The child shares these variables.
    vforked: Cell<bool>,
}

impl Local {
    #[inline(always)]
    pub(crate) fn vforked(&self) -> bool {
        self.vforked.get()
    }

    pub(crate) fn set_vforked(&self, vforked: bool) {
        self.vforked.set(vforked);
    }

    pub(super) fn set_slot(&self, slot: Option<&'static Slot>) {
        self.slot.set(slot);
    }
}

// SAFETY: zeroes are `None` and `false`, and cells are not `Sync`.
zeroed_thread_local!(unsafe pub(crate) fn local() -> &Local, as "iotrace_thread");

/// This thread's slot, if it has one. Its recording may have ended.
#[inline(always)]
pub(crate) fn latest_slot() -> Option<&'static Slot> {
    local().slot.get()
}

#[inline(always)]
pub(super) fn ready_slot() -> Option<&'static Slot> {
    latest_slot().filter(|slot| slot.is_current())
}
