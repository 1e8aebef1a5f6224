//! The MPI that the program uses: which ABI it has, and the functions of it that we call ourselves.
//!
//! We call `PMPI_` names straight in its library, so neither our wrappers nor another tool's see those calls.

use std::ffi::{c_char, c_int};

use super::abi::{self, Abi, Predefined};
use super::datatype::PredefinedTypes;
use super::handle::Handle;
use super::hints::Hints;
use super::open_files::OpenFiles;
use super::pending::Pending;
use crate::layers::library_layer::Target;
use crate::sys::dynlink::{self, CachedWhileLoaded, Library};

/// The address of one or more statuses, or the ABI's word for ignoring them.
pub(crate) type Statuses = *mut u8;

pub(crate) const SUCCESS: c_int = 0;

/// `Some` if MPI's return `code` means success.
pub(crate) fn ok(code: c_int) -> Option<()> {
    (code == SUCCESS).then_some(())
}

type CopyAttribute = unsafe extern "C" fn(Handle, c_int, usize, usize, usize, *mut c_int) -> c_int;
type DeleteAttribute = extern "C" fn(Handle, c_int, usize, usize) -> c_int;

type LargeEnvelope =
    unsafe extern "C" fn(Handle, *mut i64, *mut i64, *mut i64, *mut i64, *mut c_int) -> c_int;
type SessionGroup = unsafe extern "C" fn(Handle, *const c_char, *mut Handle) -> c_int;

dynlink::functions! {
    /// What an MPI has that was built with MPI-IO.
    FileInfo {
        fn PMPI_File_get_info(Handle, *mut Handle) -> c_int;
        fn PMPI_Info_free(*mut Handle) -> c_int;
    }
}

dynlink::functions! {
    /// Handles that MPI gives back go into a zeroed [`Handle`], whose low half comes first.
    Functions {
        fn PMPI_Get_library_version(*mut c_char, *mut c_int) -> c_int;
        fn PMPI_Initialized(*mut c_int) -> c_int;
        fn PMPI_Comm_rank(Handle, *mut c_int) -> c_int;
        fn PMPI_Comm_size(Handle, *mut c_int) -> c_int;
        fn PMPI_Comm_idup(Handle, *mut Handle, *mut Handle) -> c_int;
        fn PMPI_Comm_free(*mut Handle) -> c_int;
        fn PMPI_Comm_create_keyval(CopyAttribute, DeleteAttribute, *mut c_int, usize) -> c_int;
        fn PMPI_Comm_free_keyval(*mut c_int) -> c_int;
        fn PMPI_Comm_set_attr(Handle, c_int, usize) -> c_int;
        fn PMPI_Comm_create_errhandler(extern "C" fn(), *mut Handle) -> c_int;
        fn PMPI_Comm_get_errhandler(Handle, *mut Handle) -> c_int;
        fn PMPI_Comm_set_errhandler(Handle, Handle) -> c_int;
        fn PMPI_Errhandler_free(*mut Handle) -> c_int;
        fn PMPI_Group_rank(Handle, *mut c_int) -> c_int;
        fn PMPI_Group_size(Handle, *mut c_int) -> c_int;
        fn PMPI_Group_free(*mut Handle) -> c_int;
        fn PMPI_Ibarrier(Handle, *mut Handle) -> c_int;
        fn PMPI_Issend(*const u8, c_int, Handle, c_int, c_int, Handle, *mut Handle) -> c_int;
        fn PMPI_Irecv(*mut u8, c_int, Handle, c_int, c_int, Handle, *mut Handle) -> c_int;
        fn PMPI_Test(*mut Handle, *mut c_int, Statuses) -> c_int;
        fn PMPI_Get_elements_x(Statuses, Handle, *mut i64) -> c_int;
        fn PMPI_Type_size_x(Handle, *mut i64) -> c_int;
        fn PMPI_Type_get_extent_x(Handle, *mut i64, *mut i64) -> c_int;
        fn PMPI_Type_get_true_extent_x(Handle, *mut i64, *mut i64) -> c_int;
        fn PMPI_Type_get_envelope(Handle, *mut c_int, *mut c_int, *mut c_int, *mut c_int) -> c_int;
        fn PMPI_Info_get_nkeys(Handle, *mut c_int) -> c_int;
        fn PMPI_Info_get_nthkey(Handle, c_int, *mut c_char) -> c_int;
        fn PMPI_Info_get(Handle, *const c_char, c_int, *mut c_char, *mut c_int) -> c_int;
    }
}

