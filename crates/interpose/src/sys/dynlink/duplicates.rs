//! Several copies of one library in a process.
//!
//! Once a call has reached our wrapper, nothing tells which copy it was meant for: after a tail call, not even
//! the return address. So the wrappers serve the first copy alone, and as soon as another is loaded, the
//! references that were meant for it are pointed straight at it.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::elf::{Object, Reference};
use super::library::Library;
use super::lookup::next;
use super::new_objects::NewObjects;
use super::scope::{self, Objects};
use super::static_library::StaticSymbol;

/// The copies of one library.
pub(crate) struct DuplicateLibraries {
    /// A function that every copy defines, and that no tool wraps.
    marker: &'static CStr,
    /// What the names of all its functions start with.
    prefix: &'static [u8],
    /// How many copies have ever been loaded. Relaxed: the loader runs one initialiser at a time.
    copies: AtomicU64,
}

impl DuplicateLibraries {
    pub(crate) const fn new(marker: &'static CStr, prefix: &'static [u8]) -> Self {
        Self { marker, prefix, copies: AtomicU64::new(0) }
    }

    /// The copy that our wrappers serve.
    pub(crate) fn first(&self) -> Option<&'static Library> {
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

    /// Like [`next`], but never in another copy than the first.
    #[cold]
    pub(crate) fn next(&self, name: &CStr) -> Option<(&'static Library, usize)> {
        let in_tool = next(name).filter(|(library, _)| !library.defines(self.marker));
        match self.static_library() {
            None if in_tool.is_some() => in_tool,
            _ => self.first().and_then(|first| Some((first, first.symbol(name)?))),
        }
    }

    /// Points the new objects' references to later copies straight at those. Tells whether there were any.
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
        let mut diverted = false;
        for caller in objects.iter().skip(new_objects.known).filter(|_| !others.is_empty()) {
            for reference in caller.references().filter(is_wrapped) {
                let meant = meant_by(&objects, caller, &reference);
                if let Some(meant) = meant.filter(|&address| others.iter().any(|other| other.holds(address)))
                {
                    // SAFETY: the loader would have bound it so, and runs no other initialiser meanwhile.
                    diverted |= unsafe { reference.point_at(meant) };
                }
            }
        }
        diverted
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
