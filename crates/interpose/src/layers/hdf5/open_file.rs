//! What we know of an open file.

use super::api::{Api, Id};
use crate::layers::library_layer::{self, Target};

/// `H5FD_FEAT_HAS_MPI`.
const DRIVER_HAS_MPI: u64 = 0x100;

pub(super) struct OpenFile {
    /// As the program spelled it, and as HDF5 repeats it.
    pub(super) name: Vec<u8>,
    /// `None` if the file is excluded.
    pub(super) target: Option<Target>,
    pub(super) driver: Driver,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Driver {
    pub(super) uses_mpi: bool,
    /// Whether all ranks must read metadata together.
    pub(super) collective_metadata: bool,
}

impl OpenFile {
    pub(super) fn new(name: &[u8], driver: Driver) -> Self {
        let path = if driver.uses_mpi { library_layer::without_file_system(name) } else { name };
        Self { name: name.to_vec(), target: library_layer::file(path), driver }
    }
}

impl Driver {
    /// `None` for a serial HDF5, or an access list that HDF5 is about to refuse.
    pub(super) fn of(api: &Api, access: Id) -> Option<Self> {
        let (parallel, access) = (api.parallel.as_ref()?, api.access_list(access)?);
        let (mut features, mut collective_metadata) = (0, 0);
        // SAFETY: each fills in one value. An `hbool_t` is a byte or an integer, by how HDF5 was built, and fits.
        api.quietly(|| unsafe {
            (parallel.H5FDdriver_query)((parallel.H5Pget_driver)(access), &mut features);
            (parallel.H5Pget_all_coll_metadata_ops)(access, &mut collective_metadata);
        });
        Some(Self { uses_mpi: features & DRIVER_HAS_MPI != 0, collective_metadata: collective_metadata != 0 })
    }
}
