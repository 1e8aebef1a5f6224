//! Each thread's slot: its writer into the state, and its buffers.
//!
//! A slot serves one call at a time. A signal handler that interrupts counting gets a second slot, and a
//! finished thread's slot goes to a new thread, so no lock and no thread destructor is needed.
#![allow(unsafe_code)]

mod slots;

use std::cell::Cell;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicPtr, compiler_fence};

use iotrace_counters::Layer;
use iotrace_counters::state::{Access, Entry, File, UntrackedCounts, Writer, rarely};

use super::Process;
use super::descriptors::Descriptor;
use super::names::Buffers;
use crate::layers::library_layer::Nesting;
use crate::process;
use crate::sys::arch::{self, Integer, WayBack};
use crate::sys::unwind::Unwinders;
use crate::sys::{clock, guard, own_stack};

pub(crate) use slots::Slots;

/// All zeroes in a new thread.
#[repr(C)] // What every call uses comes first, in one cache line.
pub(crate) struct Local {
    /// `slot`, unless the hot path can't be used: after a `vfork`, or where the clock is the kernel's.
    quick_slot: Cell<Option<&'static Slot>>,
    pub(crate) nesting: Nesting,
    slot: Cell<Option<&'static Slot>>,
    /// Set from `vfork` until the parent is seen to be running again. The child shares this block.
    vforked: Cell<bool>,
    pub(crate) in_libaio: Cell<bool>,
    pub(crate) errno: Cell<Option<&'static Cell<c_int>>>,
    /// The way back from a stack of our own; 0 on the program's.
    pub(crate) stack_exit: Cell<usize>,
    pub(crate) unwinders: Unwinders,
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

    fn set_slot(&self, slot: Option<&'static Slot>) {
        self.slot.set(slot);
        self.quick_slot.set(slot.filter(|_| !self.vforked() && clock::counts_cycles()));
    }
}

#[inline(always)]
pub(crate) fn local() -> &'static Local {
    const { assert!(size_of::<Local>() <= arch::THREAD_BLOCK_LEN) };
    // SAFETY: the block is large enough, zeroes are a valid `Local`, and its cells keep it on this thread.
    unsafe { &*arch::thread_block().cast() }
}

#[repr(C)] // What every call uses comes first, where instructions reach it with short offsets.
pub(crate) struct Slot {
    /// The stack pointer of the call that is counting; 0 while none is.
    holder: Cell<usize>,
    process: &'static Process,
    current: &'static AtomicPtr<Process>,
    way_back: WayBack,
    pub(crate) untracked: &'static UntrackedCounts,
    pub(crate) writer: Writer,
    for_handlers: Cell<Option<&'static Slot>>,
    pub(crate) buffers: Buffers,
    /// Describes a descriptor for one call, where the process's table can't be used.
    pub(crate) spare_descriptor: &'static Descriptor,
    /// The only two fields that other threads touch.
    tid: AtomicI32,
    older: AtomicPtr<Slot>,
}

