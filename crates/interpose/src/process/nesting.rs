//! Links the calls of a library to those that it makes in other layers, in whatever order they are stacked.
#![allow(unsafe_code)]

use std::cell::Cell;

use iotrace_counters::{Counter, Direction, Layer};

use crate::sys::zeroed_thread_local;

/// The counters of what [`Nesting::inner`] gives.
pub(crate) const INNER: [Counter; 5] = [
    Counter::INNER_READS,
    Counter::INNER_BYTES_READ,
    Counter::INNER_WRITES,
    Counter::INNER_BYTES_WRITTEN,
    Counter::F_INNER_TIME,
];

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
    /// Time in the calls that libraries made in other layers. A call that ends takes the place of those inside it.
    inner_ticks: Cell<i64>,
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

    /// Credits a call of the lowest layers, of any kind, to the call that it is inside of.
    #[inline(always)]
    pub(crate) fn add_inner_ticks(&self, ticks: i64) {
        if self.inside.get() != 0 {
            self.inner_ticks.set(self.inner_ticks.get().wrapping_add(ticks));
        }
    }

    /// A library's call took `ticks`, of which `inner` have been credited already.
    #[inline(always)]
    pub(crate) fn replace_inner_ticks(&self, inner: i64, ticks: i64) {
        self.inner_ticks.set(self.inner_ticks.get().wrapping_sub(inner).wrapping_add(ticks));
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
    pub(crate) fn inner(&self) -> [i64; INNER.len()] {
        let [[reads, bytes_read], [writes, bytes_written]] = &self.inner;
        [reads, bytes_read, writes, bytes_written, &self.inner_ticks].map(Cell::get)
    }
}

/// For the part of a real call that is the runtime's. Returns how it was before.
pub(crate) fn set_runtime(inside: bool) -> bool {
    current().in_runtime.replace(inside)
}
