//! Dynamic linking: finds the functions that our wrappers stand in front of, and corrects references to them.
//!
//! libc's functions have a [`binding`], which is made at load. Those of other libraries are found on first use, by
//! [`real`]. Both read the loaded objects' own tables, since `dlsym` may call the program's allocator.
#![allow(unsafe_code)]

mod append_only_list;
pub(crate) mod binding;
mod by_address;
mod cache;
pub(crate) mod deep_binding;
mod duplicates;
mod elf;
mod library;
mod lookup;
mod new_objects;
mod order;
pub(crate) mod sanitizer;
mod scope;
mod static_library;
pub(crate) mod versions;

use std::ffi::CStr;

pub(crate) use by_address::{defined_beside, is_ours};
pub(crate) use cache::{CachedAddress, CachedWhileLoaded};
pub(crate) use duplicates::{DuplicateLibraries, MAX_COPIES};
pub(crate) use elf::{DT_GNU_HASH, DT_STRTAB, DT_SYMTAB, each_path, gnu_hash, own_path};
pub(crate) use library::Library;
pub(crate) use lookup::{functions, next, real};
pub(crate) use new_objects::NewObjects;
pub(crate) use order::{is_defined_after_us, is_first_defined_by_us};
pub(crate) use static_library::StaticSymbol;

/// For macros, which can only spell a name as a `str` that ends in NUL.
pub(crate) const fn c_name(name: &str) -> &CStr {
    match CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("a symbol's name must end in its only NUL"),
    }
}