impl Slot {
    fn new(process: &'static Process, tid: i32) -> &'static Slot {
        let writer = Writer::new(&process.state, tid as u32);
        Box::leak(Box::new(Slot {
            holder: Cell::new(0),
            process,
            current: process::current_cell(),
            way_back: process.way_back,
            untracked: writer.untracked(),
            writer,
            for_handlers: Cell::new(None),
            buffers: Buffers::default(),
            spare_descriptor: Box::leak(Box::new(Descriptor::new())),
            tid: AtomicI32::new(tid),
            older: AtomicPtr::default(),
        }))
    }

    #[inline(always)]
    pub(crate) fn is_current(&self) -> bool {
        ptr::eq(self.current.load(Relaxed), self.process)
    }

    /// Gives `result` back. It is for the last step of a wrapper that has made a system call, and saves time only if
    /// nothing in that wrapper has passed on the address of a local variable.
    #[inline(always)]
    pub(crate) fn leave<R: Integer>(&self, result: R) -> R {
        arch::leave(result, self.way_back)
    }

    #[inline(always)]
    pub(crate) fn entry(&self, file: &'static File, layer: Layer) -> Entry<'_> {
        self.writer.entry(file, layer, local().nesting.is_below(layer))
    }

    /// Counts a read or write in one of the lowest layers, if it is one like those before it.
    #[inline(always)]
    pub(crate) fn count_data_quickly(&self, file: &File, layer: Layer, access: Access) -> bool {
        let nesting = &local().nesting;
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
        local().nesting.add_inner(access.direction, access.bytes);
    }

    /// As [`counting`], for the usual case only: this slot, the thread's own, is still current and is not held.
    /// False if that is not so or `work` says no; then nothing has been counted.
    ///
    /// The compiler inlines the catching of panics only where `work` is of a type that one wrapper alone uses.
    #[inline(always)]
    pub(crate) fn counting_quickly(&'static self, work: impl FnOnce(&Slot) -> bool) -> bool {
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
        let result = guard::unpanicking(|| {
            process::fail_if_asked();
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
            return lose_calls(self.process);
        }
        let mut slot = self;
        while slot.holder.get() != 0 && (stack < slot.holder.get() || is_on_signal_stack()) {
            if slot.for_handlers.get().is_none() {
                own_stack::briefly(|| {
                    let assistant = Slot::new(self.process, self.tid.load(Relaxed));
                    assistant.writer.assist(&self.writer);
                    slot.for_handlers.set(Some(assistant));
                });
            }
            slot = slot.for_handlers.get().or_else(|| lose_calls(self.process))?;
        }
        Some(slot)
    }
}

fn is_on_signal_stack() -> bool {
    let mut stack = MaybeUninit::<libc::stack_t>::zeroed();
    // SAFETY: this only asks, and zeroes are a valid answer.
    unsafe {
        libc::sigaltstack(ptr::null(), stack.as_mut_ptr());
        stack.assume_init().ss_flags & libc::SS_ONSTACK != 0
    }
}

/// This thread's slot, if the clock is [`arch::cycles`] and this is no `vfork` child. Its state may have ended.
#[inline(always)]
pub(crate) fn quick_slot() -> Option<&'static Slot> {
    local().quick_slot.get()
}

/// As [`Slot::leave`], for a wrapper that has no slot at hand.
#[inline(always)]
pub(crate) fn leave<R: Integer>(result: R) -> R {
    arch::leave(result, latest_slot().map(|slot| slot.way_back).unwrap_or_default())
}

/// This thread's slot, if it has one. Its state may have ended.
#[inline(always)]
pub(crate) fn latest_slot() -> Option<&'static Slot> {
    local().slot.get()
}

#[inline(always)]
fn ready_slot() -> Option<&'static Slot> {
    latest_slot().filter(|slot| slot.is_current())
}

/// This thread's slot; `None` while nothing is traced. Only [`counting`] may count into it.
#[inline(always)]
pub(crate) fn slot() -> Option<&'static Slot> {
    ready_slot().or_else(claim)
}

/// Runs `work` with a slot that nothing else is using. `None` while nothing is traced.
#[inline(always)]
pub(crate) fn counting<T>(work: impl FnOnce(&'static Slot) -> T) -> Option<T> {
    let (mut slot, stack) = (slot()?, arch::stack_pointer());
    if slot.holder.get() != 0 {
        slot = slot.when_held(stack)?;
    }
    slot.hold(stack, work)
}

#[cold]
#[inline(never)]
fn claim() -> Option<&'static Slot> {
    let process = process::current()?;
    let slot = own_stack::briefly(|| {
        // A signal handler may have been here since the caller looked.
        let slot = ready_slot().unwrap_or_else(|| process.slots.claim(process));
        local().set_slot(Some(slot));
        slot
    });
    slot.or_else(|| lose_calls(process))
}

fn lose_calls(process: &Process) -> Option<&'static Slot> {
    process.state.mark_calls_lost();
    None
}
