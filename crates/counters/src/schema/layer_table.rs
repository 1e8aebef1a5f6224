//! Every layer: its number in logs, its name, its library, its level, and what its records are of.
//!
//! To add one, add a row with the next number. The layer gets all counters that suit such a row, and those of other
//! layers that it lists in brackets. A library's row of members comes right after that of their files.

use super::layer::LayerDefinition;
use super::layer::RecordsOf::{Containers, Files, Members};
use super::{Counter, Layer};

macro_rules! layers {
    ($($number:literal $name:ident $module:literal: $library:literal, $level:literal, $records:expr
       $(, [$($counter:ident),*])?;)*) => {
        impl Layer {
            $(pub const $name: Layer = Layer($number);)*

            /// Those that this version can record, in the order in which they are printed.
            pub const BUILT_IN: [Layer; DEFINITIONS.len()] = [$(Self::$name),*];
        }
        pub(super) const DEFINITIONS: &[LayerDefinition] = &[$(LayerDefinition {
            module: $module,
            library: $library,
            level: $level,
            records: $records,
            borrowed: &[$($(Counter::$counter.first()),*)?],
        }),*];
    };
}

layers! {
    0 POSIX "POSIX": "POSIX", 0, Files;
    1 MPI_IO "MPI-IO": "MPI-IO", 1, Files;
    2 H5F "H5F": "HDF5", 2, Containers;
    3 H5D "H5D": "HDF5", 2, Members("datasets");
    4 PNETCDF_FILE "PNETCDF_FILE": "PnetCDF", 2, Containers, [BYTES_READ, BYTES_WRITTEN];
    5 PNETCDF_VAR "PNETCDF_VAR": "PnetCDF", 2, Members("variables");
    6 STDIO "STDIO": "stdio", 0, Files;
    7 NETCDF_FILE "NETCDF_FILE": "NetCDF", 3, Containers,
        [BYTES_READ, BYTES_WRITTEN, CREATES, REDEFS, SYNCS, F_SYNC_TIME, ATTRIBUTE_READS, ATTRIBUTE_WRITES];
    8 NETCDF_VAR "NETCDF_VAR": "NetCDF", 3, Members("variables"),
        [BLOCKING_FAMILY, NDIMS, NPOINTS, IS_RECORD_VAR, CHUNK_SIZE, FILTERS];
}
