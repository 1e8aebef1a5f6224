//! The dynamic symbols of a loaded object, and their versions.

use std::ffi::{CStr, c_ulong};
use std::iter::successors;

use libc::Elf64_Sym;

use super::{Object, gnu_hash, read};

const DT_HASH: usize = 4;
const DT_VERDEF: usize = 0x6fff_fffc;
const DT_VERNEED: usize = 0x6fff_fffe;
const STT_FUNC: u8 = 2;
const STT_GNU_IFUNC: u8 = 10;
/// In a symbol's version number: not the default version.
const HIDDEN: u16 = 0x8000;
/// Version numbers below this mean that the symbol has none.
const FIRST_VERSION: u16 = 2;

/// `Elf64_Verdef`. In these three, `to_…` is a distance in bytes, and the list ends where `to_next` is 0.
#[derive(Clone, Copy)]
#[repr(C)]
struct DefinedVersion {
    _format_and_flags: [u16; 2],
    number: u16,
    _name_count: u16,
    _hash: u32,
    to_name: u32,
    to_next: u32,
}

/// `Elf64_Verneed`.
#[derive(Clone, Copy)]
#[repr(C)]
struct NeededLibrary {
    _format_count_and_name: [u32; 2],
    to_versions: u32,
    to_next: u32,
}

/// `Elf64_Vernaux`.
#[derive(Clone, Copy)]
#[repr(C)]
struct NeededVersion {
    _hash: u32,
    _flags: u16,
    number: u16,
    name: u32,
    to_next: u32,
}

/// A row of an object's symbol table.
#[derive(Clone, Copy)]
pub(super) struct DynamicSymbol<'object> {
    pub(super) object: &'object Object,
    index: usize,
}

impl<'object> DynamicSymbol<'object> {
    /// # Safety
    /// One of the object's tables gave `index` as that of a symbol.
    pub(super) unsafe fn new(object: &'object Object, index: usize) -> Self {
        Self { object, index }
    }

    fn row(self) -> Elf64_Sym {
        // SAFETY: `new` was promised that the table has this row.
        unsafe { read(self.object.symbols, self.index) }
    }

    fn kind(self) -> u8 {
        self.row().st_info & 0xf
    }

    fn address(self) -> usize {
        self.object.address(self.row().st_value as usize)
    }

    pub(super) fn name(self) -> &'object CStr {
        // SAFETY: a row holds the offset of its name.
        unsafe { self.object.string(self.row().st_name as usize) }
    }

    fn version_entry(self) -> u16 {
        // SAFETY: where there is a table of versions, it has an entry for each symbol.
        if self.object.versions == 0 { 0 } else { unsafe { read(self.object.versions, self.index) } }
    }

    pub(super) fn version_number(self) -> u16 {
        self.version_entry() & !HIDDEN
    }

    /// The version that the object needs of this symbol, or defines it in.
    pub(super) fn version(self) -> Option<&'object CStr> {
        let needed = self.object.needed_versions().find(|&(number, _)| number == self.version_number());
        needed.map(|(_, name)| name).or_else(|| self.defined_version())
    }

    fn defined_version(self) -> Option<&'object CStr> {
        let number = Some(self.version_number()).filter(|&number| number >= FIRST_VERSION)?;
        // SAFETY: that table is a list of these, and each leads to the offset of its name.
        unsafe {
            let mut all = list(self.object.table(DT_VERDEF), |version: &DefinedVersion| version.to_next);
            let (address, version) = all.find(|(_, version)| version.number == number)?;
            Some(self.object.string(read::<u32>(address + version.to_name as usize, 0) as usize))
        }
    }

    /// As for the loader, a definition without a version suits every `wanted` one.
    fn suits(self, wanted: Option<&CStr>) -> bool {
        match wanted.and_then(|_| self.defined_version()) {
            Some(version) => Some(version) == wanted,
            None => self.version_entry() & HIDDEN == 0,
        }
    }
}

impl Object {
    /// Where this object defines `name` for a caller that needs `version`.
    pub(crate) fn definition(&self, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        let suits = |symbol: DynamicSymbol| symbol.kind() != STT_GNU_IFUNC && symbol.suits(version);
        self.defined(name, suits).map(DynamicSymbol::address)
    }

