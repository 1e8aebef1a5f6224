//! What the wrappers of MPI-IO, HDF5 and the other libraries count through.

mod call;
mod copies;
mod entry;
mod handles;
mod subarray;
mod target;

pub(crate) use call::{Call, FinishedCall, timed};
pub(crate) use copies::{Copies, export_for_copies};
pub(crate) use entry::CallEntry;
pub(crate) use handles::Handles;
pub(crate) use subarray::{Subarray, element};
pub(crate) use target::{Target, file, member, without_file_system};

/// A size as a counter holds it.
#[inline]
pub(crate) fn signed(size: u64) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

/// What a query stored, if it returned 0.
pub(crate) fn answer<T: Default>(ask: impl FnOnce(*mut T) -> std::ffi::c_int) -> Option<T> {
    let mut value = T::default();
    (ask(&raw mut value) == 0).then_some(value)
}
