//! Statuses, which say how many bytes a call really moved. Where the program ignores them, we supply our own.

use std::ffi::c_int;

use super::abi::MAX_STATUS_LEN;
use super::api::{Mpi, Statuses, ok};

/// Room for one status of any ABI.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct Status([u8; MAX_STATUS_LEN]);

impl Status {
    pub(crate) fn address(&mut self) -> Statuses {
        (&raw mut *self).cast()
    }
}

impl Mpi {
    #[inline]
    pub(super) fn ignores(&self, statuses: Statuses) -> bool {
        statuses.addr() == self.abi.status_ignore
    }

    /// The program's status, or `spare` if it gave none.
    #[inline]
    pub(super) fn status_or(&self, status: Statuses, spare: &mut Status) -> Statuses {
        if self.ignores(status) { spare.address() } else { status }
    }

    pub(super) fn status_in(&self, statuses: Statuses, index: usize) -> Statuses {
        statuses.wrapping_add(index * self.abi.status_len)
    }

    /// The bytes that a transfer of `requested` bytes moved.
    ///
    /// # Safety
    /// `status` must be null, or that of a transfer that succeeded.
    #[inline]
    pub(crate) unsafe fn bytes_moved(&self, status: Statuses, requested: i64) -> i64 {
        // MPI may leave the status of an empty transfer alone. MPICH takes a null one in some calls.
        if requested <= 0 || status.is_null() {
            return requested;
        }
        // SAFETY: the caller's promise, with this ABI's offset.
        let stated =
            self.abi.status_bytes_at.map(|at| unsafe { status.add(at).cast::<i64>().read_unaligned() });
        // That field is private, so it is believed only where it says that all went well.
        if stated == Some(requested) && requested < 1 << 32 {
            return requested;
        }
        let mut bytes = 0;
        // SAFETY: the caller's promise. Every implementation keeps the count in bytes, whatever the datatype.
        let asked = ok(unsafe { (self.call.PMPI_Get_elements_x)(status, self.byte, &raw mut bytes) });
        asked.map(|()| bytes).filter(|bytes| (0..=requested).contains(bytes)).unwrap_or(requested)
    }

    /// # Safety
    /// `status` must be one of a list whose call failed, so that MPI has set its error field.
    pub(super) unsafe fn error_in(&self, status: Statuses) -> c_int {
        // SAFETY: the caller's promise, with this ABI's offset.
        unsafe { status.add(self.abi.status_error_at).cast::<c_int>().read() }
    }
}
