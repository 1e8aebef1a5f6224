//! The wrappers that count I/O, with a folder for each layer.

pub(crate) mod handles;
pub(crate) mod hdf5;
pub(crate) mod library_layer;
pub(crate) mod mpi;
pub(crate) mod pnetcdf;
pub(crate) mod posix;
pub(crate) mod stdio;
