//! Gives each caller the version of a function that it was linked with.
//!
//! Our wrappers have no version, so the loader binds a reference of any version to them, and they call the current
//! function. A reference that means another is corrected when its object is loaded. The linker could export
//! versions instead, but not beside the version script that rustc writes.

use std::ffi::CStr;

use super::binding::Binding;
use super::elf::{Object, Reference, first_answer};
use super::new_objects::NewObjects;
use super::order::{first_answer_after_us, is_first_defined_by_us};

/// What the versions of the libraries that define a [`Versioned`] name start with.
const FAMILIES: [&[u8]; 2] = [b"GLIBC_2", b"LIBAIO_"];

/// Declares the static `$row`, which says that several functions go by `$name`.
macro_rules! versioned {
    ($row:ident, $name:ident, $old_wrapper:expr) => {
        #[used]
        #[unsafe(link_section = "iotrace_versions")]
        static $row: $crate::sys::dynlink::versions::Versioned = $crate::sys::dynlink::versions::Versioned {
            binding: $crate::sys::dynlink::binding::Binding::new(
                $crate::sys::dynlink::c_name(concat!(stringify!($name), "\0")),
                $crate::sys::dynlink::binding::Availability::Always,
            ),
            old_wrapper: $old_wrapper,
        };
    };
}
pub(crate) use versioned;

/// A wrapped name that stands for different functions in different versions.
#[repr(C)]
pub(crate) struct Versioned {
    /// Leads to the old function, once a reference has meant it.
    pub(crate) binding: Binding,
    /// A second wrapper, which calls through `binding`. Without one, the old function is called directly.
    pub(crate) old_wrapper: Option<*const ()>,
}

// SAFETY: the pointer is the address of a function.
unsafe impl Sync for Versioned {}

fn all() -> &'static [Versioned] {
    unsafe extern "C" {
        static __start_iotrace_versions: u8;
        static __stop_iotrace_versions: u8;
    }
    let (start, end) = (&raw const __start_iotrace_versions, &raw const __stop_iotrace_versions);
    // SAFETY: the linker puts these two symbols around the section, which holds nothing but such rows.
    unsafe { std::slice::from_raw_parts(start.cast(), (end.addr() - start.addr()) / size_of::<Versioned>()) }
}

/// Corrects the new objects' references that lead to a wrapper of ours and mean another function than it calls.
pub(crate) fn restore(new_objects: &NewObjects) {
    let is_of_family = |version: &CStr| FAMILIES.iter().any(|family| version.to_bytes().starts_with(family));
    new_objects.each(|object| {
        for reference in object.references_by_version(is_of_family) {
            let name = reference.name();
            if let Some(row) = all().iter().find(|row| row.binding.name() == name) {
                // SAFETY: while `new_objects` lives, only this thread changes references.
                unsafe { row.restore(&reference) };
            }
        }
    });
}

impl Versioned {
    /// # Safety
    /// `reference` is to this name, and no other thread is changing references.
    #[cold]
    unsafe fn restore(&self, reference: &Reference) {
        let name = reference.name();
        let Some(meant) = next(name, reference.version()) else { return };
        // A tool that comes before us gets the call, as it would without us.
        let leads_to_us = || {
            let ask = |object: &Object| object.is_ours().then(|| reference.leads_to(object));
            is_first_defined_by_us(name) && first_answer(ask) == Some(true)
        };
        if Some(meant) == next(name, None) || !leads_to_us() {
            return;
        }
        // SAFETY: the loader would have chosen `meant`. A second wrapper has its type, and only libc's
        // functions have one, which stay loaded.
        unsafe {
            let wrapper = self.old_wrapper.filter(|_| self.binding.bind_to(meant));
            reference.point_at(wrapper.map_or(meant, <*const ()>::addr));
        }
    }
}

/// The first definition after ours that suits `version`. Another copy of this library would only pass the call on.
fn next(name: &CStr, version: Option<&CStr>) -> Option<usize> {
    first_answer_after_us(|object| {
        object.definition(name, version).filter(|_| object.current_definition(c"iotrace_instance").is_none())
    })
}
