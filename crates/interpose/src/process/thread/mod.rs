//! What belongs to one thread: its [`Slot`], and whether it has called `vfork`.
#![allow(unsafe_code)]

mod name_buffers;
mod pool;
mod slot;

use std::cell::Cell;

use crate::sys::arch::{self, Integer};
use crate::sys::clock;
use crate::sys::tls::zeroed_thread_local;

pub(super) use name_buffers::{Origin, append};
pub(crate) use pool::Slots;
pub(crate) use slot::{Slot, SlotOwner};

/// All zeroes in a new thread.
pub(crate) struct Local {
    /// `slot`, unless the hot path can't be used: after a `vfork`, or where the clock is the kernel's.
    quick_slot: Cell<Option<&'static Slot>>,
    slot: Cell<Option<&'static Slot>>,
    /// Set from `vfork` until the parent is seen to be running again. The child shares this block.
    vforked: Cell<bool>,
}

impl Local {
    #[inline(always)]
    pub(crate) fn vforked(&self) -> bool {
        self.vforked.get()
    }

    pub(crate) fn set_vforked(&self, vforked: bool) {
        self.vforked.set(vforked);
        self.set_slot(self.slot.get());
    }

    pub(super) fn set_slot(&self, slot: Option<&'static Slot>) {
        self.slot.set(slot);
        self.quick_slot.set(slot.filter(|_| !self.vforked() && clock::counts_cycles()));
    }
}

// SAFETY: zeroes are `None` and `false`, and cells are not `Sync`.
zeroed_thread_local!(unsafe pub(crate) fn local() -> &Local, as "iotrace_thread");

/// This thread's slot, if the clock is [`arch::cycles`] and this is no `vfork` child. Its state may have ended.
#[inline(always)]
pub(crate) fn quick_slot() -> Option<&'static Slot> {
    local().quick_slot.get()
}

/// As [`Slot::leave`], for a wrapper that has no slot at hand.
#[inline(always)]
pub(crate) fn leave<R: Integer>(result: R) -> R {
    arch::leave(result, latest_slot().map(|slot| slot.owner.way_back).unwrap_or_default())
}

/// This thread's slot, if it has one. Its state may have ended.
#[inline(always)]
pub(crate) fn latest_slot() -> Option<&'static Slot> {
    local().slot.get()
}

#[inline(always)]
pub(super) fn ready_slot() -> Option<&'static Slot> {
    latest_slot().filter(|slot| slot.is_current())
}
