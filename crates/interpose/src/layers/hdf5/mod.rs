//! HDF5 1.10 and later: files, datasets and attributes.
//!
//! Every function of HDF5 clears the thread's error stack. So we ask it questions only just before the real
//! call, which would clear the stack anyway, or after that call succeeded: never after a failure.
#![allow(unsafe_code)]

mod api;
mod attributes;
mod closing;
mod collective;
mod dataset;
mod duplicates;
mod files;
mod geometry;
mod maintenance;
mod names;
mod objects;
mod open_file;
mod opening;
mod selection;
mod storage;
mod transfers;

use std::sync::Arc;

use iotrace_logfmt::topic;

use self::api::{Api, Id};
use self::dataset::Dataset;
use self::open_file::OpenFile;
use super::library_layer::Handles;
use crate::process::{counting, facts};
use crate::sys::dynlink::{CachedWhileLoaded, Library, MAX_COPIES};

pub(super) use duplicates::COPIES;

/// A copy of the library, and what we know of its open objects.
struct Hdf5 {
    api: Api,
    /// By id. HDF5 reuses none until `H5close`.
    files: Handles<Id, Arc<OpenFile>>,
    datasets: Handles<Id, Arc<Dataset>>,
    /// For a group or an attribute: the file that it was reached from.
    objects: Handles<Id, Arc<OpenFile>>,
}

impl Hdf5 {
    /// `None` where calls are only to be passed on.
    #[inline]
    fn traced(copy: usize) -> Option<&'static Self> {
        static TRACED: [CachedWhileLoaded<Option<Hdf5>>; MAX_COPIES] =
            [const { CachedWhileLoaded::new() }; _];
        let find = || COPIES.loaded.library(copy).map(|library| (library, Self::load(library)));
        counting::is_on().then(|| TRACED[copy].get(find)?.as_ref())?
    }

    #[cold]
    fn load(library: &Library) -> Option<Self> {
        let version @ [major, minor, release] = api::version(library)?;
        facts::note(topic::VERSION, b"HDF5", format!("{major}.{minor}.{release}").as_bytes());
        // Before 1.10, ids had 32 bits.
        let api = (version >= [1, 10, 0]).then(|| Api::load(library)).flatten();
        if api.is_none() {
            let sentence = "This HDF5 is not supported. What it did is counted in the layers below only.";
            facts::note(topic::BLIND_SPOT, b"unsupported-hdf5", sentence.as_bytes());
        }
        let (files, datasets, objects) = Default::default();
        Some(Self { api: api?, files, datasets, objects })
    }
}

/// Exports a function and, if named, its `_async` twin, which has three leading arguments and a trailing one.
/// The body gets the traced library and a closure that makes the real call, and returns what that returned.
/// It may rely on whatever the function's own contract promises of its arguments.
macro_rules! wrap_hdf5 {
    ($(fn $name:ident $(| $twin:ident)? ($($parameters:tt)*) -> $result:ty = |$hdf5:ident, $real:ident| $body:expr;)*) => {
        $($crate::layers::hdf5::wrap_hdf5!(@both $name [$($twin)?] ($($parameters)*) $result, $hdf5 $real $body);)*
    };
    (@both $name:ident [] $($rest:tt)*) => {
        $crate::layers::hdf5::wrap_hdf5!(@one $name $($rest)*);
    };
    (@both $name:ident [$twin:ident] ($($argument:ident: $type:ty),* $(,)?) $($rest:tt)*) => {
        $crate::layers::hdf5::wrap_hdf5!(@one $name ($($argument: $type),*) $($rest)*);
        $crate::layers::hdf5::wrap_hdf5!(@one $twin (source: usize, function: usize, line: u32, $($argument: $type,)* events: i64) $($rest)*);
    };
    (@one $name:ident ($($argument:ident: $type:ty),* $(,)?) $result:ty, $hdf5:ident $real:ident $body:expr) => {
        $crate::layers::library_layer::export_for_copies! {
            stringify!($name), ($($argument: $type),*) -> $result,
            |copy| {
                use $crate::sys::dynlink::{CachedAddress, MAX_COPIES, c_name};
                static FOUND: [CachedAddress; MAX_COPIES] = [const { CachedAddress::new() }; _];
                let name = const { c_name(concat!(stringify!($name), "\0")) };
                let Some(found) = FOUND[copy].get(|| $crate::layers::hdf5::COPIES.loaded.next(copy, name)) else { return -1 };
                // SAFETY: the function of this name has this type, and gets the program's own arguments.
                let $real = move || unsafe {
                    ::std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) -> $result>(found)($($argument),*)
                };
                #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
                match $crate::layers::hdf5::Hdf5::traced(copy) {
                    // SAFETY: the body asks no more of the arguments than the real function does.
                    Some($hdf5) => unsafe { $body },
                    None => $real(),
                }
            }
        }
    };
}
use wrap_hdf5;
