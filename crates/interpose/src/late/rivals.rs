//! Keeps several copies of one library apart.
//!
//! Once a call has reached our wrapper, nothing tells which copy it was meant for: after a tail call, not even
//! the return address. So the wrappers serve the first copy alone, and as soon as another is loaded, the
//! references that were meant for it are pointed straight at it.

use std::ffi::CStr;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::elf::{self, Object};
use super::references::Reference;
use super::scope::{self, Objects};
use super::{Library, next};

/// The copies of one library.
pub(crate) struct Rivals {
    /// A function that every copy defines, and that no tool wraps.
    pub(super) marker: &'static CStr,
    /// What the names of all its functions start with.
    prefix: &'static [u8],
    /// How many objects had ever been loaded when we last looked, and how many of them were copies.
    /// Relaxed: the loader runs one initialiser at a time.
    examined: AtomicU64,
    copies: AtomicU64,
}

impl Rivals {
    pub(crate) const fn new(marker: &'static CStr, prefix: &'static [u8]) -> Self {
        Self { marker, prefix, examined: AtomicU64::new(0), copies: AtomicU64::new(0) }
    }

    /// The copy that our wrappers serve.
    pub(crate) fn first(&self) -> Option<&'static Library> {
        Library::built_in()
            .or_else(|| Objects::with(|objects| Some(Library::of(self.copies(objects).next()?))))
    }

    /// Like [`next`], but never in another copy than the first.
    #[cold]
    pub(crate) fn next(&self, name: &CStr) -> Option<(&'static Library, usize)> {
        let in_tool = next(name).filter(|(library, _)| !library.defines(self.marker));
        match Library::built_in() {
            None if in_tool.is_some() => in_tool,
            _ => self.first().and_then(|first| Some((first, first.symbol(name)?))),
        }
    }

    /// To be called when objects have been loaded, before any of their code runs. Tells whether any was diverted.
    pub(crate) fn divert_newcomers(&self) -> bool {
        let (mut loaded, mut ever_loaded) = (0, 0);
        let examined = self.examined.load(Relaxed);
        elf::each_loaded(|info| {
            (loaded, ever_loaded) = (loaded + 1, info.dlpi_adds);
            if ever_loaded == examined { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if self.examined.swap(ever_loaded, Relaxed) == ever_loaded {
            return false;
        }
        // New objects are at the end of the list. Most processes never get further than this count.
        let known = (loaded as u64).saturating_sub(ever_loaded - examined) as usize;
        let mut place = 0;
        elf::each_loaded(|info| {
            if place >= known && Object::new(info).definition(self.marker, None).is_some() {
                self.copies.fetch_add(1, Relaxed);
            }
            place += 1;
            ControlFlow::Continue(())
        });
        self.copies.load(Relaxed) + u64::from(Library::built_in().is_some()) > 1 && self.divert_from(known)
    }

    #[cold]
    fn divert_from(&self, known: usize) -> bool {
        // The loader is at work in this thread, so no object goes away.
        let objects = Objects::loaded();
        let others: Vec<_> = self.copies(&objects).skip(Library::built_in().is_none().into()).collect();
        let Some(ours) = objects.iter().find(|object| object.is_ours()) else { return false };
        let mut diverted = false;
        for caller in objects.iter().skip(known).filter(|_| !others.is_empty()) {
            for reference in caller.references(self.prefix).filter(|reference| reference.leads_to(ours)) {
                let meant = meant_by(&objects, caller, &reference);
                if let Some(meant) = meant.filter(|&address| others.iter().any(|other| other.holds(address)))
                {
                    diverted |= reference.point_at(meant);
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
    let (name, version) = (reference.name, reference.version);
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
