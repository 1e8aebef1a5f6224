//! The wrappers of descriptor and path calls, by family.
#![allow(unsafe_code)]

pub(crate) mod asynchronous;
mod by_number;
pub(crate) mod call;
mod copy;
pub(crate) mod data;
mod fallbacks;
mod folders;
mod last_look;
mod mappings;
mod metadata;
pub(crate) mod open;
mod space;
mod walks;

pub(crate) use by_number::by_number;
pub(crate) use last_look::before_end;

/// A path that the program passed. It is not read until the kernel has accepted it.
pub(crate) type Path = *const std::ffi::c_char;
/// An argument that is only passed on.
pub(crate) type Opaque = *mut std::ffi::c_void;
