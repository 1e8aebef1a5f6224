//! Several copies of one library in a process.
//!
//! Once a call has reached our wrapper, nothing tells which copy it was meant for: after a tail call, not even
//! the return address. So a wrapper serves one copy alone. Those with the library's own names serve the first. As soon
//! as another is loaded, the references that were meant for it are pointed at a further set of wrappers, named
//! `iotrace_copy1_…` and so on, or straight at the copy if there is no set left.

use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::elf::{Object, Reference};
use super::library::Library;
use super::lookup::next;
use super::new_objects::NewObjects;
use super::scope::{self, Objects};
use super::static_library::StaticSymbol;
use crate::sys::AtomicRef;

/// How many sets of wrappers a library can have.
pub(crate) const MAX_COPIES: usize = 3;

/// The copies of one library.
pub(crate) struct DuplicateLibraries {
    /// A function that every copy defines, and that no tool wraps.
    marker: &'static CStr,
    /// What the names of all its functions start with.
    prefix: &'static [u8],
    /// How many copies have ever been loaded. Relaxed: the loader runs one initialiser at a time.
    copies: AtomicU64,
    /// The copies that the further sets of wrappers serve.
    later: [AtomicRef<Library>; MAX_COPIES - 1],
}

impl DuplicateLibraries {
    pub(crate) const fn new(marker: &'static CStr, prefix: &'static [u8]) -> Self {
        Self { marker, prefix, copies: AtomicU64::new(0), later: [const { AtomicRef::new() }; _] }
    }

    /// The copy that the set of wrappers with this number serves.
    pub(crate) fn library(&self, copy: usize) -> Option<&'static Library> {
        match copy.checked_sub(1) {
            None => self.first(),
            Some(later) => self.later[later].get().filter(|library| library.is_loaded()),
        }
    }

    fn first(&self) -> Option<&'static Library> {
        self.static_library()
            .or_else(|| Objects::with(|objects| Some(Library::of(self.copies(objects).next()?))))
    }

    fn static_library(&self) -> Option<&'static Library> {
        Library::static_library().filter(|library| library.symbol(self.marker).is_some())
    }

    /// Sends the table's calls to our wrappers, unless they already serve another copy.
    pub(crate) fn serve_static(&self, symbols: &'static [StaticSymbol]) {
        // Without a static copy, the table leads to the shared one, and so to our wrappers already.
        let is_present =
            symbols.iter().any(|symbol| symbol.name() == self.marker && symbol.address().is_some());
        if !is_present || self.first().is_some() {
            return;
        }
        Objects::with(|objects| {
            let ours = objects.iter().find(|object| object.is_ours())?;
            Library::add_static(objects.holding(symbols.as_ptr() as usize)?, symbols);
            for symbol in symbols.iter().filter(|symbol| symbol.address().is_some()) {
                ours.definition(symbol.name(), None)
                    .inspect(|&wrapper| symbol.called.store(wrapper, Relaxed));
            }
            Some(())
        });
    }

    /// Like [`next`], but in no other copy than that one.
    #[cold]
    pub(crate) fn next(&self, copy: usize, name: &CStr) -> Option<(&'static Library, usize)> {
        let may_be_in_tool = copy == 0 && self.static_library().is_none();
        let in_tool = may_be_in_tool.then(|| next(name)).flatten();
        let in_library = || self.library(copy).and_then(|library| Some((library, library.symbol(name)?)));
        in_tool.filter(|(library, _)| !library.defines(self.marker)).or_else(in_library)
    }

    /// Corrects the new objects' references to later copies. Tells whether any now passes our wrappers by.
    pub(crate) fn divert(&self, new_objects: &NewObjects) -> bool {
        new_objects.each(|object| {
            if object.current_definition(self.marker).is_some() {
                self.copies.fetch_add(1, Relaxed);
            }
        });
        // Most processes never get further than this count.
        self.copies.load(Relaxed) + u64::from(self.static_library().is_some()) > 1
            && self.divert_references(new_objects)
    }

    #[cold]
    fn divert_references(&self, new_objects: &NewObjects) -> bool {
        // SAFETY: while `new_objects` lives, no object is unloaded.
        let objects = unsafe { Objects::loaded() };
        let others: Vec<_> = self.copies(&objects).skip(self.static_library().is_none().into()).collect();
        let Some(ours) = objects.iter().find(|object| object.is_ours()) else { return false };
        let is_wrapped = |reference: &Reference| {
            reference.name().to_bytes().starts_with(self.prefix) && reference.leads_to(ours)
        };
        let mut is_bypassed = false;
        for caller in objects.iter().skip(new_objects.known).filter(|_| !others.is_empty()) {
            for reference in caller.references().filter(is_wrapped) {
                let Some(meant) = meant_by(&objects, caller, &reference) else { continue };
                let Some(other) = others.iter().find(|other| other.holds(meant)) else { continue };
                let wrapper = self.later_wrapper(ours, Library::of(other), reference.name());
                // SAFETY: the loader would have bound it to `meant`, which the wrapper calls and has the type of.
                // It runs no other initialiser meanwhile.
                is_bypassed |= unsafe { reference.point_at(wrapper.unwrap_or(meant)) } && wrapper.is_none();
            }
        }
        is_bypassed
    }

    /// The wrapper of `name` in the set that serves `library` from now on.
    fn later_wrapper(&self, ours: &Object, library: &'static Library, name: &CStr) -> Option<usize> {
        let serves = |&copy: &usize| self.library(copy).is_some_and(|served| std::ptr::eq(served, library));
        let is_free = |&copy: &usize| self.library(copy).is_none();
        let copy = (1..MAX_COPIES).find(serves).or_else(|| (1..MAX_COPIES).find(is_free))?;
        self.later[copy - 1].replace(Some(library));
        let name =
            CString::new([format!("iotrace_copy{copy}_").as_bytes(), name.to_bytes()].concat()).ok()?;
        ours.current_definition(&name)
    }

    fn copies<'a>(&self, objects: &'a Objects) -> impl Iterator<Item = &'a Object> {
        objects.after_us().filter(|object| object.definition(self.marker, None).is_some())
    }
}

/// What the loader would have bound `reference` to without us: the global scope first, then that of the
/// library whose `dlopen` brought `caller` in.
fn meant_by(objects: &Objects, caller: &Object, reference: &Reference) -> Option<usize> {
    let (name, version) = (reference.name(), reference.version());
    let before_us = || {
        objects
            .iter()
            .take_while(|object| !object.is_ours())
            .find_map(|object| object.definition(name, version))
    };
    // Unlike `dlvsym`, the loader also accepts a definition that has no version.
    let first_global = || objects.holding(scope::next_global(name, None)?)?.definition(name, version);
    before_us()
        .or_else(first_global)
        .or_else(|| scope::next_global(name, Some(version?)))
        .or_else(|| objects.in_scope_of(objects.root_of(caller), name, version))
}
