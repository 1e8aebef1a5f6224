//! Exports the wrapped functions, each as a few instructions that need no work from the loader.
//!
//! All take and pass on the same words. On both architectures the caller owns the stack above its arguments, and a
//! callee ignores the words that it does not expect. That also suits another library's `nc_open`.

use super::function::Function;
use super::{Arguments, COPIES, Netcdf};
use crate::layers::library_layer::export_for_copies;
use crate::sys::dynlink::{self, CachedWhileLoaded, MAX_COPIES};

/// `NC_ENOTBUILT`: the result where there is no function to call.
const ABSENT: usize = -128_isize as usize;

type RealFunction = unsafe extern "C-unwind" fn(usize, usize, usize, usize, usize, usize, usize) -> usize;
type Cached = [CachedWhileLoaded<(RealFunction, Function)>; MAX_COPIES];

/// # Safety
/// `arguments` must start with those of the function `name`, which ends in NUL.
#[inline(never)]
unsafe fn call(cached: &'static Cached, copy: usize, name: &str, arguments: Arguments) -> usize {
    let find = || {
        let (library, address) = COPIES.loaded.next(copy, dynlink::c_name(name))?;
        // SAFETY: that type suits every wrapped function.
        let real = unsafe { std::mem::transmute::<usize, RealFunction>(address) };
        Some((library, (real, Function::of(name.trim_end_matches('\0'))?)))
    };
    let Some(&(real, function)) = cached[copy].get(find) else { return ABSENT };
    let [a, b, c, d, e, f, g] = arguments;
    // SAFETY: the program's own arguments.
    let real = || unsafe { real(a, b, c, d, e, f, g) };
    // SAFETY: as the caller promises.
    Netcdf::traced(copy).map_or_else(real, |netcdf| unsafe { netcdf.call(function, arguments, &real) })
}

macro_rules! export {
    (typed $($stem:literal)*) => {$(
        export!($stem ["" "_text" "_schar" "_uchar" "_ubyte" "_short" "_ushort" "_int" "_uint" "_long" "_float"
            "_double" "_longlong" "_ulonglong" "_string"]);
    )*};
    ($stem:literal [$($end:literal)*]) => {$(
        export_for_copies! {
            concat!("nc_", $stem, $end), (a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize) -> usize,
            |copy| {
                static CACHED: Cached = [const { CachedWhileLoaded::new() }; _];
                // SAFETY: the program's own arguments for the function of that name.
                unsafe { call(&CACHED, copy, concat!("nc_", $stem, $end, "\0"), [a, b, c, d, e, f, g]) }
            }
        }
    )*};
}

export!("create" ["" "_par" "_par_fortran"]);
export!("open" ["" "_par" "_par_fortran"]);
export!("" ["_create" "_create_mp" "_open" "_open_mp" "close" "abort" "redef" "enddef" "_enddef" "sync" "set_fill"]);
export!("" ["def_dim" "def_grp" "inq_dim" "inq_dimlen" "inq_varid" "var_par_access"]);
export!("def_var" ["" "_fill" "_chunking" "_deflate" "_filter"]);
export!(typed "put_att" "put_var" "put_var1" "put_vara" "put_vars" "put_varm");
export!(typed "get_att" "get_var" "get_var1" "get_vara" "get_vars" "get_varm");
