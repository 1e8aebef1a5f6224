//! The functions of HDF5 that we call ourselves.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use crate::sys::dynlink::{Library, functions};

/// `hid_t`. Negative for a failure.
pub(super) type Id = i64;
/// `herr_t` or `htri_t`. Negative for a failure.
pub(super) type Status = c_int;

/// `H5P_DEFAULT` and `H5S_ALL`.
pub(super) const DEFAULT: Id = 0;

/// `H5S_MAX_RANK`.
pub(super) const MAX_RANK: usize = 32;

functions! {
    /// What every supported HDF5 has.
    Common {
        fn H5Aget_storage_size(Id) -> u64;
        fn H5Dget_access_plist(Id) -> Id;
        fn H5Dget_create_plist(Id) -> Id;
        fn H5Dget_space(Id) -> Id;
        fn H5Dget_type(Id) -> Id;
        fn H5Eauto_is_v2(Id, *mut c_uint) -> Status;
        fn H5Eclear2(Id) -> Status;
        fn H5Eget_auto2(Id, *mut usize, *mut usize) -> Status;
        fn H5Eset_auto2(Id, usize, usize) -> Status;
        fn H5Fget_name(Id, *mut c_char, usize) -> isize;
        fn H5Iget_name(Id, *mut c_char, usize) -> isize;
        fn H5Iget_type(Id) -> c_int;
        fn H5Iis_valid(Id) -> Status;
        fn H5Pclose(Id) -> Status;
        fn H5Pget_chunk(Id, c_int, *mut u64) -> c_int;
        fn H5Pget_chunk_cache(Id, usize, *mut usize, usize) -> Status;
        fn H5Pget_fill_time(Id, *mut c_int) -> Status;
        fn H5Pget_filter2(Id, c_uint, usize, *mut usize, *mut c_uint, usize, usize, usize) -> c_int;
        fn H5Pfill_value_defined(Id, *mut c_int) -> Status;
        fn H5Pget_layout(Id) -> c_int;
        fn H5Pget_nfilters(Id) -> c_int;
        fn H5Pget_virtual_count(Id, *mut usize) -> Status;
        fn H5Pget_virtual_vspace(Id, usize) -> Id;
        fn H5Sclose(Id) -> Status;
        fn H5Sget_regular_hyperslab(Id, *mut u64, *mut u64, *mut u64, *mut u64) -> Status;
        fn H5Sget_select_npoints(Id) -> i64;
        fn H5Sget_select_type(Id) -> c_int;
        fn H5Sget_simple_extent_dims(Id, *mut u64, *mut u64) -> c_int;
        fn H5Sget_simple_extent_npoints(Id) -> i64;
        fn H5Sis_regular_hyperslab(Id) -> Status;
        fn H5Tclose(Id) -> Status;
        fn H5Tequal(Id, Id) -> Status;
        fn H5Tget_size(Id) -> usize;
    }
}

functions! {
    /// What a parallel HDF5 has.
    Parallel {
        fn H5FDdriver_query(Id, *mut u64) -> Status;
        fn H5Pexist(Id, *const c_char) -> Status;
        fn H5Pget(Id, *const c_char, *mut c_void) -> Status;
        fn H5Pget_all_coll_metadata_ops(Id, *mut c_uint) -> Status;
        fn H5Pget_driver(Id) -> Id;
        fn H5Pget_dxpl_mpio(Id, *mut c_int) -> Status;
        fn H5Pget_mpio_actual_io_mode(Id, *mut c_int) -> Status;
        fn H5Pget_mpio_no_collective_cause(Id, *mut u32, *mut u32) -> Status;
    }
}

functions! {
    /// What an HDF5 has that can read whole chunks.
    Direct {
        fn H5Dget_chunk_storage_size(Id, *const u64, *mut u64) -> Status;
    }
}

functions! {
    /// What an HDF5 has that was built with its deprecated functions.
    Deprecated {
        fn H5Eget_auto1(*mut usize, *mut usize) -> Status;
        fn H5Eset_auto1(usize, usize) -> Status;
    }
}

pub(super) struct Api {
    pub(super) common: Common,
    pub(super) parallel: Option<Parallel>,
    pub(super) direct: Option<Direct>,
    deprecated: Option<Deprecated>,
    /// Where HDF5 keeps the list that `H5P_DEFAULT` stands for when a file is opened.
    default_access: Option<usize>,
}

/// The values of `H5I_type_t` that matter here.
#[derive(PartialEq, Eq)]
pub(super) enum IdType {
    File,
    Dataset,
    Other,
}

pub(super) fn version(library: &Library) -> Option<[c_uint; 3]> {
    type Get = unsafe extern "C-unwind" fn(*mut c_uint, *mut c_uint, *mut c_uint) -> Status;
    let (mut major, mut minor, mut release) = (0, 0, 0);
    // SAFETY: that is the function's type, and it fills in three numbers.
    let status =
        unsafe { library.function::<Get>(c"H5get_libversion")?(&mut major, &mut minor, &mut release) };
    (status >= 0).then_some([major, minor, release])
}

