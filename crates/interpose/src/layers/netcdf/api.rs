//! What we ask of netCDF ourselves. No query here reads the file, or makes one rank wait for another.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::ptr::null_mut;

use crate::layers::library_layer::answer;
use crate::sys::dynlink::{Library, functions};

pub(super) const SUCCESS: c_int = 0;

/// Above `NC_MAX_NAME` and its NUL.
const NAME_ROOM: usize = 1024;
/// `NC_MAX_VAR_DIMS`.
const MAX_RANK: usize = 1024;
/// `NC_FORMATX_NC_HDF5`.
const STORED_IN_HDF5: c_int = 2;
/// `NC_CHUNKED`.
const CHUNKED: c_int = 0;
/// `H5Z_FILTER_DEFLATE`.
const DEFLATE: c_uint = 1;

functions! {
    Common {
        fn nc_inq_dimlen(c_int, c_int, *mut usize) -> c_int;
        fn nc_inq_format(c_int, *mut c_int) -> c_int;
        fn nc_inq_format_extended(c_int, *mut c_int, *mut c_int) -> c_int;
        fn nc_inq_libvers() -> *const c_char;
        fn nc_inq_type(c_int, c_int, *mut c_char, *mut usize) -> c_int;
        fn nc_inq_unlimdim(c_int, *mut c_int) -> c_int;
        fn nc_inq_var(c_int, c_int, *mut c_char, *mut c_int, *mut c_int, *mut c_int, *mut c_int) -> c_int;
        fn nc_inq_var_fill(c_int, c_int, *mut c_int, usize) -> c_int;
    }
}

functions! {
    /// What a library with netCDF-4 has.
    Enhanced {
        // The public queries lead here too, but first read all of the variable's attributes.
        fn NC4_inq_var_all(
            c_int, c_int, *mut c_char, *mut c_int, *mut c_int, *mut c_int, usize, usize, usize, usize, usize,
            *mut c_int, *mut usize, *mut c_int, usize, usize, usize, usize, usize
        ) -> c_int;
        fn nc_get_var_chunk_cache(c_int, c_int, *mut usize, usize, usize) -> c_int;
        fn nc_inq_grp_parent(c_int, *mut c_int) -> c_int;
        fn nc_inq_grpname_full(c_int, *mut usize, *mut c_char) -> c_int;
        fn nc_inq_unlimdims(c_int, *mut c_int, *mut c_int) -> c_int;
    }
}

functions! {
    /// What netCDF 4.8 and later have.
    Filters {
        fn nc_inq_var_filter_ids(c_int, c_int, *mut usize, usize) -> c_int;
        fn nc_inq_var_filter_info(c_int, c_int, c_uint, *mut usize, *mut c_uint) -> c_int;
    }
}

pub(super) struct Api {
    common: Common,
    enhanced: Option<Enhanced>,
    filters: Option<Filters>,
}

/// A variable, as its calls name it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct VariableId {
    pub(super) group: c_int,
    pub(super) number: c_int,
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    /// As `nc_inq_format` gives it.
    pub(super) number: c_int,
    pub(super) is_hdf5: bool,
}

pub(super) struct Definition {
    pub(super) name: Vec<u8>,
    pub(super) element_bytes: u64,
    pub(super) dimensions: Vec<c_int>,
}

/// How a variable is stored.
#[derive(Default)]
pub(super) struct Storage {
    pub(super) is_filled: bool,
    /// Empty unless it is chunked.
    pub(super) chunk: Vec<usize>,
    pub(super) filters: usize,
    pub(super) deflate_level: c_uint,
    pub(super) cache_bytes: usize,
}

impl Api {
    pub(super) fn load(library: &Library) -> Option<Self> {
        let (enhanced, filters) = (Enhanced::load(library), Filters::load(library));
        Some(Self { common: Common::load(library)?, enhanced, filters })
    }

    /// Such as `4.9.0`.
    pub(super) fn version(&self) -> &[u8] {
        // SAFETY: the result is a string constant: the version, then a date.
        let text = unsafe { CStr::from_ptr((self.common.nc_inq_libvers)()) };
        text.to_bytes().split(|&byte| byte == b' ').next().unwrap_or_default()
    }

    pub(super) fn format(&self, file: c_int) -> Option<Format> {
        // SAFETY: each fills in integers.
        unsafe {
            let storage = answer(|storage| (self.common.nc_inq_format_extended)(file, storage, &mut 0))?;
            let number = answer(|number| (self.common.nc_inq_format)(file, number))?;
            Some(Format { number, is_hdf5: storage == STORED_IN_HDF5 })
        }
    }

    /// Not for an unlimited dimension of a parallel netCDF-4 file, whose length the ranks must agree on.
    pub(super) fn length(&self, group: c_int, dimension: c_int) -> Option<u64> {
        // SAFETY: fills in one size.
        answer(|length| unsafe { (self.common.nc_inq_dimlen)(group, dimension, length) })
            .map(|length| length as u64)
    }

