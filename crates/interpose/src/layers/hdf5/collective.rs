//! Whether a transfer really was collective. HDF5 falls back to independent I/O without a word, and leaves
//! its reasons in the transfer list.

use std::ffi::{CStr, c_int};

use iotrace_counters::{Counter, Direction};
use once_cell::race::OnceBool;

use super::api::{Api, DEFAULT, Id, Parallel};
use super::dataset::Dataset;
use crate::layers::library_layer::CallEntry;

/// `H5FD_MPIO_COLLECTIVE`.
const COLLECTIVE: c_int = 1;
/// `H5D_MPIO_CHUNK_INDEPENDENT`: nothing ruled collective I/O out, but HDF5 chose against it for every chunk.
const CHUNK_INDEPENDENT: c_int = 1;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Independent,
    Collective,
    /// Asked for and not granted, for the reasons whose bits are set.
    Dropped(u32),
}

impl Mode {
    /// For a transfer that has just succeeded with `list`.
    #[inline]
    pub(super) fn of(api: &Api, dataset: &Dataset, list: Id) -> Self {
        match &api.parallel {
            Some(api) if list != DEFAULT && dataset.file.driver.uses_mpi => Self::in_list(api, list),
            _ => Self::Independent,
        }
    }

    fn in_list(api: &Parallel, list: Id) -> Self {
        let (mut asked, mut achieved, mut here, mut anywhere) = (0, 0, 0, 0);
        // SAFETY: each fills in values of the types given.
        unsafe {
            (api.H5Pget_dxpl_mpio)(list, &mut asked);
            if asked != COLLECTIVE || wants_individual_io(api, list) {
                return Self::Independent;
            }
            (api.H5Pget_mpio_no_collective_cause)(list, &mut here, &mut anywhere);
            (api.H5Pget_mpio_actual_io_mode)(list, &mut achieved);
        }
        // A rank with nothing to move can report no mode at all, though it took part.
        if here | anywhere != 0 || achieved == CHUNK_INDEPENDENT {
            Self::Dropped(here | anywhere)
        } else {
            Self::Collective
        }
    }

    #[inline]
    pub(super) fn count(self, entry: CallEntry, direction: Direction, bytes: i64) {
        if let Self::Collective = self {
            entry.count(direction.pick(Counter::COLL_READS, Counter::COLL_WRITES), 1);
            entry.count(direction.collective_bytes(), bytes);
        } else {
            entry.count(direction.pick(Counter::INDEP_READS, Counter::INDEP_WRITES), 1);
        }
        if !matches!(self, Self::Independent) {
            entry.count(Counter::USE_MPIIO_COLLECTIVE, 1);
        }
        if let Self::Dropped(causes) = self {
            entry.count(Counter::COLL_DROPPED, 1);
            entry.count(Counter::COLL_DROPPED_BYTES, bytes);
            entry.count(Counter::F_COLL_DROPPED_TIME, entry.span.ticks());
            entry.count(Counter::COLL_DROPPED_CAUSES, causes.into());
        }
    }
}

/// Whether `H5Pset_dxpl_mpio_collective_opt` chose independent MPI-IO calls. It has no getter of its own.
fn wants_individual_io(api: &Parallel, list: Id) -> bool {
    const PROPERTY: &CStr = c"mpio_collective_opt";
    static EXISTS: OnceBool = OnceBool::new();
    let mut individual: c_int = 0;
    // SAFETY: the property is an enumeration.
    unsafe {
        if EXISTS.get_or_init(|| (api.H5Pexist)(list, PROPERTY.as_ptr()) > 0) {
            (api.H5Pget)(list, PROPERTY.as_ptr(), (&raw mut individual).cast());
        }
    }
    individual != 0
}
