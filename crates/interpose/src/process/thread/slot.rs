//! A thread's slot: its writer into the state, and its buffers.
//!
//! A slot serves one call at a time. A signal handler that interrupts counting gets a second slot, and a
//! finished thread's slot goes to a new thread, so no lock and no thread destructor is needed.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicPtr, compiler_fence};

use iotrace_counters::Layer;
use iotrace_counters::state::{Access, Entry, File, State, UntrackedCounts, Writer, rarely};

use super::name_buffers::NameBuffers;
use crate::process::descriptor::Descriptor;
use crate::process::nesting;
use crate::sys::arch::{self, Integer, ReturnMethod};
use crate::sys::{RefWatch, guard, own_stack, signals};

/// What a slot needs of the recording that it counts for.
#[derive(Clone, Copy)]
pub(crate) struct SlotOwner {
    /// Holds until the recording ends, and in no fork child.
    pub(crate) is_current: RefWatch,
    pub(crate) return_method: ReturnMethod,
    pub(crate) state: &'static State,
}

#[repr(C)] // What every call uses comes first, where instructions reach it with short offsets.
pub(crate) struct Slot {
    /// The stack pointer of the call that is counting; 0 while none is.
    pub(super) holder: Cell<usize>,
    pub(super) owner: SlotOwner,
    pub(crate) untracked: &'static UntrackedCounts,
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
            untracked: writer.untracked(),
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

    /// Gives `result` back. It is for the last step of a wrapper that has made a system call, and saves time only if
    /// nothing in that wrapper has passed on the address of a local variable.
    #[inline(always)]
    pub(crate) fn return_to_caller<R: Integer>(&self, result: R) -> R {
        arch::return_to_caller(result, self.owner.return_method)
    }

    #[inline(always)]
    pub(crate) fn entry(&self, file: &'static File, layer: Layer) -> Entry<'_> {
        self.writer.entry(file, layer, nesting::current().is_below(layer))
    }

    /// Counts a read or write in one of the lowest layers, if it is one like those before it.
    #[inline(always)]
    pub(crate) fn try_count_data_fast(&self, file: &File, layer: Layer, access: Access) -> bool {
        let nesting = nesting::current();
        if !nesting.is_below(layer) {
            return self.writer.count_quickly(file, layer, false, access);
        }
        rarely();
        // The libraries above us hardly use streams, which so do without a second copy of the code.
        let counted = layer == Layer::Posix && self.writer.count_quickly(file, layer, true, access);
        if counted {
            nesting.add_inner(access.direction, access.bytes);
        }
        counted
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
        slot.hold(stack, work)
    }

    /// As [`Self::counting`], for the usual case only: this slot, the thread's own, is still current and is not held.
    /// False if that is not so or `work` says no; then nothing has been counted.
    ///
    /// The compiler inlines the catching of panics only where `work` is of a type that one wrapper alone uses.
    #[inline(always)]
    pub(crate) fn try_count_fast(&'static self, work: impl FnOnce(&Slot) -> bool) -> bool {
        if !self.is_current() || self.holder.get() != 0 {
            rarely();
            return false;
        }
        self.hold(arch::stack_pointer(), work).unwrap_or(true)
    }

    #[inline(always)]
    fn hold<T>(&'static self, stack: usize, work: impl FnOnce(&'static Slot) -> T) -> Option<T> {
        self.holder.set(stack);
        // The fences keep the work between the two marks, as a signal handler on this thread sees them.
        compiler_fence(SeqCst);
        let result = guard::catch_panic(|| {
            guard::panic_if_testing();
            work(self)
        });
        compiler_fence(SeqCst);
        self.holder.set(0);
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
