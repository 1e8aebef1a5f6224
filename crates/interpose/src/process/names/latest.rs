//! The file that a thread looked up last. Programs often name one in several calls in a row.

use std::cell::Cell;

use iotrace_counters::state::{File, while_unset};

use super::path::Origin;

#[derive(Default)]
pub(super) struct Latest {
    /// `None` while the rest is changed, since a signal handler may jump out of that.
    file: Cell<Option<&'static File>>,
    /// If a relative path led to it and is the end of its name: where that started, and its length.
    relative: Cell<Option<(Origin, usize)>>,
}

impl Latest {
    #[inline]
    pub(super) fn named(&self, name: &[u8]) -> Option<&'static File> {
        self.file.get().filter(|file| file.name() == name)
    }

    #[inline]
    pub(super) fn reached_by(&self, origin: Origin, path: &[u8]) -> Option<&'static File> {
        self.file
            .get()
            .filter(|file| self.relative.get() == Some((origin, path.len())) && file.name().ends_with(path))
    }

    #[inline]
    pub(super) fn set(&self, file: Option<&'static File>, origin: Option<Origin>, path: &[u8]) {
        while_unset(&self.file, || {
            let is_end_of_name = file.is_some_and(|file| file.name().ends_with(path));
            self.relative.set(origin.filter(|_| is_end_of_name).map(|origin| (origin, path.len())));
            file
        });
    }
}
