//! Finds the real functions of libraries that we don't link, such as MPI and HDF5.
//!
//! They may be loaded late, privately (`RTLD_LOCAL`, as Python does), or several times over. Looking one up
//! keeps `errno`, pins no library, and keeps the program's `dlerror` text unless several objects define the name.

use std::ffi::CStr;

use super::library::Library;
use super::scope::{self, Objects};

/// `real!(NAME: TYPE)` is the function that the program would have called without us, as an `Option<TYPE>`.
///
/// Where it is `None`, the wrapper returns that library's error value. `TYPE` must be the function's own type.
macro_rules! real {
    ($name:ident: $type:ty) => {
        $crate::sys::dynlink::real!($name: $type, $crate::sys::dynlink::next)
    };
    ($name:ident: $type:ty, $find:expr) => {
        $crate::sys::dynlink::real!(@named stringify!($name), $type, $find)
    };
    (@named $name:expr, $type:ty, $find:expr) => {{
        static CELL: $crate::sys::dynlink::CachedAddress = $crate::sys::dynlink::CachedAddress::new();
        const NAME: &::std::ffi::CStr = $crate::sys::dynlink::c_name(concat!($name, "\0"));
        // SAFETY: the address is that of the function of this name, whose type the caller states.
        CELL.get(|| $find(NAME)).map(|address| unsafe { ::std::mem::transmute::<usize, $type>(address) })
    }};
}
pub(crate) use real;

/// Declares a table of functions that we call ourselves, and its `load`, which needs all of them.
macro_rules! functions {
    ($(#[$doc:meta])* $table:ident { $(fn $name:ident($($type:ty),*) -> $result:ty;)* }) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        pub(crate) struct $table {
            $(pub(crate) $name: unsafe extern "C-unwind" fn($($type),*) -> $result,)*
        }

        impl $table {
            pub(crate) fn load(library: &$crate::sys::dynlink::Library) -> Option<Self> {
                // SAFETY: each type is that of the function in the library's headers.
                unsafe { Some(Self { $($name: library.function(const { $crate::sys::dynlink::c_name(concat!(stringify!($name), "\0")) })?,)* }) }
            }
        }
    };
}
pub(crate) use functions;

/// The next definition of `name` after ours: in the global scope, or else in a privately loaded library.
#[cold]
#[inline(never)]
pub(crate) fn next(name: &CStr) -> Option<(&'static Library, usize)> {
    let definitions: Vec<_> = Objects::with(|objects| {
        Some(objects.after_us().filter_map(|object| object.definition(name, None)).collect())
    })?;
    let address = match definitions[..] {
        // With nothing to choose from, the loader is not asked: it would forget the program's `dlerror` text.
        [only] => only,
        _ => scope::next_global(name, None).or(definitions.first().copied())?,
    };
    Objects::with(|objects| Some((Library::of(objects.holding(address)?), address)))
}
