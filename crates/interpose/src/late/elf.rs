//! Reads the dynamic tables of loaded objects.
//!
//! `dlopen(RTLD_NOLOAD)` and `dlsym` could answer the same questions, but they run constructors out of turn,
//! call the program's allocator and clear its `dlerror` text.
//! An [`Object`] may only be read while it is loaded; the loader has by then checked and used these same tables.

use std::ffi::{CStr, c_int, c_void};
use std::ops::{ControlFlow, Range};

use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym, dl_phdr_info};

const DT_NEEDED: usize = 1;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_SONAME: usize = 14;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_VERSYM: usize = 0x6fff_fff0;
const DT_VERDEF: usize = 0x6fff_fffc;
const STT_GNU_IFUNC: u8 = 10;
/// In a symbol's version number: not the default version.
pub(super) const HIDDEN: u16 = 0x8000;
/// Version numbers below this mean that the symbol has none.
const FIRST_VERSION: u16 = 2;

/// Calls `visit` for each loaded object, the executable first, while none can be unloaded.
pub(super) fn each_loaded<F: FnMut(&dl_phdr_info) -> ControlFlow<()>>(mut visit: F) {
    unsafe extern "C" fn step<F: FnMut(&dl_phdr_info) -> ControlFlow<()>>(
        info: *mut dl_phdr_info,
        _size: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid description, and the closure that it was given below.
        unsafe { (*visit.cast::<F>())(&*info) }.is_break().into()
    }
    // SAFETY: `step` takes the pointer for what it is, and only during this call.
    unsafe { libc::dl_iterate_phdr(Some(step::<F>), (&raw mut visit).cast()) };
}

/// The executable or a shared library. All fields are addresses, and 0 where there is no such table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Object {
    base: usize,
    path: usize,
    /// The program headers, and their number.
    headers: (usize, usize),
    dynamic: usize,
    strings: usize,
    symbols: usize,
    soname: usize,
    gnu_hash: usize,
    versions: usize,
}

impl Object {
    pub(super) fn new(info: &dl_phdr_info) -> Self {
        let headers = (info.dlpi_phdr as usize, info.dlpi_phnum.into());
        Self::with_headers(info.dlpi_addr as usize, info.dlpi_name as usize, headers)
    }

    /// An object without its path. `None` unless its ELF header lies at `start`, which must be readable.
    pub(super) fn mapped_at(start: usize, base: usize) -> Option<Self> {
        let header =
            Some(read::<Elf64_Ehdr>(start, 0)).filter(|header| header.e_ident.starts_with(b"\x7fELF"))?;
        // Tools that edit an object may move the program headers to its end, which is mapped at another distance.
        let headers = (start + size_of::<Elf64_Ehdr>(), header.e_phnum.into());
        (header.e_phoff as usize == size_of::<Elf64_Ehdr>()).then(|| Self::with_headers(base, 0, headers))
    }

    fn with_headers(base: usize, path: usize, headers: (usize, usize)) -> Self {
        let mut object = Self { base, path, headers, ..Self::default() };
        let dynamic = object.segments(libc::PT_DYNAMIC).next();
        object.dynamic = dynamic.map_or(0, |segment| segment.start);
        [object.strings, object.symbols, object.gnu_hash, object.versions] =
            [DT_STRTAB, DT_SYMTAB, DT_GNU_HASH, DT_VERSYM].map(|tag| object.table(tag).unwrap_or(0));
        let soname = object.entries(DT_SONAME).next();
        object.soname = soname.map_or(0, |offset| object.strings + offset);
        object
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        (self.base, self.headers) == (other.base, other.headers)
    }

