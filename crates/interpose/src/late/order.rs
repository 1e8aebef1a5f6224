//! The loaded objects as they stand to this library. Nothing here allocates, so it is safe inside any wrapper.

use std::ffi::CStr;
use std::ops::ControlFlow;

use super::elf::{self, Object};

/// Visits the objects that were loaded after this library, in that order.
pub(crate) fn each_after_us(mut visit: impl FnMut(&Object) -> ControlFlow<()>) {
    let mut is_after = false;
    elf::each_loaded(|info| {
        let object = Object::new(info);
        if is_after {
            return visit(&object);
        }
        is_after = object.is_ours();
        ControlFlow::Continue(())
    });
}

pub(crate) fn is_defined_after_us(name: &CStr) -> bool {
    let mut found = false;
    each_after_us(|object| {
        found = object.current_definition(name).is_some();
        if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}

/// Whether ours is the first of the objects that define `name`.
pub(crate) fn is_first_defined_by_us(name: &CStr) -> bool {
    let mut first = None;
    elf::each_loaded(|info| {
        first = Some(Object::new(info)).filter(|object| object.current_definition(name).is_some());
        if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    first.is_some_and(|object| object.is_ours())
}
