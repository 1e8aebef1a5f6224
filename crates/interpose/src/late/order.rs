//! The loaded objects as they stand to this library. Nothing here allocates, so it is safe inside any wrapper.

use std::ffi::{CStr, c_int};
use std::ops::ControlFlow;

use super::elf::{self, Object};
use crate::binding::binding;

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
    first(|object| object.current_definition(name).map(|_| object.is_ours())) == Some(true)
}

pub(crate) fn is_ours(address: usize) -> bool {
    holder_of(address).is_some_and(|object| object.is_ours())
}

/// Where the object that holds `address` defines `name`.
pub(crate) fn defined_beside(address: usize, name: &CStr) -> Option<usize> {
    (address != 0).then(|| holder_of(address)?.current_definition(name))?
}

/// For code that is running, and so stays loaded. It takes the loader's lock, which a fork child may have lost, only
/// where an unwinder would take it too.
fn holder_of(address: usize) -> Option<Object> {
    holder_without_lock(address).or_else(|| first(|object| object.holds(address).then_some(*object)))
}

/// `None` before glibc 2.35, and for an object that is mapped with gaps.
fn holder_without_lock(address: usize) -> Option<Object> {
    /// `struct dl_find_object`, with room for what other versions add.
    #[repr(C)]
    #[derive(Default)]
    struct Answer {
        flags: u64,
        start: usize,
        end: usize,
        link_map: usize,
        rest: [usize; 16],
    }
    let function = Some(binding!(_dl_find_object Optional).address()).filter(|&function| function != 0)?;
    let mut answer = Answer::default();
    // SAFETY: that is the function's type. It answers with the start of a mapping, and a link map.
    unsafe {
        let find = std::mem::transmute::<usize, unsafe extern "C" fn(usize, *mut Answer) -> c_int>(function);
        (find(address, &raw mut answer) == 0)
            .then(|| Object::mapped_at(answer.start, elf::read(answer.link_map, 0)))?
    }
}

/// The first answer that a loaded object gives.
fn first<T>(ask: impl Fn(&Object) -> Option<T>) -> Option<T> {
    let mut answer = None;
    elf::each_loaded(|info| {
        answer = ask(&Object::new(info));
        if answer.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    answer
}
