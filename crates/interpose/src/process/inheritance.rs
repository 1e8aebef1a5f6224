//! Carries tracing into a child whose environment was made afresh, as by `env -i`.
//!
//! The child gets our variables after its own, and takes them out again before its `main` runs.

use std::ffi::{CStr, CString, c_char};

use once_cell::race::OnceBox;

use super::settings::Environment;
use crate::sys::dynlink;

/// Its value is the number of variables after it that were added.
const ADDED: &str = "IOTRACE_ADDED";
const PRELOAD: &str = "LD_PRELOAD";

struct Inheritance {
    /// Each is `NAME=value`.
    variables: Vec<&'static CStr>,
    library: &'static [u8],
}

/// Set only where the library was preloaded.
static INHERITANCE: OnceBox<Inheritance> = OnceBox::new();

/// At start-up, once `environment` has all that children need.
pub(crate) fn keep(environment: &Environment) {
    if is_preloaded_by(environment) {
        let is_ours = |entry: &&CStr| {
            entry.to_bytes().starts_with(b"IOTRACE_") && !entry.to_bytes().starts_with(ADDED.as_bytes())
        };
        let variables = environment.entries().filter(is_ours).collect();
        let _ = INHERITANCE.set(Box::new(Inheritance { variables, library: dynlink::own_path() }));
    }
}

/// Whether a parent added our variables to this process's environment.
pub(crate) fn was_added_to(environment: &Environment) -> bool {
    environment.get(ADDED).is_some()
}

/// Takes out what a parent added, or else only the word of that.
pub(crate) fn remove_added(environment: &mut Environment, keeps_variables: bool) {
    let count = environment.get(ADDED).and_then(|count| str::from_utf8(count).ok()?.parse().ok());
    environment.remove_from(ADDED, count.filter(|_| !keeps_variables).unwrap_or(0));
}

/// The loader takes the last of several such variables.
fn preloads(environment: &Environment) -> Option<&'static [u8]> {
    environment
        .entries()
        .rev()
        .find_map(|entry| entry.to_bytes().strip_prefix(PRELOAD.as_bytes())?.strip_prefix(b"="))
}

pub(crate) fn is_preloaded_by(environment: &Environment) -> bool {
    let own_name = iotrace_live::system::base_name(dynlink::own_path());
    let is_ours = |entry: &[u8]| {
        !entry.is_empty() && entry.ends_with(own_name) || entry.windows(10).any(|name| name == b"libiotrace")
    };
    preloads(environment).is_some_and(|list| list.split(|byte| b": ".contains(byte)).any(is_ours))
}

/// Our path, if it can stand in a list of preloads wherever the child starts.
pub(crate) fn library() -> Option<&'static [u8]> {
    let library = INHERITANCE.get()?.library;
    (library.starts_with(b"/") && !library.iter().any(|byte| b": ".contains(byte))).then_some(library)
}

/// An environment with our variables after its own.
pub(crate) struct Extended {
    entries: Vec<*const c_char>,
    _owned: [CString; 2],
}

impl Extended {
    pub(crate) fn list(&self) -> *const *const c_char {
        self.entries.as_ptr()
    }
}

pub(crate) fn extend(given: &Environment, library: &[u8]) -> Option<Extended> {
    let variables = &INHERITANCE.get()?.variables;
    let own = preloads(given).filter(|list| !list.is_empty());
    let list =
        Vec::from_iter(own.into_iter().chain((!is_preloaded_by(given)).then_some(library))).join(&b':');
    let owned = [
        CString::new(format!("{ADDED}={}", variables.len() + 1)).ok()?,
        CString::new([PRELOAD.as_bytes(), b"=", &list].concat()).ok()?,
    ];
    let ours = owned.iter().map(|entry| entry.as_ptr()).chain(variables.iter().map(|entry| entry.as_ptr()));
    let entries = given.entries().map(CStr::as_ptr).chain(ours).chain([std::ptr::null()]).collect();
    Some(Extended { entries, _owned: owned })
}
