//! The open MPI files that are traced.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_live::state::File;

use super::handle::Handle;
use super::view::View;
use crate::layers::library_layer::{Handles, Target};
use crate::sys::AtomicRef;

#[derive(Clone, Copy)]
pub(super) struct OpenFile {
    pub(super) target: Target,
    pub(super) view: Option<View>,
}

#[derive(Default)]
pub(super) struct OpenFiles {
    all: Handles<Handle, OpenFile>,
    /// A handle, or 0, and its target, so that a transfer takes no lock. A file keeps its row until it is closed,
    /// which the program must not let a transfer race with. Acquire and release pass a row from file to file.
    cache: [(AtomicUsize, AtomicRef<File>); 32],
}

impl OpenFiles {
    #[inline(always)]
    pub(super) fn target(&self, handle: Handle) -> Option<Target> {
        let (holder, target) = self.cache_row(handle);
        let cached = (holder.load(Relaxed) == handle.0).then(|| target.get()).flatten();
        cached.or_else(|| self.get(handle).map(|file| file.target))
    }

    #[inline(never)]
    pub(super) fn get(&self, handle: Handle) -> Option<OpenFile> {
        self.all.get(handle)
    }

    pub(super) fn insert(&self, handle: Handle, file: OpenFile) {
        self.all.insert(handle, file);
        let (holder, target) = self.cache_row(handle);
        let held = holder.compare_exchange(0, handle.0, Acquire, Relaxed).err();
        if held.is_none_or(|held| held == handle.0) {
            target.replace(Some(file.target));
        }
    }

    pub(super) fn remove(&self, handle: Handle) -> Option<OpenFile> {
        let (holder, target) = self.cache_row(handle);
        if handle.0 != 0 && holder.load(Relaxed) == handle.0 {
            target.replace(None);
            holder.store(0, Release);
        }
        self.all.remove(handle)
    }

    #[inline(always)]
    fn cache_row(&self, handle: Handle) -> &(AtomicUsize, AtomicRef<File>) {
        &self.cache[handle.hash(self.cache.len())]
    }
}
