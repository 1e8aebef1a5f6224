//! The functions of PnetCDF that we call ourselves.

use std::ffi::{CStr, c_char, c_int};

use iotrace_counters::Direction;

use crate::layers::library_layer::answer;
use crate::sys::dynlink::functions;

pub(super) const SUCCESS: c_int = 0;
/// `NC_ERANGE`: some value did not fit its type, but all were moved.
pub(super) const OUT_OF_RANGE: c_int = -60;

/// Above `NC_MAX_NAME` and its NUL.
const NAME_ROOM: usize = 1024;

functions! {
    Api {
        fn ncmpi_inq_dimlen(c_int, c_int, *mut i64) -> c_int;
        fn ncmpi_inq_get_size(c_int, *mut i64) -> c_int;
        fn ncmpi_inq_libvers() -> *const c_char;
        fn ncmpi_inq_put_size(c_int, *mut i64) -> c_int;
        fn ncmpi_inq_unlimdim(c_int, *mut c_int) -> c_int;
        fn ncmpi_inq_var(c_int, c_int, *mut c_char, *mut c_int, *mut c_int, *mut c_int, *mut c_int) -> c_int;
        fn ncmpi_inq_varndims(c_int, c_int, *mut c_int) -> c_int;
    }
}

/// What a file's header says of a variable.
pub(super) struct Definition {
    pub(super) name: Vec<u8>,
    pub(super) element_bytes: u64,
    pub(super) dimensions: Vec<c_int>,
}

impl Api {
    /// Such as `1.12.3`.
    pub(super) fn version(&self) -> &[u8] {
        // SAFETY: the result is a string constant: the version, then a date.
        let text = unsafe { CStr::from_ptr((self.ncmpi_inq_libvers)()) };
        text.to_bytes().split(|&byte| byte == b' ').next().unwrap_or_default()
    }

    /// All that this rank has moved since it opened `file`, the header included.
    pub(super) fn bytes_moved(&self, file: c_int, direction: Direction) -> Option<i64> {
        // SAFETY: fills in one offset.
        answer(|bytes| unsafe {
            direction.pick(self.ncmpi_inq_get_size, self.ncmpi_inq_put_size)(file, bytes)
        })
    }

    pub(super) fn length(&self, file: c_int, dimension: c_int) -> Option<u64> {
        // SAFETY: fills in one offset.
        answer(|length| unsafe { (self.ncmpi_inq_dimlen)(file, dimension, length) })?.try_into().ok()
    }

    pub(super) fn unlimited_dimension(&self, file: c_int) -> Option<c_int> {
        // SAFETY: fills in one id.
        answer(|dimension| unsafe { (self.ncmpi_inq_unlimdim)(file, dimension) })
    }

    pub(super) fn definition(&self, file: c_int, variable: c_int) -> Option<Definition> {
        // SAFETY: fills in one number.
        let rank = answer(|rank| unsafe { (self.ncmpi_inq_varndims)(file, variable, rank) })?;
        let (mut name, mut dimensions) = (vec![0_u8; NAME_ROOM], vec![0; rank.try_into().ok()?]);
        // SAFETY: there is room for the name and for each dimension.
        let datatype = answer(|datatype| unsafe {
            (self.ncmpi_inq_var)(
                file,
                variable,
                name.as_mut_ptr().cast(),
                datatype,
                &mut 0,
                dimensions.as_mut_ptr(),
                &mut 0,
            )
        })?;
        name.truncate(name.iter().position(|&byte| byte == 0)?);
        // By `nc_type`, from `NC_NAT` to `NC_UINT64`.
        let sizes = [0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8];
        Some(Definition { name, element_bytes: *sizes.get(usize::try_from(datatype).ok()?)?, dimensions })
    }
}
