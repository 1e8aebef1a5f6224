//! A thread's slot: its writer into the state, and its buffers.
//!
//! A slot serves one call at a time. A signal handler that interrupts counting gets a second slot, and a
//! finished thread's slot goes to a new thread, so no lock and no thread destructor is needed.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicPtr, compiler_fence};

use iotrace_counters::Layer;
use iotrace_live::state::{Access, Entry, File, State, Writer};

use super::name_buffers::NameBuffers;
use crate::process::descriptor::Descriptor;
use crate::process::nesting;
use crate::sys::{RefWatch, arch, guard, own_stack, signals};

/// What a slot needs of the recording that it counts for.
#[derive(Clone, Copy)]
pub(crate) struct SlotOwner {
    /// Holds until the recording ends, and in no fork child.
    pub(crate) is_current: RefWatch,
    pub(crate) state: &'static State,
}

pub(crate) struct Slot {
    /// The stack pointer of the call that is counting; 0 while none is.
    pub(super) holder: Cell<usize>,
    pub(super) owner: SlotOwner,
    pub(crate) writer: Writer,
    for_handlers: Cell<Option<&'static Slot>>,
    pub(crate) buffers: NameBuffers,
    /// Describes a descriptor for one call, where the process's table can't be used.
    pub(crate) spare_descriptor: &'static Descriptor,
    /// The only two fields that other threads touch.
    pub(super) tid: AtomicI32,
    pub(super) older: AtomicPtr<Slot>,
}

impl Slot {
    pub(super) fn new(owner: SlotOwner, tid: i32) -> &'static Slot {
        let writer = Writer::new(owner.state, tid as u32);
        Box::leak(Box::new(Slot {
            holder: Cell::new(0),
            owner,
            writer,
            for_handlers: Cell::new(None),
            buffers: NameBuffers::default(),
            spare_descriptor: Box::leak(Box::new(Descriptor::new())),
            tid: AtomicI32::new(tid),
            older: AtomicPtr::default(),
        }))
    }

    #[inline(always)]
    pub(crate) fn is_current(&self) -> bool {
        self.owner.is_current.holds()
    }

    #[inline(always)]
    pub(crate) fn entry(&self, file: &'static File, layer: Layer) -> Entry<'_> {
        self.writer.entry(file, layer, nesting::current().is_below(layer))
    }

    /// Counts a read or write in one of the lowest layers.
    #[inline(always)]
    pub(crate) fn count_data(&self, file: &'static File, layer: Layer, access: Access) {
        self.entry(file, layer).data(access);
        nesting::current().add_inner(access.direction, access.bytes);
    }

    /// Runs `work` with this slot or, if a call that was interrupted holds it, with another of this thread's.
    #[inline(always)]
    pub(crate) fn counting<T>(&'static self, work: impl FnOnce(&'static Slot) -> T) -> Option<T> {
        let stack = arch::stack_pointer();
        let slot = if self.holder.get() == 0 { self } else { self.when_held(stack)? };
        slot.holder.set(stack);
        // The fences keep the work between the two marks, as a signal handler on this thread sees them.
        compiler_fence(SeqCst);
        let result = guard::catch_panic(|| {
            guard::panic_if_testing();
            work(slot)
        });
        compiler_fence(SeqCst);
        slot.holder.set(0);
        result
    }

    /// The slot to use when this one is held, either by the call that our signal handler interrupted or by one
    /// that a handler jumped out of.
    #[cold]
    fn when_held(&'static self, stack: usize) -> Option<&'static Slot> {
        // If the interrupted call is panicking this one may too, and Rust aborts on a panic within a panic.
        if std::thread::panicking() {
            return self.lose_call();
        }
        let mut slot = self;
        while slot.holder.get() != 0 && (stack < slot.holder.get() || signals::is_on_signal_stack()) {
            if slot.for_handlers.get().is_none() {
                own_stack::run_small(|| {
                    let assistant = Slot::new(self.owner, self.tid.load(Relaxed));
                    assistant.writer.assist(&self.writer);
                    slot.for_handlers.set(Some(assistant));
                });
            }
            slot = slot.for_handlers.get().or_else(|| self.lose_call())?;
        }
        Some(slot)
    }

    fn lose_call(&self) -> Option<&'static Slot> {
        self.owner.state.mark_calls_lost();
        None
    }
}
