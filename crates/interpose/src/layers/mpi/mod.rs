//! MPI and MPI-IO, for whichever implementation the program brings. `docs/mpi.md` describes the behaviour.
//!
//! We ask MPI only about objects that it has just accepted, and never for a position or an offset: Open MPI 4.0
//! divides by zero on those where a view is empty. An MPI that we don't know is asked nothing.
#![allow(unsafe_code)]

mod abi;
mod api;
mod completion;
mod datatype;
mod files;
mod handle;
mod hints;
mod info;
mod open_files;
mod pending;
mod status;
mod transfers;
mod type_queries;
mod view;

pub(crate) use abi::MAX_TEXT_LEN;
pub(crate) use api::{Mpi, SUCCESS, ok};
pub(crate) use handle::Handle;
pub(crate) use status::Status;

/// Exports `MPI_<name>` and `PMPI_<name>`, since bindings and other tools enter by either. In `body`, `real` is
/// the next function of the very name that was called.
///
/// The body may assume what the standard demands of the caller. Arguments that may be narrower than their type
/// here, as handles and counts are in some ABIs, pass through unchanged in their registers.
macro_rules! wrap_mpi {
    ($($name:expr, $arguments:tt => |$real:ident| $body:expr;)*) => {$(
        wrap_mpi!(@as concat!("MPI_", $name), $arguments, $real, $body);
        wrap_mpi!(@as concat!("PMPI_", $name), $arguments, $real, $body);
    )*};
    (@as $symbol:expr, ($($argument:ident: $type:ty),*), $real:ident, $body:expr) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn wrapper($($argument: $type),*) -> std::ffi::c_int {
                type Function = unsafe extern "C-unwind" fn($($type),*) -> std::ffi::c_int;
                let found = $crate::sys::dynlink::real!(@named $symbol, Function, $crate::sys::dynlink::next);
                let Some($real) = found else { return $crate::layers::mpi::NO_FUNCTION };
                // SAFETY: the program's own arguments, for the function that it meant to call.
                unsafe { $body }
            }
        };
    };
}
pub(crate) use wrap_mpi;

/// What a wrapper returns where no MPI has the function: an error class in every ABI.
pub(crate) const NO_FUNCTION: std::ffi::c_int = 16;

/// The size of a datatype, for the libraries on top of MPI.
///
/// # Safety
/// MPI must just have accepted `handle` as a datatype.
pub(crate) unsafe fn datatype_size(handle: usize) -> Option<i64> {
    // SAFETY: the caller's promise.
    unsafe { Mpi::get()?.datatype(Handle(handle)) }.map(|datatype| datatype.size)
}

pub(crate) fn is_null_datatype(handle: usize) -> bool {
    Mpi::get().is_some_and(|mpi| mpi.trim(Handle(handle)) == mpi.datatype_null)
}
