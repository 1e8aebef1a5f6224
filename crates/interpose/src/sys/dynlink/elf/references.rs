//! The places where a loaded object keeps the addresses of other objects' functions.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libc::{PROT_READ, PROT_WRITE};

use super::symbols::DynamicSymbol;
use super::{Object, read};

const DT_PLTRELSZ: usize = 2;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_RELACOUNT: usize = 0x6fff_fff9;

/// `Elf64_Rela`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Relocation {
    place: usize,
    /// The symbol's index is the upper half.
    info: usize,
    _addend: isize,
}

pub(crate) struct Reference<'object> {
    symbol: DynamicSymbol<'object>,
    got_entry: usize,
    /// Whether the loader may bind it only at the first call.
    lazy: bool,
}

impl Object {
    pub(crate) fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        let in_table = move |table, size, skipped| {
            let (start, bytes) = self.table(table).zip(self.entries(size).next()).unwrap_or_default();
            (skipped..bytes / size_of::<Relocation>()).filter_map(move |row| {
                // SAFETY: the table has that many rows.
                let Relocation { place, info, .. } = unsafe { read(start, row) };
                let (index, got_entry) = (info >> 32, self.address(place));
                (index != 0 && got_entry.is_multiple_of(align_of::<usize>())).then(|| Reference {
                    // SAFETY: a relocation gave the index.
                    symbol: unsafe { DynamicSymbol::new(self, index) },
                    got_entry,
                    lazy: table == DT_JMPREL,
                })
            })
        };
        // Most relocations of a large object name no symbol, and the linker puts those first.
        let without_symbol = self.entries(DT_RELACOUNT).next().unwrap_or(0);
        in_table(DT_RELA, DT_RELASZ, without_symbol).chain(in_table(DT_JMPREL, DT_PLTRELSZ, 0))
    }

    /// Its references that need a `wanted` version, and seldom others. It reads no symbol's name, and so is cheap.
    pub(crate) fn references_by_version(
        &self,
        wanted: impl Fn(&CStr) -> bool,
    ) -> impl Iterator<Item = Reference<'_>> {
        let bit = |number: u16| 1_u64 << (number % 64);
        let versions = self.needed_versions().filter(|(_, name)| wanted(name));
        let numbers = versions.fold(0, |numbers, (number, _)| numbers | bit(number));
        let all = self.references().take_while(move |_| numbers != 0);
        all.filter(move |reference| numbers & bit(reference.symbol.version_number()) != 0)
    }
}

impl Reference<'_> {
    pub(crate) fn name(&self) -> &CStr {
        self.symbol.name()
    }

    pub(crate) fn version(&self) -> Option<&CStr> {
        self.symbol.version()
    }

    /// Relaxed: whichever address a thread finds here is that of a function which is ready to be called.
    fn got_entry(&self) -> &AtomicUsize {
        // SAFETY: the loader itself stores a word there, and the slot is aligned.
        unsafe { AtomicUsize::from_ptr(self.got_entry as *mut usize) }
    }

    /// Whether it is bound to `object`, or is not bound yet and may come to be.
    pub(crate) fn leads_to(&self, object: &Object) -> bool {
        let (now, holder) = (self.got_entry().load(Relaxed), self.symbol.object);
        let is_unbound =
            || self.lazy && holder.holds(now) && holder.definition(self.name(), self.version()) != Some(now);
        object.current_definition(self.name()).is_some_and(|wrapper| now == wrapper || is_unbound())
    }

    /// Returns whether it now leads to `function`.
    ///
    /// # Safety
    /// `function` has the type that the holder expects of this name. No other thread is changing its references.
    pub(crate) unsafe fn point_at(&self, function: usize) -> bool {
        if self.got_entry().load(Relaxed) == function {
            return true;
        }
        let (holder, page_size) = (self.symbol.object, rustix::param::page_size());
        let page_of = |address: usize| address & !(page_size - 1);
        // The loader protects only the whole pages of this segment.
        let mut protected =
            holder.segments(libc::PT_GNU_RELRO).map(|segment| page_of(segment.start)..page_of(segment.end));
        let is_protected = protected.any(|pages| pages.contains(&self.got_entry));
        let allow = |access| {
            // SAFETY: the page holds only relocated data, and ends up as read-only as it was.
            !is_protected
                || unsafe { libc::mprotect(page_of(self.got_entry) as *mut c_void, page_size, access) } == 0
        };
        let writable = holder.is_writable(self.got_entry) && allow(PROT_READ | PROT_WRITE);
        if writable {
            self.got_entry().store(function, Relaxed);
            allow(PROT_READ);
        }
        writable
    }
}