    /// Those that the variables of `group` can have.
    pub(super) fn unlimited_dimensions(&self, group: c_int, format: Format) -> Option<Vec<c_int>> {
        // SAFETY: each fills in one integer, or as many as it has just announced.
        unsafe {
            if !format.is_hdf5 {
                return Some(vec![answer(|dimension| (self.common.nc_inq_unlimdim)(group, dimension))?]);
            }
            let (api, mut all) = (self.enhanced.as_ref()?, Vec::new());
            let parent = |&group: &c_int| answer(|parent| (api.nc_inq_grp_parent)(group, parent));
            for group in std::iter::successors(Some(group), parent) {
                let count = answer(|count| (api.nc_inq_unlimdims)(group, count, null_mut()))?;
                let mut own = vec![0; count.try_into().ok()?];
                answer(|count| (api.nc_inq_unlimdims)(group, count, own.as_mut_ptr()))?;
                all.extend(own);
            }
            Some(all)
        }
    }

    /// The path of a group below the root.
    fn group_path(&self, group: c_int) -> Option<Vec<u8>> {
        let api = self.enhanced.as_ref()?;
        // SAFETY: the first call gives the length of what the second stores, without its NUL.
        unsafe {
            let length = answer(|length| (api.nc_inq_grpname_full)(group, length, null_mut()))?;
            let mut path = vec![0_u8; length + 1];
            answer(|length| (api.nc_inq_grpname_full)(group, length, path.as_mut_ptr().cast()))?;
            path[length] = b'/';
            (length > 1).then_some(path)
        }
    }

    pub(super) fn definition(&self, id: VariableId, format: Format) -> Option<Definition> {
        let VariableId { group, number } = id;
        let (mut name, mut datatype, mut dimensions) = (vec![0_u8; NAME_ROOM], 0, vec![0; MAX_RANK]);
        let (name_at, list_at) = (name.as_mut_ptr().cast(), dimensions.as_mut_ptr());
        // SAFETY: there is room for the name and for each dimension. A null pointer is skipped.
        let rank = unsafe {
            if format.is_hdf5 {
                let ask = self.enhanced.as_ref()?.NC4_inq_var_all;
                let (no_int, no_size) = (null_mut(), null_mut());
                answer(|rank| {
                    ask(
                        group,
                        number,
                        name_at,
                        &mut datatype,
                        rank,
                        list_at,
                        0,
                        0,
                        0,
                        0,
                        0,
                        no_int,
                        no_size,
                        no_int,
                        0,
                        0,
                        0,
                        0,
                        0,
                    )
                })
            } else {
                answer(|rank| {
                    (self.common.nc_inq_var)(group, number, name_at, &mut datatype, rank, list_at, null_mut())
                })
            }
        };
        name.truncate(name.iter().position(|&byte| byte == 0)?);
        let path = format.is_hdf5.then(|| self.group_path(group)).flatten().unwrap_or_default();
        // SAFETY: fills in one size.
        let element_bytes =
            answer(|size| unsafe { (self.common.nc_inq_type)(group, datatype, null_mut(), size) })?;
        Some(Definition {
            name: [path, name].concat(),
            element_bytes: element_bytes as u64,
            dimensions: dimensions.get(..rank?.try_into().ok()?)?.to_vec(),
        })
    }

    /// # Safety
    /// The variable has `rank` dimensions, and has been read or written. Before that, netCDF has not loaded the sizes
    /// of its chunks, and would follow a null pointer to them.
    pub(super) unsafe fn storage(&self, id: VariableId, format: Format, rank: usize) -> Storage {
        let VariableId { group, number } = id;
        let (mut layout, mut chunk, mut no_fill) = (!CHUNKED, vec![0; rank], 1);
        // SAFETY: as the caller promises. The others are single values, and a null pointer is skipped.
        unsafe {
            let enhanced = self.enhanced.as_ref().filter(|_| format.is_hdf5);
            let (no_name, no_int, chunk_at) = (null_mut(), null_mut(), chunk.as_mut_ptr());
            match enhanced.map(|api| api.NC4_inq_var_all) {
                Some(ask) => ask(
                    group,
                    number,
                    no_name,
                    no_int,
                    no_int,
                    no_int,
                    0,
                    0,
                    0,
                    0,
                    0,
                    &mut layout,
                    chunk_at,
                    &mut no_fill,
                    0,
                    0,
                    0,
                    0,
                    0,
                ),
                None => (self.common.nc_inq_var_fill)(group, number, &mut no_fill, 0),
            };
            let mut storage = Storage { is_filled: no_fill == 0, ..Storage::default() };
            let Some(api) = enhanced.filter(|_| layout == CHUNKED) else { return storage };
            (api.nc_get_var_chunk_cache)(group, number, &mut storage.cache_bytes, 0, 0);
            if let Some(api) = &self.filters {
                (api.nc_inq_var_filter_ids)(group, number, &mut storage.filters, 0);
                let parameters =
                    |count, into| (api.nc_inq_var_filter_info)(group, number, DEFLATE, count, into);
                if answer(|count| parameters(count, null_mut())) == Some(1) {
                    parameters(null_mut(), &mut storage.deflate_level);
                }
            }
            Storage { chunk, ..storage }
        }
    }
}