impl Api {
    pub(super) fn load(library: &Library) -> Option<Self> {
        const DEFAULT_ACCESS: &CStr = c"H5P_LST_FILE_ACCESS_ID_g";
        Some(Self {
            common: Common::load(library)?,
            parallel: Parallel::load(library),
            direct: Direct::load(library),
            deprecated: Deprecated::load(library),
            default_access: library.variable(DEFAULT_ACCESS),
        })
    }

    /// Runs queries that a connector or a damaged file might refuse. The program's error handler is not called,
    /// and the error stack is empty afterwards, as it was before.
    pub(super) fn quietly<T>(&self, ask: impl FnOnce() -> T) -> T {
        let common = &self.common;
        let (mut is_v2, mut handler, mut data) = (1, 0, 0);
        // SAFETY: the handler is read into two words, and put back by the interface that it was set through.
        unsafe {
            (common.H5Eauto_is_v2)(DEFAULT, &mut is_v2);
            let old = self.deprecated.as_ref().filter(|_| is_v2 == 0);
            let set = |handler, data| match old {
                Some(old) => (old.H5Eset_auto1)(handler, data),
                None => (common.H5Eset_auto2)(DEFAULT, handler, data),
            };
            match old {
                Some(old) => (old.H5Eget_auto1)(&mut handler, &mut data),
                None => (common.H5Eget_auto2)(DEFAULT, &mut handler, &mut data),
            };
            set(0, 0);
            let answer = ask();
            (common.H5Eclear2)(DEFAULT);
            set(handler, data);
            answer
        }
    }

    /// Never fails, whatever the number.
    pub(super) fn is_valid(&self, id: Id) -> bool {
        // SAFETY: takes no pointer.
        id > 0 && unsafe { (self.common.H5Iis_valid)(id) } > 0
    }

    /// Never fails, whatever the number.
    pub(super) fn type_of(&self, id: Id) -> IdType {
        // SAFETY: takes no pointer.
        match unsafe { (self.common.H5Iget_type)(id) } {
            1 => IdType::File,
            5 => IdType::Dataset,
            _ => IdType::Other,
        }
    }

    /// The name by which the file that holds `object` was opened.
    pub(super) fn file_name(&self, object: Id) -> Option<Vec<u8>> {
        // SAFETY: HDF5 documents this function as `name` needs it.
        unsafe { name(self.common.H5Fget_name, object) }
    }

    /// The path of `object` in its file. Unless it was opened by name, HDF5 searches the file for it.
    pub(super) fn path(&self, object: Id) -> Option<Vec<u8>> {
        // SAFETY: HDF5 documents this function as `name` needs it.
        unsafe { name(self.common.H5Iget_name, object) }
    }

    /// The list itself, for an access list that a file was just opened with.
    pub(super) fn access_list(&self, list: Id) -> Option<Id> {
        // SAFETY: the variable is an id, which HDF5 set when it started.
        (list != DEFAULT)
            .then_some(list)
            .or_else(|| self.default_access.map(|at| unsafe { *(at as *const Id) }))
    }
}

/// # Safety
/// `get` writes at most as many bytes as it is told, and returns the length of the whole name.
unsafe fn name(
    get: unsafe extern "C-unwind" fn(Id, *mut c_char, usize) -> isize,
    object: Id,
) -> Option<Vec<u8>> {
    let mut name = vec![0; 256];
    loop {
        // SAFETY: as the caller promises.
        let length = usize::try_from(unsafe { get(object, name.as_mut_ptr().cast(), name.len()) }).ok()?;
        let fits = length < name.len();
        name.resize(length + usize::from(!fits), 0);
        if fits {
            return (length > 0).then_some(name);
        }
    }
}

impl Common {
    /// Runs `ask` on an id that a query made, then closes it.
    ///
    /// # Safety
    /// `close` is HDF5's function for closing ids of that kind.
    pub(super) unsafe fn borrowing<T>(
        id: Id,
        close: unsafe extern "C-unwind" fn(Id) -> Status,
        ask: impl FnOnce(Id) -> Option<T>,
    ) -> Option<T> {
        (id >= 0).then(|| {
            let answer = ask(id);
            // SAFETY: as the caller promises.
            unsafe { close(id) };
            answer
        })?
    }

    /// The size of each dimension of `space`, and the number of its elements.
    pub(super) fn extent(&self, space: Id) -> Option<(Vec<u64>, u64)> {
        let mut sizes = [0; MAX_RANK];
        // SAFETY: no dataspace has more dimensions than that.
        let (rank, points) = unsafe {
            let rank = (self.H5Sget_simple_extent_dims)(space, sizes.as_mut_ptr(), null_mut());
            (rank, (self.H5Sget_simple_extent_npoints)(space))
        };
        Some((sizes.get(..usize::try_from(rank).ok()?)?.to_vec(), points.try_into().ok()?))
    }
}
