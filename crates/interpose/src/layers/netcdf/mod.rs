//! netCDF-C: files and variables, classic and netCDF-4, serial and parallel.
//!
//! In a parallel netCDF-4 file, many of its queries read metadata or talk to other ranks. [`api`] has those that
//! are safe for one rank to ask alone.
#![allow(unsafe_code)]

mod api;
mod files;
mod function;
mod open_file;
mod symbols;
mod variables;

use std::ffi::c_int;
use std::sync::Arc;

use iotrace_counters::Layer;
use iotrace_logfmt::topic;

use self::api::Api;
use self::function::Function;
use self::open_file::OpenFile;
use super::library_layer::{Copies, Handles};
use crate::process::{counting, facts};
use crate::sys::c_string;
use crate::sys::dynlink::{CachedWhileLoaded, DuplicateLibraries, Library, MAX_COPIES};

pub(super) static COPIES: Copies =
    Copies::new(Layer::NETCDF_FILE, DuplicateLibraries::new(c"nc_inq_format", b"nc_"));

/// The arguments of a call. None of the wrapped functions has more, or any that is not an integer or a pointer.
type Arguments = [usize; 7];

/// Makes the real call. Its result is an `int`, unless another library has a function of that name.
type Real<'call> = &'call dyn Fn() -> usize;

/// A copy of the library, and its open files.
struct Netcdf {
    api: Api,
    /// By [`file_number`].
    files: Handles<c_int, Arc<OpenFile>>,
}

/// The upper half of a group's id says which file it is in.
fn file_number(group: c_int) -> c_int {
    group >> 16
}

impl Netcdf {
    /// `None` where calls are only to be passed on.
    fn traced(copy: usize) -> Option<&'static Self> {
        static TRACED: [CachedWhileLoaded<Option<Netcdf>>; MAX_COPIES] =
            [const { CachedWhileLoaded::new() }; _];
        let find = || COPIES.loaded.library(copy).map(|library| (library, Self::load(library)));
        counting::is_on().then(|| TRACED[copy].get(find)?.as_ref())?
    }

    fn load(library: &Library) -> Option<Self> {
        let api = Api::load(library)?;
        facts::note(topic::VERSION, b"NetCDF", api.version());
        Some(Self { api, files: Handles::default() })
    }

    /// Makes the real call, and counts it if it is on a traced file.
    ///
    /// # Safety
    /// `arguments` are those of a call of that `function`.
    unsafe fn call(&self, function: Function, arguments: Arguments, real: Real) -> usize {
        let (group, [path, mode, ..]) = (arguments[0] as c_int, arguments);
        let file = || self.files.get(file_number(group));
        // SAFETY: as the caller promises.
        let result = unsafe {
            match function {
                Function::Open { how, id_at } => {
                    Some(self.open(c_string(path as _), mode as c_int, how, arguments[id_at], real))
                }
                Function::Close => file().map(|file| self.close(group, &file, real)),
                Function::OnFile(action) => file().map(|file| file.act(action, real)),
                Function::MeasureDimension { length_at } => {
                    file().map(|file| file.watch_length(arguments, length_at, real))
                }
                Function::OpenVariable { id_at } => {
                    file().map(|file| self.open_variable(&file, group, arguments[id_at], real))
                }
                Function::SetAccess => file().map(|file| self.set_access(&file, arguments, real)),
                Function::Transfer(direction, form) => {
                    file().map(|file| self.transfer(&file, direction, form, arguments, real))
                }
            }
        };
        result.unwrap_or_else(real)
    }
}