pub(crate) struct Mpi {
    pub(super) abi: Abi,
    pub(crate) call: Functions,
    /// This and the next came with MPI 4.
    pub(super) large_envelope: Option<LargeEnvelope>,
    pub(crate) session_group: Option<SessionGroup>,
    pub(super) file_info: Option<FileInfo>,
    pub(crate) comm_world: Handle,
    pub(crate) comm_self: Handle,
    pub(crate) byte: Handle,
    pub(super) datatype_null: Handle,
    pub(super) info_null: Handle,
    pub(super) predefined_types: PredefinedTypes,
    pub(super) files: OpenFiles,
    pub(crate) pending: Pending,
    pub(super) hints: Hints,
}

impl Mpi {
    /// `None` for an MPI that we don't know, and so must ask nothing.
    #[inline]
    pub(crate) fn get() -> Option<&'static Self> {
        static MPI: CachedWhileLoaded<Option<Mpi>> = CachedWhileLoaded::new();
        // Other tools wrap `PMPI_Init`, but have no use for this name.
        let find = || dynlink::next(c"PMPI_Initialized").map(|(library, _)| (library, Self::of(library)));
        MPI.get(find)?.as_ref()
    }

    /// `None` unless `file` is open and traced.
    #[inline(always)]
    pub(super) fn with_file(file: Handle) -> Option<(&'static Self, Target)> {
        Self::get().and_then(|mpi| Some((mpi, mpi.files.target(file)?)))
    }

    /// `None` unless some transfer awaits completion.
    #[inline]
    pub(super) fn with_pending() -> Option<&'static Self> {
        Self::get().filter(|mpi| !mpi.pending.is_empty())
    }

    #[cold]
    fn of(library: &Library) -> Option<Self> {
        let abi = detect(library)?;
        let handle = |predefined| match predefined {
            Predefined::Number(number) => Some(Handle(number)),
            Predefined::Address(name) => library.variable(name).map(Handle),
        };
        // SAFETY: the types are those that the standard gives these functions.
        let (large_envelope, session_group) = unsafe {
            (library.function(c"PMPI_Type_get_envelope_c"), library.function(c"PMPI_Group_from_session_pset"))
        };
        Some(Self {
            abi: *abi,
            call: Functions::load(library)?,
            large_envelope,
            session_group,
            file_info: FileInfo::load(library),
            comm_world: handle(abi.comm_world)?,
            comm_self: handle(abi.comm_self)?,
            byte: handle(abi.byte)?,
            datatype_null: handle(abi.datatype_null)?,
            info_null: handle(abi.info_null)?,
            predefined_types: PredefinedTypes::default(),
            files: OpenFiles::default(),
            pending: Pending::default(),
            hints: Hints::default(),
        })
    }

    /// An argument without the upper half of its register, where handles are narrower. Not for files.
    #[inline]
    pub(super) fn trim(&self, argument: Handle) -> Handle {
        Handle(argument.0 & usize::MAX >> (8 * (size_of::<usize>() - self.abi.handle_len)))
    }

    /// # Safety
    /// `array` must hold more than `index` handles, none of them a file's.
    pub(crate) unsafe fn handle_in(&self, array: *const Handle, index: usize) -> Handle {
        // SAFETY: the caller's promise, with the width that this ABI gives a handle.
        unsafe {
            match self.abi.handle_len {
                4 => Handle(array.cast::<u32>().add(index).read() as usize),
                _ => array.add(index).read(),
            }
        }
    }

    /// # Safety
    /// `comm` must be a communicator.
    pub(super) unsafe fn size_of(&self, comm: Handle) -> Option<u32> {
        let mut size = 0;
        // SAFETY: the caller's promise.
        ok(unsafe { (self.call.PMPI_Comm_size)(comm, &raw mut size) })?;
        size.try_into().ok()
    }

    /// This process's rank, and the number of ranks. Only between `MPI_Init` and the end of `MPI_Finalize`.
    pub(crate) fn rank_and_size(&self) -> Option<(u32, u32)> {
        let mut rank = 0;
        // SAFETY: the communicator is predefined.
        unsafe {
            ok((self.call.PMPI_Comm_rank)(self.comm_world, &raw mut rank))?;
            Some((rank.try_into().ok()?, self.size_of(self.comm_world)?))
        }
    }
}

fn detect(library: &Library) -> Option<&'static Abi> {
    // MPICH 3.0 looks like its successors, but its status has another layout and twice the size.
    if library.is_named(c"libmpich.so.10") {
        return None;
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the function has this type, and may be called at any time. A native library answers -1.
    unsafe {
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        if let Some(version) = library.function::<Version>(c"PMPI_Abi_get_version") {
            version(&raw mut major, &raw mut minor);
        }
    }
    match major {
        1 => Some(&abi::STANDARD),
        2.. => None,
        _ if library.symbol(c"ompi_mpi_comm_world").is_some() => Some(&abi::OPEN_MPI),
        _ => library.symbol(c"MPIR_Dup_fn").map(|_| &abi::MPICH),
    }
}
