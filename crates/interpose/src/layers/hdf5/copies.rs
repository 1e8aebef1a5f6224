//! Which HDF5 is traced. Two of them hand out the same ids, so only one is ever called through our wrappers.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_logfmt::topic;

use crate::process::facts;
use crate::sys::dynlink::{Library, Newcomers, Rivals, Symbol};
use crate::sys::guard;

static COPIES: Rivals = Rivals::new(c"H5get_libversion", b"H5");

pub(super) fn traced() -> Option<&'static Library> {
    COPIES.first()
}

pub(super) fn next(name: &CStr) -> Option<(&'static Library, usize)> {
    COPIES.next(name)
}

pub(crate) fn divert_other_copies(newcomers: &Newcomers) {
    static NOTED: AtomicBool = AtomicBool::new(false);
    if COPIES.divert(newcomers) && !NOTED.swap(true, Relaxed) {
        let sentence = "A second HDF5 library was loaded. What it did is counted in the layers below only.";
        facts::note(topic::BLIND_SPOT, b"second-hdf5", sentence.as_bytes());
    }
}

/// Called by a program that was linked with `iotrace config --libs --static-hdf5`.
#[unsafe(no_mangle)]
unsafe extern "C" fn iotrace_static_hdf5(symbols: *const Symbol, count: usize) {
    // SAFETY: the program passes its table, which lasts for as long as it is loaded.
    guard::contained(|| COPIES.serve_built_in(unsafe { std::slice::from_raw_parts(symbols, count) }));
}
