//! The copies of HDF5 in the process. One that is linked statically counts as the first.

use iotrace_counters::Layer;

use crate::layers::library_layer::Copies;
use crate::sys::dynlink::{DuplicateLibraries, StaticSymbol};
use crate::sys::guard;

pub(crate) static COPIES: Copies =
    Copies::new(Layer::H5F, DuplicateLibraries::new(c"H5get_libversion", b"H5"));

/// Called by a program that was linked with `iotrace config --libs --static-hdf5`.
#[unsafe(no_mangle)]
unsafe extern "C" fn iotrace_static_hdf5(symbols: *const StaticSymbol, count: usize) {
    // SAFETY: the program passes its table, which lasts for as long as it is loaded.
    let symbols = unsafe { std::slice::from_raw_parts(symbols, count) };
    guard::isolated(|| COPIES.loaded.serve_static(symbols));
}
