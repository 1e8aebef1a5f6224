//! The loaded objects as they stand to this library. Nothing here allocates, so it is safe inside any wrapper.

use std::ffi::CStr;

use super::elf::{Object, first_answer};

/// The first answer of an object that was loaded after this library.
pub(super) fn first_answer_after_us<T>(mut ask: impl FnMut(&Object) -> Option<T>) -> Option<T> {
    let mut is_after = false;
    first_answer(|object| {
        if is_after {
            return ask(object);
        }
        is_after = object.is_ours();
        None
    })
}

pub(crate) fn is_defined_after_us(name: &CStr) -> bool {
    first_answer_after_us(|object| object.current_definition(name)).is_some()
}

/// Whether ours is the first of the objects that define `name`.
pub(crate) fn is_first_defined_by_us(name: &CStr) -> bool {
    first_answer(|object| object.current_definition(name).map(|_| object.is_ours())) == Some(true)
}
