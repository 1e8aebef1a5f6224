//! The places where a loaded object keeps the addresses of other objects' functions.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libc::{PROT_READ, PROT_WRITE};

use super::elf::{HIDDEN, Object, linked, read};

const DT_PLTRELSZ: usize = 2;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_VERNEED: usize = 0x6fff_fffe;

/// `Elf64_Rela`: the place, the symbol's index above the type, and an addend.
type Relocation = [usize; 3];

pub(super) struct Reference<'object> {
    pub(super) name: &'object CStr,
    pub(super) version: Option<&'object CStr>,
    holder: &'object Object,
    slot: &'object AtomicUsize,
    /// Whether the loader may bind it only at the first call.
    lazy: bool,
}

impl Object {
    /// Its references to names that start with `prefix`.
    pub(super) fn references(&self, prefix: &[u8]) -> impl Iterator<Item = Reference<'_>> {
        let relocations = move |table, size| {
            let (start, bytes) = self.table(table).zip(self.entries(size).next()).unwrap_or_default();
            (0..bytes / size_of::<Relocation>())
                .map(move |index| (read::<Relocation>(start, index), table == DT_JMPREL))
        };
        let all = relocations(DT_RELA, DT_RELASZ).chain(relocations(DT_JMPREL, DT_PLTRELSZ));
        all.filter_map(move |([place, info, _], lazy)| {
            let (index, slot) = (info >> 32, self.address(place) as *mut usize);
            let name = self.name_of(&self.symbol(index));
            (name.to_bytes().starts_with(prefix) && slot.is_aligned()).then(|| Reference {
                name,
                version: self.needed_version(index),
                holder: self,
                // SAFETY: the loader itself stores a word there, and the slot is aligned.
                slot: unsafe { AtomicUsize::from_ptr(slot) },
                lazy,
            })
        })
    }

    fn needed_version(&self, index: usize) -> Option<&CStr> {
        let number = self.version_number(index) & !HIDDEN;
        // Elf64_Verneed has the distance to its versions at byte 8. Each has its number at 6 and its name at 8.
        let libraries = linked(self.table(DT_VERNEED), 12);
        let mut versions =
            libraries.flat_map(|library| linked(Some(library + read::<u32>(library, 2) as usize), 12));
        let needed = versions.find(|&version| read::<u16>(version, 3) & !HIDDEN == number);
        needed
            .map(|version| self.string(read::<u32>(version, 2) as usize))
            .or_else(|| self.defined_version(number))
    }
}

impl Reference<'_> {
    /// Whether it is bound to `object`, or is not bound yet and may come to be.
    pub(super) fn leads_to(&self, object: &Object) -> bool {
        let now = self.slot.load(Relaxed);
        let is_unbound = || {
            self.lazy
                && self.holder.holds(now)
                && self.holder.definition(self.name, self.version) != Some(now)
        };
        object.definition(self.name, None).is_some_and(|wrapper| now == wrapper || is_unbound())
    }

    /// No code of the holder has run yet, so no other thread reads the slot.
    pub(super) fn point_at(&self, function: usize) -> bool {
        let page_size = rustix::param::page_size();
        let (slot, page_of) = (self.slot.as_ptr() as usize, |address: usize| address & !(page_size - 1));
        // The loader protects only the whole pages of this segment.
        let mut protected = self
            .holder
            .segments(libc::PT_GNU_RELRO)
            .map(|segment| page_of(segment.start)..page_of(segment.end));
        let is_protected = protected.any(|pages| pages.contains(&slot));
        let allow = |access| {
            // SAFETY: the page holds only relocated data, and ends up as read-only as it was.
            !is_protected || unsafe { libc::mprotect(page_of(slot) as *mut c_void, page_size, access) } == 0
        };
        let writable = self.holder.is_writable(slot) && allow(PROT_READ | PROT_WRITE);
        if writable {
            self.slot.store(function, Relaxed);
            allow(PROT_READ);
        }
        writable
    }
}
