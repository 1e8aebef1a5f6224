//! Where in a file an explicit offset lies. MPI must not be asked, so this is known only for simple views.

use super::api::{Handle, Mpi, ok};

/// A view without gaps, of data as it is in memory.
#[derive(Clone, Copy)]
pub(super) struct View {
    start: i64,
    /// The bytes that offsets count in.
    unit: i64,
}

impl View {
    /// The view of a file that was just opened.
    pub(super) const BYTES: Self = Self { start: 0, unit: 1 };

    /// `None` unless it is that simple.
    ///
    /// # Safety
    /// MPI must just have accepted these as the arguments of `MPI_File_set_view`.
    pub(super) unsafe fn new(
        mpi: &Mpi,
        start: i64,
        unit: Handle,
        layout: Handle,
        encoding: &[u8],
    ) -> Option<Self> {
        // SAFETY: the caller's promise.
        let (unit, tile) = unsafe { (mpi.datatype(unit)?.size, mpi.datatype(layout)?) };
        let (mut first_byte, mut span) = (0, 0);
        // SAFETY: as above, and the type is not the null one.
        ok(unsafe { (mpi.call.PMPI_Type_get_true_extent_x)(layout, &raw mut first_byte, &raw mut span) })?;
        let is_dense = tile.size > 0 && tile.size == tile.extent && tile.size == span;
        // A negative start stands for the shared file pointer.
        (is_dense && start >= 0 && encoding == b"native")
            .then_some(Self { start: start.checked_add(first_byte)?, unit })
    }

    #[inline]
    pub(super) fn byte_at(self, offset: i64) -> Option<i64> {
        offset.checked_mul(self.unit)?.checked_add(self.start)
    }
}
