//! The wrappers that count I/O, with a folder for each layer.

pub(crate) mod hdf5;
mod library_layer;
pub(crate) mod mpi;
mod pnetcdf;
pub(crate) mod posix;
pub(crate) mod stdio;
