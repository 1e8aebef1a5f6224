//! Asks MPI about datatypes, and the views that are made of them.

use super::api::{Mpi, ok};
use super::datatype::Datatype;
use super::handle::Handle;
use super::view::View;

impl Mpi {
    /// `None` for the null type, which a call that moves nothing may be given, and which no query survives.
    ///
    /// # Safety
    /// MPI must just have accepted `handle` as a datatype.
    #[inline]
    pub(super) unsafe fn datatype(&self, handle: Handle) -> Option<Datatype> {
        let handle =
            Some(self.trim(handle)).filter(|&handle| handle.0 != 0 && handle != self.datatype_null)?;
        // SAFETY: the caller's promise.
        self.predefined_types.get(handle).or_else(|| unsafe { self.ask_about(handle) })
    }

    #[inline(never)]
    unsafe fn ask_about(&self, handle: Handle) -> Option<Datatype> {
        let (mut size, mut extent, mut number) = (0, 0, 0);
        // SAFETY: the handle is a datatype's, and every result has room.
        unsafe {
            ok((self.call.PMPI_Type_size_x)(handle, &raw mut size))?;
            ok((self.call.PMPI_Type_get_extent_x)(handle, &mut 0, &raw mut extent))?;
            // The older query is an error on a type that was made with large counts.
            ok(match self.large_envelope {
                Some(envelope) => envelope(handle, &mut 0, &mut 0, &mut 0, &mut 0, &raw mut number),
                None => (self.call.PMPI_Type_get_envelope)(handle, &mut 0, &mut 0, &mut 0, &raw mut number),
            })?;
        }
        let datatype = Datatype { size, extent, combiner: self.abi.combiner(number) };
        self.predefined_types.insert(handle, datatype);
        Some(datatype)
    }

    /// # Safety
    /// MPI must just have accepted these as the arguments of `MPI_File_set_view`.
    pub(super) unsafe fn view(&self, start: i64, unit: Handle, layout: Handle) -> Option<View> {
        let (mut first_byte, mut span) = (0, 0);
        // SAFETY: the caller's promise. The null type gets no further than `datatype`.
        unsafe {
            let (unit, tile) = (self.datatype(unit)?, self.datatype(layout)?);
            ok((self.call.PMPI_Type_get_true_extent_x)(layout, &raw mut first_byte, &raw mut span))?;
            View::new(start, unit, tile, [first_byte, span])
        }
    }
}
