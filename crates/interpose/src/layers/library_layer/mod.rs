//! What the wrappers of MPI-IO, HDF5 and PnetCDF count through.

mod call;
mod entry;
mod handles;
mod target;

pub(crate) use call::{Call, FinishedCall, timed};
pub(crate) use entry::CallEntry;
pub(crate) use handles::Handles;
pub(crate) use target::{Target, file, member, without_file_system};

/// A size as a counter holds it.
#[inline]
pub(crate) fn signed(size: u64) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}
