//! Hears of newly loaded objects, and corrects those of their references that the loader bound to the wrong function.
#![allow(unsafe_code)]

use crate::layers::{hdf5, posix};
use crate::sys::dynlink::Newcomers;
use crate::sys::{guard, sanitizer, versions};

/// The start-up code of every shared object calls this hook, which is meant for `gprof`, after the loader has
/// bound the object's references and before its constructors run. Wrapping `dlopen` would be too late, and
/// would change whose search path it uses.
#[unsafe(no_mangle)]
unsafe extern "C" fn __gmon_start__() {
    guard::contained(|| {
        // SAFETY: only initialisers call this hook.
        let Some(newcomers) = (unsafe { Newcomers::take() }) else { return };
        sanitizer::hide_own_calls(&newcomers);
        versions::restore(&newcomers);
        hdf5::divert_other_copies(&newcomers);
        posix::asynchronous::divert_other_liburings(&newcomers);
    });
}
