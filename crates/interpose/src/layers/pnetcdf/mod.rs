//! PnetCDF: files and variables. Its queries are local, and report a failure only by their result.
#![allow(unsafe_code)]

mod access;
mod api;
mod files;
mod open_file;
mod operation;
mod requests;
mod symbols;
mod variables;

use std::ffi::c_int;
use std::sync::Arc;

use iotrace_counters::Layer;
use iotrace_logfmt::topic;

use self::api::Api;
use self::open_file::OpenFile;
use super::library_layer::{Copies, Handles};
use crate::process::{counting, facts};
use crate::sys::dynlink::{CachedWhileLoaded, DuplicateLibraries, Library};

/// `NC_ENOTBUILT`: the result where there is no PnetCDF to call.
const ABSENT: c_int = -128;

pub(super) static COPIES: Copies =
    Copies::new(Layer::PNETCDF_FILE, DuplicateLibraries::new(c"ncmpi_inq_libvers", b"ncmpi_"));

/// The traced library, and its open files by id.
struct Pnetcdf {
    api: Api,
    files: Handles<c_int, Arc<OpenFile>>,
}

impl Pnetcdf {
    /// `None` where calls are only to be passed on.
    fn traced() -> Option<&'static Self> {
        static TRACED: CachedWhileLoaded<Option<Pnetcdf>> = CachedWhileLoaded::new();
        let find = || COPIES.loaded.library(0).map(|library| (library, Self::load(library)));
        counting::is_on().then(|| TRACED.get(find)?.as_ref())?
    }

    fn load(library: &Library) -> Option<Self> {
        let api = Api::load(library)?;
        facts::note(topic::VERSION, b"PnetCDF", api.version());
        Some(Self { api, files: Handles::default() })
    }

    /// An open file that is not excluded.
    fn file(id: c_int) -> Option<(&'static Self, Arc<OpenFile>)> {
        Self::traced().and_then(|pnetcdf| Some((pnetcdf, pnetcdf.files.get(id)?)))
    }
}

/// Exports a function. The body gets a closure that makes the real call, and returns what that returned.
/// It may rely on whatever the function's own contract promises of its arguments.
macro_rules! wrap_pnetcdf {
    ($(fn $name:ident($($argument:ident: $type:ty),*) = |$real:ident| $body:expr;)*) => {$(
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($argument: $type),*) -> c_int {
            let found = $crate::sys::dynlink::real!($name: unsafe extern "C-unwind" fn($($type),*) -> c_int, |name| $crate::layers::pnetcdf::COPIES.loaded.next(0, name));
            let Some(found) = found else { return $crate::layers::pnetcdf::ABSENT };
            // SAFETY: the program's own arguments.
            let $real = &|| unsafe { found($($argument),*) };
            // SAFETY: the body asks no more of the arguments than the real function does.
            unsafe { $body }
        }
    )*};
}
use wrap_pnetcdf;
