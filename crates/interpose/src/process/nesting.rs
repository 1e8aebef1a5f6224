//! Links the calls of a library to those that it makes in other layers, in whatever order they are stacked.
#![allow(unsafe_code)]

use std::cell::Cell;

use iotrace_counters::{Direction, Layer};

use crate::sys::zeroed_thread_local;

/// The libraries that this thread is inside of.
#[repr(C)] // Every call reads the first field.
pub(crate) struct Nesting {
    /// A bit for each library, by its [`library_of`].
    inside: Cell<u64>,
    in_runtime: Cell<bool>,
    /// By library: the stack pointer of its outermost call.
    stacks: [Cell<usize>; Layer::BUILT_IN.len()],
    /// Calls and bytes of the lowest layers inside any library, by direction.
    inner: [[Cell<i64>; 2]; 2],
}

// SAFETY: zeroes are valid numbers and flags, and cells are not `Sync`.
zeroed_thread_local!(unsafe pub(crate) fn current() -> &Nesting, as "iotrace_nesting");

/// The number of the library's first layer. Its layer of members comes right after that of its files.
#[inline(always)]
fn library_of(layer: Layer) -> usize {
    layer.index() - usize::from(layer.has_members())
}

impl Nesting {
    /// Whether a call of `layer` would be inside one of another library.
    #[inline(always)]
    pub(crate) fn is_below(&self, layer: Layer) -> bool {
        self.inside.get() & !(1 << library_of(layer)) != 0
    }

    pub(crate) fn in_runtime(&self) -> bool {
        self.in_runtime.get()
    }

    pub(crate) fn in_mpi_io(&self) -> bool {
        self.inside.get() & 1 << library_of(Layer::MPI_IO) != 0
    }

    /// Credits a read or write of the lowest layers to the calls that it is inside of.
    #[inline(always)]
    pub(crate) fn add_inner(&self, direction: Direction, bytes: i64) {
        if self.inside.get() != 0 {
            let [calls, total] = &self.inner[direction as usize];
            calls.set(calls.get() + 1);
            total.set(total.get().wrapping_add(bytes));
        }
    }

    /// False if the library of `layer` is calling itself. `stack` is the stack pointer of the new call.
    #[inline(always)]
    pub(crate) fn enter(&self, layer: Layer, stack: usize) -> bool {
        let library = library_of(layer);
        // An outer call that is no deeper in the stack than this one was left by `longjmp`.
        if self.inside.get() & 1 << library != 0 && stack < self.stacks[library].get() {
            return false;
        }
        self.stacks[library].set(stack);
        self.inside.set(self.inside.get() | 1 << library);
        true
    }

    #[inline(always)]
    pub(crate) fn leave(&self, layer: Layer) {
        self.inside.set(self.inside.get() & !(1 << library_of(layer)));
    }

    #[inline(always)]
    pub(crate) fn inner(&self) -> [[i64; 2]; 2] {
        self.inner.each_ref().map(|counts| counts.each_ref().map(Cell::get))
    }
}

/// For the part of a real call that is the runtime's. Returns how it was before.
pub(crate) fn set_runtime(inside: bool) -> bool {
    current().in_runtime.replace(inside)
}
