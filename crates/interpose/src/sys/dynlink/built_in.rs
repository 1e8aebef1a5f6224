//! A library that is linked statically, and whose callers the linker's `--wrap` has sent through a table.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::scope::Objects;
use super::{Library, Rivals};

/// A row of the table that the object file of `iotrace config --static-hdf5` puts into a program.
#[repr(C)]
pub(crate) struct Symbol {
    /// Relaxed: written once, by one of the program's first constructors.
    called: AtomicUsize,
    /// 0 if this version of the library lacks it.
    address: usize,
    name: usize,
}

impl Symbol {
    pub(super) fn name(&self) -> &CStr {
        // SAFETY: the table's names are string constants.
        unsafe { CStr::from_ptr(self.name as *const c_char) }
    }

    pub(super) fn address(&self) -> Option<usize> {
        (self.address != 0).then_some(self.address)
    }
}

impl Rivals {
    /// Sends the table's calls to our wrappers, unless they already serve another copy.
    pub(crate) fn serve_built_in(&self, symbols: &'static [Symbol]) {
        // Without a static copy, the table leads to the shared one, and so to our wrappers already.
        let is_present =
            symbols.iter().any(|symbol| symbol.name() == self.marker && symbol.address().is_some());
        if !is_present || self.first().is_some() {
            return;
        }
        Objects::with(|objects| {
            let ours = objects.iter().find(|object| object.is_ours())?;
            Library::add_built_in(objects.holding(symbols.as_ptr() as usize)?, symbols);
            for symbol in symbols.iter().filter(|symbol| symbol.address().is_some()) {
                ours.definition(symbol.name(), None)
                    .inspect(|&wrapper| symbol.called.store(wrapper, Relaxed));
            }
            Some(())
        });
    }
}
