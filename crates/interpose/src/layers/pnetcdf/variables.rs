//! Calls that define a variable, or look one up.

use std::ffi::c_int;

use iotrace_counters::Layer;

use super::api::SUCCESS;
use super::{Pnetcdf, wrap_pnetcdf};
use crate::layers::library_layer::timed;

wrap_pnetcdf! {
    fn ncmpi_def_var(file: c_int, name: usize, datatype: c_int, rank: c_int, dimensions: usize, id: *mut c_int) = |real| open(file, id, real);
    fn ncmpi_inq_varid(file: c_int, name: usize, id: *mut c_int) = |real| open(file, id, real);
}

/// # Safety
/// If `real` succeeds, it has stored the variable's id at `id`, unless that is null.
unsafe fn open(file: c_int, id: *const c_int, real: &dyn Fn() -> c_int) -> c_int {
    let Some((pnetcdf, file)) = Pnetcdf::file(file).filter(|_| !id.is_null()) else { return real() };
    timed(Layer::PNETCDF_VAR, Some(file.target), real, |status, ended| {
        // SAFETY: as the caller promises.
        match (status == SUCCESS).then(|| file.variable(&pnetcdf.api, unsafe { *id }, &ended)).flatten() {
            Some(variable) => ended.record(variable.target, |entry| entry.open()),
            None => file.count_failure(ended),
        }
    })
}
