//! A library that is linked statically, and whose callers the linker's `--wrap` has sent through a table.

use std::ffi::{CStr, c_char};
use std::sync::atomic::AtomicUsize;

/// A row of the table that the object file of `iotrace config --static-hdf5` puts into a program.
#[repr(C)]
pub(crate) struct StaticSymbol {
    /// Relaxed: written once, by one of the program's first constructors.
    pub(super) called: AtomicUsize,
    /// 0 if this version of the library lacks it.
    address: usize,
    name: usize,
}

impl StaticSymbol {
    pub(super) fn name(&self) -> &CStr {
        // SAFETY: the table's names are string constants.
        unsafe { CStr::from_ptr(self.name as *const c_char) }
    }

    pub(super) fn address(&self) -> Option<usize> {
        (self.address != 0).then_some(self.address)
    }
}