    /// In the version that a program would be linked with today.
    pub(crate) fn current_definition(&self, name: &CStr) -> Option<usize> {
        self.definition(name, None)
    }

    pub(crate) fn any_definition(&self, name: &CStr) -> Option<usize> {
        self.defined(name, |symbol| symbol.kind() != STT_GNU_IFUNC).map(DynamicSymbol::address)
    }

    /// As [`Self::definition`], for functions only, and also for those whose code is chosen by processor.
    ///
    /// # Safety
    /// The loader has relocated this object, so its code may run.
    pub(crate) unsafe fn function(&self, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        type Resolver = unsafe extern "C" fn(c_ulong) -> usize;
        let symbol = self.defined(name, |symbol| symbol.suits(version))?;
        match symbol.kind() {
            STT_FUNC => Some(symbol.address()),
            // SAFETY: such a symbol is a resolver, which on aarch64 takes the processor's capabilities.
            STT_GNU_IFUNC => Some(unsafe {
                std::mem::transmute::<usize, Resolver>(symbol.address())(libc::getauxval(libc::AT_HWCAP))
            }),
            _ => None,
        }
    }

    fn defined(&self, name: &CStr, suits: impl Fn(DynamicSymbol) -> bool) -> Option<DynamicSymbol<'_>> {
        let matching = |index| {
            // SAFETY: either hash table gives indices of symbols.
            let symbol = unsafe { DynamicSymbol::new(self, index) };
            (symbol.row().st_shndx != 0 && symbol.name() == name && suits(symbol)).then_some(symbol)
        };
        // SAFETY: the second word of the older hash table is the number of symbols, and the GNU one is there.
        unsafe {
            match self.gnu_hash {
                0 => (0..read::<u32>(self.table(DT_HASH)?, 1) as usize).find_map(matching),
                table => hashed_like(table, name).find_map(matching),
            }
        }
    }

    /// The number and name of each version that this object needs of others.
    pub(super) fn needed_versions(&self) -> impl Iterator<Item = (u16, &CStr)> {
        // SAFETY: that table is a list of libraries, each with a list of versions that hold their names' offsets.
        unsafe {
            let libraries = list(self.table(DT_VERNEED), |library: &NeededLibrary| library.to_next);
            let versions = libraries.flat_map(|(address, library)| {
                list(Some(address + library.to_versions as usize), |version: &NeededVersion| version.to_next)
            });
            versions.map(|(_, version)| (version.number & !HIDDEN, self.string(version.name as usize)))
        }
    }
}

/// The indices of the symbols whose hash is that of `name`.
///
/// # Safety
/// `table` is the GNU hash table of an object that outlives the result.
unsafe fn hashed_like(table: usize, name: &CStr) -> impl Iterator<Item = usize> {
    let hash = gnu_hash(name);
    // SAFETY: the table is a header, a filter, the buckets, and a hash for each symbol that a bucket's chain holds.
    unsafe {
        let [bucket_count, first_hashed, filter_words] = read::<[u32; 3]>(table, 0).map(|word| word as usize);
        let buckets = table + 16 + 8 * filter_words;
        let hash_of = move |index| read::<u32>(buckets, bucket_count + index - first_hashed);
        let first =
            (hash as usize).checked_rem(bucket_count).map(|bucket| read::<u32>(buckets, bucket) as usize);
        // The lowest bit marks the end of a chain.
        successors(first.filter(|&index| index != 0), move |&index| {
            (hash_of(index) & 1 == 0).then_some(index + 1)
        })
        .filter(move |&index| hash_of(index) | 1 == hash | 1)
    }
}

/// The address and value of each entry of a list.
///
/// # Safety
/// `first` is the address of a list that outlives the result, and `to_next` gives the distance between its entries.
unsafe fn list<T: Copy>(first: Option<usize>, to_next: fn(&T) -> u32) -> impl Iterator<Item = (usize, T)> {
    // SAFETY: as the caller promises.
    let entry_at = |address| (address, unsafe { read::<T>(address, 0) });
    successors(first.map(entry_at), move |(address, entry)| match to_next(entry) {
        0 => None,
        distance => Some(entry_at(address + distance as usize)),
    })
}
