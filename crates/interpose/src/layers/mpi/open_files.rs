//! The open MPI files that are traced.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::handle::Handle;
use super::view::View;
use crate::layers::library_layer::{Handles, Target, TargetCell};

#[derive(Clone, Copy)]
pub(super) struct File {
    pub(super) target: Target,
    pub(super) view: Option<View>,
}

#[derive(Default)]
pub(super) struct OpenFiles {
    all: Handles<Handle, File>,
    /// A handle, or 0, and its target, so that a transfer takes no lock. A file keeps its seat until it is closed,
    /// which the program must not let a transfer race with. Acquire and release pass a seat from file to file.
    seats: [(AtomicUsize, TargetCell); 32],
}

impl OpenFiles {
    #[inline(always)]
    pub(super) fn target(&self, handle: Handle) -> Option<Target> {
        let (holder, target) = self.seat(handle);
        let seated = (holder.load(Relaxed) == handle.0).then(|| target.get()).flatten();
        seated.or_else(|| self.get(handle).map(|file| file.target))
    }

    #[inline(never)]
    pub(super) fn get(&self, handle: Handle) -> Option<File> {
        self.all.get(handle)
    }

    pub(super) fn insert(&self, handle: Handle, file: File) {
        self.all.insert(handle, file);
        let (holder, target) = self.seat(handle);
        let held = holder.compare_exchange(0, handle.0, Acquire, Relaxed).err();
        if held.is_none_or(|held| held == handle.0) {
            target.set(Some(file.target));
        }
    }

    pub(super) fn remove(&self, handle: Handle) -> Option<File> {
        let (holder, target) = self.seat(handle);
        if handle.0 != 0 && holder.load(Relaxed) == handle.0 {
            target.set(None);
            holder.store(0, Release);
        }
        self.all.remove(handle)
    }

    #[inline(always)]
    fn seat(&self, handle: Handle) -> &(AtomicUsize, TargetCell) {
        &self.seats[handle.hash(self.seats.len())]
    }
}
