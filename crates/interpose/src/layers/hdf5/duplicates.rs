//! Which HDF5 is traced. Two of them hand out the same ids, so only one is ever called through our wrappers.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_logfmt::topic;

use crate::process::facts;
use crate::sys::dynlink::{DuplicateLibraries, NewObjects, StaticSymbol};
use crate::sys::guard;

pub(super) static COPIES: DuplicateLibraries = DuplicateLibraries::new(c"H5get_libversion", b"H5");

pub(crate) fn divert_other_copies(new_objects: &NewObjects) {
    static NOTED: AtomicBool = AtomicBool::new(false);
    if COPIES.divert(new_objects) && !NOTED.swap(true, Relaxed) {
        let sentence = "A second HDF5 library was loaded. What it did is counted in the layers below only.";
        facts::note(topic::BLIND_SPOT, b"second-hdf5", sentence.as_bytes());
    }
}

/// Called by a program that was linked with `iotrace config --libs --static-hdf5`.
#[unsafe(no_mangle)]
unsafe extern "C" fn iotrace_static_hdf5(symbols: *const StaticSymbol, count: usize) {
    // SAFETY: the program passes its table, which lasts for as long as it is loaded.
    let symbols = unsafe { std::slice::from_raw_parts(symbols, count) };
    guard::isolated(|| COPIES.serve_static(symbols));
}
