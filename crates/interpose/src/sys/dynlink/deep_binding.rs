//! Libraries that are loaded with `RTLD_DEEPBIND` look in their own dependencies first, and so find libc before us.

use super::elf::Object;
use super::new_objects::NewObjects;
use super::scope::Objects;

/// Points the new objects' references at our wrappers, where those call the very function that the loader would have
/// chosen. Returns whether that holds for all.
pub(crate) fn bind_to_wrappers(new_objects: &NewObjects) -> bool {
    // SAFETY: while `new_objects` lives, no object is unloaded.
    let objects = unsafe { Objects::loaded() };
    let (Some(ours), Some(root)) =
        (objects.iter().find(|object| object.is_ours()), objects.iter().nth(new_objects.known))
    else {
        return true;
    };
    let mut are_all_bound = true;
    for reference in objects.iter().skip(new_objects.known).flat_map(Object::references) {
        let name = reference.name();
        let Some(wrapper) = ours.current_definition(name) else { continue };
        let Some(meant) = objects.in_scope_of(root, name, reference.version()) else { continue };
        // With a tool or another copy of the library beside it, the wrapper may lead elsewhere.
        let is_libcs =
            |object: &&Object| object.is_named(c"libc.so.6") || object.is_named(c"libpthread.so.0");
        let mut definers = objects.after_us().filter(|object| object.current_definition(name).is_some());
        let is_same = definers.next().is_some_and(|first| first.current_definition(name) == Some(meant))
            && definers.all(|other| is_libcs(&other));
        // SAFETY: the wrapper has the type of `meant` and calls it. The loader runs no other initialiser meanwhile.
        are_all_bound &= is_same && unsafe { reference.point_at(wrapper) };
    }
    are_all_bound
}
