//! Exports the 810 data functions, each as a few instructions that need no work from the loader.

use std::ffi::c_int;

use super::access::{CachedFunction, call};

/// Every argument of these functions is an integer or a pointer, and none has more than ten. Taking and passing
/// on ten words therefore suits them all: on both architectures the caller owns the stack above its arguments,
/// and a callee ignores the words that it does not expect.
macro_rules! export {
    ([$($verb:literal)*] $forms:tt $types:tt $ends:tt) => { $(export!(@forms $verb $forms $types $ends);)* };
    (@forms $verb:literal [$($form:literal)*] $types:tt $ends:tt) => { $(export!(@types $verb $form $types $ends);)* };
    (@types $verb:literal $form:literal typed $ends:tt) => {
        export!(@types $verb $form ["" "_text" "_schar" "_uchar" "_short" "_ushort" "_int" "_uint" "_long" "_float"
            "_double" "_longlong" "_ulonglong"] $ends);
    };
    (@types $verb:literal $form:literal [$($type:literal)*] $ends:tt) => { $(export!(@ends $verb $form $type $ends);)* };
    (@ends $verb:literal $form:literal $type:literal [$($end:literal)*]) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("ncmpi_", $verb, "_", $form, $type, $end))]
            unsafe extern "C-unwind" fn wrapper(
                a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize, i: usize, j: usize,
            ) -> c_int {
                static FUNCTION: CachedFunction = CachedFunction::new();
                let name = concat!("ncmpi_", $verb, "_", $form, $type, $end, "\0");
                // SAFETY: the program's own arguments for the function of that name.
                unsafe { call(&FUNCTION, name, [a, b, c, d, e, f, g, h, i, j]) }
            }
        };
    )*};
}

export!(["put" "get"] ["var" "var1" "vara" "vars" "varm" "varn"] typed ["" "_all"]);
export!(["put" "get"] ["vard"] [""] ["" "_all"]);
export!(["iput" "iget" "bput"] ["var" "var1" "vara" "vars" "varm" "varn"] typed [""]);
export!(["mput" "mget"] ["var" "var1" "vara" "vars" "varm"] typed ["" "_all"]);
