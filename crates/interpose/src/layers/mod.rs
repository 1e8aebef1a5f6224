//! The wrappers that count I/O, with a folder for each layer.

mod hdf5;
mod library_layer;
pub(crate) mod mpi;
mod netcdf;
mod pnetcdf;
pub(crate) mod posix;
mod regions;
pub(crate) mod stdio;

use crate::sys::dynlink::NewObjects;

/// A process may load several copies of a library, as Python's wheels do. Each must get the calls that are meant for it.
pub(crate) fn divert_other_copies(new_objects: &NewObjects) {
    [&hdf5::COPIES, &netcdf::COPIES, &pnetcdf::COPIES].iter().for_each(|copies| copies.divert(new_objects));
    posix::asynchronous::divert_other_liburings(new_objects);
}
