//! Asks about the object that holds an address, where possible without the loader's lock.

use std::ffi::{CStr, c_int};

use super::binding::binding;
use super::elf::{Object, first_answer};

/// # Safety
/// `address` is in code that is running, and so stays loaded.
pub(crate) unsafe fn is_ours(address: usize) -> bool {
    // SAFETY: as the caller promises.
    unsafe { ask_holder(address, |object| Some(object.is_ours())) == Some(true) }
}

/// Where the object that holds `address` defines `name`.
///
/// # Safety
/// `address` is 0, or in code that is running.
pub(crate) unsafe fn defined_beside(address: usize, name: &CStr) -> Option<usize> {
    // SAFETY: as the caller promises.
    (address != 0).then(|| unsafe { ask_holder(address, |object| object.current_definition(name)) })?
}

/// This takes the loader's lock, which a fork child may have lost, only where an unwinder would take it too.
///
/// # Safety
/// The object that holds `address` stays loaded.
unsafe fn ask_holder<T>(address: usize, ask: impl Fn(&Object) -> Option<T>) -> Option<T> {
    // SAFETY: as the caller promises.
    match unsafe { holder_without_lock(address) } {
        Some(object) => ask(&object),
        None => first_answer(|object| object.holds(address).then(|| ask(object)))?,
    }
}

/// `None` before glibc 2.35, and for an object that is mapped with gaps.
///
/// # Safety
/// The object that holds `address` outlives the result.
unsafe fn holder_without_lock(address: usize) -> Option<Object> {
    /// `struct dl_find_object`, with room for what other versions add.
    #[repr(C)]
    #[derive(Default)]
    struct Answer {
        flags: u64,
        start: usize,
        end: usize,
        /// The link map, whose first field is the object's base.
        base: *const usize,
        rest: [usize; 16],
    }
    let function = Some(binding!(_dl_find_object Optional).address()).filter(|&function| function != 0)?;
    let mut answer = Answer::default();
    // SAFETY: that is the function's type. It answers with the start of a mapping, and a link map.
    unsafe {
        let find = std::mem::transmute::<usize, unsafe extern "C" fn(usize, *mut Answer) -> c_int>(function);
        (find(address, &raw mut answer) == 0).then(|| Object::mapped_at(answer.start, *answer.base))?
    }
}