    /// The one method that may be called after the object is gone.
    pub(super) fn is_loaded(&self) -> bool {
        let mut found = false;
        each_loaded(|info| {
            found = (info.dlpi_addr as usize, info.dlpi_phdr as usize) == (self.base, self.headers.0);
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    pub(super) fn is_ours(&self) -> bool {
        self.holds(Self::is_ours as *const () as usize)
    }

    pub(super) fn holds(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD).any(|segment| segment.contains(&address))
    }

    /// Whether this is the library that another object asks for as `needed`.
    pub(super) fn is_named(&self, needed: &CStr) -> bool {
        let folder = text(self.path).to_bytes().strip_suffix(needed.to_bytes());
        text(self.soname) == needed || matches!(folder, Some([] | [.., b'/']))
    }

    pub(super) fn needed(&self) -> impl Iterator<Item = &CStr> {
        self.entries(DT_NEEDED).map(|offset| self.string(offset))
    }

    /// Where this object defines `name`. As for the loader, a definition without a version suits every `version`.
    pub(super) fn definition(&self, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        self.definition_where(name, |index| self.has_version(index, version))
    }

    /// In the version that a program would be linked with today.
    pub(crate) fn current_definition(&self, name: &CStr) -> Option<usize> {
        self.definition(name, None)
    }

    pub(crate) fn any_definition(&self, name: &CStr) -> Option<usize> {
        self.definition_where(name, |_| true)
    }

    /// `suits` is given a symbol's index.
    fn definition_where(&self, name: &CStr, suits: impl Fn(usize) -> bool) -> Option<usize> {
        let matching = |index| {
            let symbol = self.symbol(index);
            let plain = symbol.st_shndx != 0 && symbol.st_info & 0xf != STT_GNU_IFUNC;
            (plain && self.name_of(&symbol) == name && suits(index))
                .then(|| self.address(symbol.st_value as usize))
        };
        match self.gnu_hash {
            0 => (0..read::<u32>(self.table(DT_HASH)?, 1) as usize).find_map(matching),
            _ => self.hashed_like(name).find_map(matching),
        }
    }

    /// The symbols in the chain of the GNU hash table that `name` would be in.
    fn hashed_like(&self, name: &CStr) -> impl Iterator<Item = usize> {
        let hash = name
            .to_bytes()
            .iter()
            .fold(5381_u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
        let [bucket_count, first_hashed, filter_words] =
            read::<[u32; 3]>(self.gnu_hash, 0).map(|word| word as usize);
        let buckets = self.gnu_hash + 16 + 8 * filter_words;
        let hash_of = move |index| read::<u32>(buckets, bucket_count + index - first_hashed);
        let first =
            (hash as usize).checked_rem(bucket_count).map(|bucket| read::<u32>(buckets, bucket) as usize);
        // The lowest bit marks the end of a chain.
        std::iter::successors(first.filter(|&index| index != 0), move |&index| {
            (hash_of(index) & 1 == 0).then_some(index + 1)
        })
        .filter(move |&index| hash_of(index) | 1 == hash | 1)
    }

    fn has_version(&self, index: usize, wanted: Option<&CStr>) -> bool {
        let number = self.version_number(index);
        match wanted.and_then(|_| self.defined_version(number & !HIDDEN)) {
            Some(version) => Some(version) == wanted,
            None => number & HIDDEN == 0,
        }
    }

    pub(super) fn defined_version(&self, number: u16) -> Option<&CStr> {
        // Elf64_Verdef has its number at byte 4, and the distance to its name's entry at 12.
        let mut versions = linked(self.table(DT_VERDEF).filter(|_| number >= FIRST_VERSION), 16);
        let version = versions.find(|&version| read::<u16>(version, 2) == number)?;
        Some(self.string(read::<u32>(version + read::<u32>(version, 3) as usize, 0) as usize))
    }

    pub(super) fn version_number(&self, index: usize) -> u16 {
        if self.versions == 0 { 0 } else { read(self.versions, index) }
    }

    pub(super) fn symbol(&self, index: usize) -> Elf64_Sym {
        read(self.symbols, index)
    }

    pub(super) fn name_of(&self, symbol: &Elf64_Sym) -> &CStr {
        self.string(symbol.st_name as usize)
    }

    pub(super) fn string(&self, offset: usize) -> &CStr {
        text(self.strings + offset)
    }

    /// Where a place in the file is in memory.
    pub(super) fn address(&self, place: usize) -> usize {
        self.base.wrapping_add(place)
    }

    pub(super) fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        self.segments_where(move |header| header.p_type == kind)
    }

    pub(super) fn is_writable(&self, address: usize) -> bool {
        let mut data =
            self.segments_where(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W != 0);
        data.any(|segment| segment.contains(&address))
    }

    fn segments_where(&self, wanted: impl Fn(&Elf64_Phdr) -> bool) -> impl Iterator<Item = Range<usize>> {
        let headers = (0..self.headers.1).map(|index| read::<Elf64_Phdr>(self.headers.0, index));
        headers.filter(wanted).map(|header| {
            let start = self.address(header.p_vaddr as usize);
            start..start + header.p_memsz as usize
        })
    }

    pub(super) fn entries(&self, tag: usize) -> impl Iterator<Item = usize> {
        let all =
            (0..).map_while(|index| (self.dynamic != 0).then(|| read::<[usize; 2]>(self.dynamic, index)));
        all.take_while(|entry| entry[0] != 0).filter(move |entry| entry[0] == tag).map(|entry| entry[1])
    }

    /// The loader makes some of these entries absolute, and leaves others as they were.
    pub(super) fn table(&self, tag: usize) -> Option<usize> {
        self.entries(tag).next().map(|place| if self.holds(place) { place } else { self.address(place) })
    }
}

/// The entries of a list in which each holds, at byte `link`, the distance to the next.
pub(super) fn linked(first: Option<usize>, link: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(first, move |&entry| match read::<u32>(entry + link, 0) {
        0 => None,
        distance => Some(entry + distance as usize),
    })
}

pub(super) fn read<T: Copy>(table: usize, index: usize) -> T {
    // SAFETY: callers pass tables of a loaded object, and indices that those tables gave them.
    unsafe { (table as *const T).add(index).read_unaligned() }
}

fn text<'object>(address: usize) -> &'object CStr {
    // SAFETY: callers pass strings of a loaded object.
    if address == 0 { c"" } else { unsafe { CStr::from_ptr(address as *const _) } }
}
