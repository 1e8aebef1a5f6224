//! What differs between the three binary interfaces of MPI. A test holds each value against the real headers.

use std::ffi::CStr;

use iotrace_counters::Counter;

/// No `MPI_Status` is larger.
pub(super) const MAX_STATUS_LEN: usize = 32;
/// No key or value of an info object is longer, nor is the library's version.
pub(crate) const MAX_TEXT_LEN: usize = 8192;

/// A predefined handle.
#[derive(Clone, Copy)]
pub(super) enum Predefined {
    Number(usize),
    /// The address of this variable.
    Address(&'static CStr),
}

#[derive(Clone, Copy)]
pub(super) struct Abi {
    pub(super) comm_world: Predefined,
    pub(super) comm_self: Predefined,
    pub(super) byte: Predefined,
    pub(super) datatype_null: Predefined,
    pub(super) info_null: Predefined,
    /// `MPI_STATUS_IGNORE` and `MPI_STATUSES_IGNORE`.
    pub(super) status_ignore: usize,
    /// The size of any handle but a file's, which is always a pointer.
    pub(super) handle_len: usize,
    pub(super) status_len: usize,
    /// The offset of `MPI_ERROR` in a status.
    pub(super) status_error_at: usize,
    /// Where a status has 64 bits that equal its bytes, at least if those are below 4 GiB.
    pub(super) status_bytes_at: Option<usize>,
    /// The number of `MPI_COMBINER_NAMED`.
    first_combiner: i32,
    /// From there on, each combiner's place in [`Counter::COMBINER`].
    combiners: &'static [usize],
}

impl Abi {
    /// `None` for a combiner that has no counter.
    pub(super) fn combiner(&self, number: i32) -> Option<Counter> {
        let at = usize::try_from(number.checked_sub(self.first_combiner)?).ok()?;
        self.combiners.get(at).map(|&place| Counter::COMBINER.at(place))
    }
}

const IN_ORDER: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18];

pub(super) const OPEN_MPI: Abi = Abi {
    comm_world: Predefined::Address(c"ompi_mpi_comm_world"),
    comm_self: Predefined::Address(c"ompi_mpi_comm_self"),
    byte: Predefined::Address(c"ompi_mpi_byte"),
    datatype_null: Predefined::Address(c"ompi_mpi_datatype_null"),
    info_null: Predefined::Address(c"ompi_mpi_info_null"),
    status_ignore: 0,
    handle_len: 8,
    status_len: 24,
    status_error_at: 8,
    status_bytes_at: Some(16),
    first_combiner: 0,
    combiners: IN_ORDER,
};

/// Also Intel MPI, MVAPICH and Cray MPICH.
pub(super) const MPICH: Abi = Abi {
    comm_world: Predefined::Number(0x4400_0000),
    comm_self: Predefined::Number(0x4400_0001),
    byte: Predefined::Number(0x4c00_010d),
    datatype_null: Predefined::Number(0x0c00_0000),
    info_null: Predefined::Number(0x1c00_0000),
    status_ignore: 1,
    handle_len: 4,
    status_len: 20,
    status_error_at: 16,
    status_bytes_at: Some(0),
    first_combiner: 1,
    combiners: IN_ORDER,
};

/// The ABI that MPI 5 defines.
pub(super) const STANDARD: Abi = Abi {
    comm_world: Predefined::Number(0x101),
    comm_self: Predefined::Number(0x102),
    byte: Predefined::Number(0x247),
    datatype_null: Predefined::Number(0x200),
    info_null: Predefined::Number(0x130),
    status_ignore: 0,
    handle_len: 8,
    status_len: 32,
    status_error_at: 8,
    status_bytes_at: None,
    first_combiner: 101,
    combiners: &[0, 1, 2, 3, 5, 6, 8, 9, 18, 11, 12, 13, 14, 15, 16, 17],
};
