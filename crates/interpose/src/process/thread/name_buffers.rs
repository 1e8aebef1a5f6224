//! A thread's room for building the names of files, and what it remembers of its last lookups.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use iotrace_live::state::{File, while_unset};

/// A slot's room for building names. Each is taken while in use, so a jump out of a signal handler only leaks it.
#[derive(Default)]
pub(crate) struct NameBuffers {
    name: TakeCell<Vec<u8>>,
    /// By descriptor, since a copy goes back and forth between folders.
    pub(crate) bases: [TakeCell<BaseFolder>; 4],
    pub(crate) latest: LastLookup,
}

/// A value behind a single word. One of several words could be left half stored by such a jump.
#[derive(Default)]
pub(crate) struct TakeCell<T>(Cell<Option<Box<T>>>);

impl<T: Default> TakeCell<T> {
    pub(crate) fn take(&self) -> Box<T> {
        let value = self.0.take();
        // The fences keep all changes to the value within the time that it is out.
        compiler_fence(SeqCst);
        value.unwrap_or_default()
    }

    pub(crate) fn set(&self, value: Box<T>) {
        compiler_fence(SeqCst);
        self.0.set(Some(value));
    }
}

impl NameBuffers {
    pub(crate) fn with_name<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let mut name = self.name.take();
        name.clear();
        let result = work(&mut name);
        self.name.set(name);
        result
    }
}

/// Where a relative path starts: a descriptor, how often that has been reassigned, the count of directory changes, and
/// the stretch of time.
pub(crate) type PathOrigin = (c_int, u32, u64, i64);

/// A folder that this thread has had to ask the kernel about.
#[derive(Default)]
pub(crate) struct BaseFolder {
    pub(crate) origin: Option<PathOrigin>,
    pub(crate) name: Vec<u8>,
}

/// The file that this thread looked up last. Programs often name one in several calls in a row.
#[derive(Default)]
pub(crate) struct LastLookup {
    /// `None` while the rest is changed, since a signal handler may jump out of that.
    file: Cell<Option<&'static File>>,
    /// If a relative path led to it and is the end of its name: where that started, and its length.
    relative: Cell<Option<(PathOrigin, usize)>>,
}

impl LastLookup {
    #[inline]
    pub(crate) fn with_name(&self, name: &[u8]) -> Option<&'static File> {
        self.file.get().filter(|file| file.name() == name)
    }

    #[inline]
    pub(crate) fn reached_by(&self, origin: PathOrigin, path: &[u8]) -> Option<&'static File> {
        self.file
            .get()
            .filter(|file| self.relative.get() == Some((origin, path.len())) && file.name().ends_with(path))
    }

    #[inline]
    pub(crate) fn set(&self, file: Option<&'static File>, origin: Option<PathOrigin>, path: &[u8]) {
        while_unset(&self.file, || {
            let is_end_of_name = file.is_some_and(|file| file.name().ends_with(path));
            self.relative.set(origin.filter(|_| is_end_of_name).map(|origin| (origin, path.len())));
            file
        });
    }
}

/// `None` if there is no memory.
#[inline(always)]
pub(crate) fn append(name: &mut Vec<u8>, parts: &[&[u8]]) -> Option<()> {
    name.try_reserve(parts.iter().map(|part| part.len()).sum()).ok()?;
    parts.iter().for_each(|part| name.extend_from_slice(part));
    Some(())
}
