//! Reads the dynamic tables of loaded objects.
//!
//! `dlopen(RTLD_NOLOAD)` and `dlsym` could answer the same questions, but they run constructors out of turn,
//! call the program's allocator and clear its `dlerror` text.
//!
//! The unsafe code here rests on one invariant: an [`Object`] is read only while it is loaded. The loader has by
//! then used these same tables, so the offsets and indices in them are good. Safe code only ever borrows one.

mod references;
mod symbols;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::num::NonZero;
use std::ops::Range;

use libc::{Elf64_Ehdr, Elf64_Phdr, dl_phdr_info};
use once_cell::race::OnceNonZeroUsize;

use crate::sys::arguments::c_string;

pub(crate) use references::Reference;

const DT_NEEDED: usize = 1;
pub(crate) const DT_STRTAB: usize = 5;
pub(crate) const DT_SYMTAB: usize = 6;
const DT_SONAME: usize = 14;
pub(crate) const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_VERSYM: usize = 0x6fff_fff0;

/// The first answer that a loaded object gives, the executable first. Meanwhile none can be unloaded.
pub(super) fn first_answer<T>(ask: impl FnMut(&Object) -> Option<T>) -> Option<T> {
    first_answer_from(0, ask)
}

/// As [`first_answer`], without the first `skipped` objects.
pub(super) fn first_answer_from<T>(skipped: usize, mut ask: impl FnMut(&Object) -> Option<T>) -> Option<T> {
    let mut indices = 0..;
    find_description(|info| {
        indices.next().filter(|&index| index >= skipped)?;
        let headers = (info.dlpi_phdr as usize, info.dlpi_phnum.into());
        // SAFETY: the loader describes a loaded object, and keeps it loaded during the walk.
        ask(&unsafe { Object::new(info.dlpi_addr as usize, info.dlpi_name as usize, headers) })
    })
}

/// Calls `visit` with the path of each loaded object, while the loader's lock is held.
pub(crate) fn each_path(mut visit: impl FnMut(&[u8])) {
    find_description::<()>(|info| {
        // SAFETY: the name is null or the loader's own string.
        visit(unsafe { c_string(info.dlpi_name) }?);
        None
    });
}

/// The path by which this library was loaded. Only the first call takes the loader's lock, and start-up makes that one.
pub(crate) fn own_path() -> &'static [u8] {
    static PATH: OnceNonZeroUsize = OnceNonZeroUsize::new();
    let find =
        || first_answer(|object| object.is_ours().then_some(object.path)).and_then(NonZero::new).ok_or(());
    // SAFETY: the path is the loader's own string, and this library is never unloaded.
    unsafe { c_string(PATH.get_or_try_init(find).map_or(0, NonZero::get) as *const c_char) }
        .unwrap_or_default()
}

/// As [`first_answer`], without reading the objects' tables.
pub(super) fn find_description<T>(mut ask: impl FnMut(&dl_phdr_info) -> Option<T>) -> Option<T> {
    type Step<'a> = &'a mut dyn FnMut(&dl_phdr_info) -> bool;
    unsafe extern "C" fn call(info: *mut dl_phdr_info, _size: usize, step: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the closure that it was given below.
        unsafe { (*step.cast::<Step>())(&*info) }.into()
    }
    let mut answer = None;
    let mut step: Step = &mut |info| {
        answer = ask(info);
        answer.is_some()
    };
    // SAFETY: `call` takes the pointer for what it is, and only during this walk.
    unsafe { libc::dl_iterate_phdr(Some(call), (&raw mut step).cast()) };
    answer
}

/// The executable or a shared library. All fields are addresses, and 0 where there is no such table.
pub(crate) struct Object {
    base: usize,
    path: usize,
    /// The program headers, and their number.
    headers: (usize, usize),
    dynamic: usize,
    strings: usize,
    symbols: usize,
    gnu_hash: usize,
    versions: usize,
}

/// `Elf64_Dyn`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DynamicEntry {
    tag: usize,
    value: usize,
}

impl Object {
    /// An object without its path. `None` unless its ELF header lies at `start`.
    ///
    /// # Safety
    /// An object that was loaded at `base` has its first mapping at `start`, and outlives the result.
    pub(super) unsafe fn mapped_at(start: usize, base: usize) -> Option<Self> {
        // SAFETY: a mapping has at least a page.
        let header: Elf64_Ehdr = unsafe { read(start, 0) };
        // Tools that edit an object may move the program headers to its end, which is mapped at another distance.
        let is_usual =
            header.e_ident.starts_with(b"\x7fELF") && header.e_phoff as usize == size_of::<Elf64_Ehdr>();
        // SAFETY: as the caller promises, and the program headers follow the ELF header.
        is_usual
            .then(|| unsafe { Self::new(base, 0, (start + size_of::<Elf64_Ehdr>(), header.e_phnum.into())) })
    }

    /// # Safety
    /// These describe a loaded object that outlives the result.
    unsafe fn new(base: usize, path: usize, headers: (usize, usize)) -> Self {
        let mut object =
            Self { base, path, headers, dynamic: 0, strings: 0, symbols: 0, gnu_hash: 0, versions: 0 };
        let dynamic = object.segments(libc::PT_DYNAMIC).next();
        object.dynamic = dynamic.map_or(0, |segment| segment.start);
        [object.strings, object.symbols, object.gnu_hash, object.versions] =
            [DT_STRTAB, DT_SYMTAB, DT_GNU_HASH, DT_VERSYM].map(|tag| object.table(tag).unwrap_or(0));
        object
    }

    /// A copy that outlives the walk in which the object was lent.
    ///
    /// # Safety
    /// Once the object is unloaded, the copy is only asked [`Self::is`] and [`Self::is_loaded`].
    pub(super) unsafe fn keep(&self) -> Self {
        Self { ..*self }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        (self.base, self.headers) == (other.base, other.headers)
    }

    pub(super) fn is_loaded(&self) -> bool {
        let is_this = |info: &dl_phdr_info| {
            (info.dlpi_addr as usize, info.dlpi_phdr as usize) == (self.base, self.headers.0)
        };
        find_description(|info| is_this(info).then_some(())).is_some()
    }

    pub(crate) fn is_ours(&self) -> bool {
        self.holds(Self::is_ours as *const () as usize)
    }

    pub(crate) fn holds(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD).any(|segment| segment.contains(&address))
    }

    /// Whether this is the library that another object asks for as `needed`.
    pub(crate) fn is_named(&self, needed: &CStr) -> bool {
        // SAFETY: the path is the loader's own string.
        let path = if self.path == 0 { c"" } else { unsafe { CStr::from_ptr(self.path as *const c_char) } };
        let folder = path.to_bytes().strip_suffix(needed.to_bytes());
        self.soname() == Some(needed) || matches!(folder, Some([] | [.., b'/']))
    }

    pub(super) fn soname(&self) -> Option<&CStr> {
        // SAFETY: such an entry is the offset of a string.
        self.entries(DT_SONAME).next().map(|offset| unsafe { self.string(offset) })
    }

    pub(super) fn needed(&self) -> impl Iterator<Item = &CStr> {
        // SAFETY: such an entry is the offset of a string.
        self.entries(DT_NEEDED).map(|offset| unsafe { self.string(offset) })
    }

    /// # Safety
    /// One of this object's tables gave `offset` as that of a string.
    unsafe fn string(&self, offset: usize) -> &CStr {
        // SAFETY: as the caller promises.
        unsafe { CStr::from_ptr((self.strings + offset) as *const c_char) }
    }

    /// Where a place in the file is in memory.
    fn address(&self, place: usize) -> usize {
        self.base.wrapping_add(place)
    }

    fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        self.segments_where(move |header| header.p_type == kind)
    }

    fn is_writable(&self, address: usize) -> bool {
        let mut data =
            self.segments_where(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W != 0);
        data.any(|segment| segment.contains(&address))
    }

    fn segments_where(&self, wanted: impl Fn(&Elf64_Phdr) -> bool) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: there are that many program headers.
        let headers = (0..self.headers.1).map(|index| unsafe { read::<Elf64_Phdr>(self.headers.0, index) });
        headers.filter(wanted).map(|header| {
            let start = self.address(header.p_vaddr as usize);
            start..start + header.p_memsz as usize
        })
    }

    fn entries(&self, tag: usize) -> impl Iterator<Item = usize> {
        // SAFETY: the dynamic segment is read up to the entry with tag 0, which ends it.
        let entry = |index| (self.dynamic != 0).then(|| unsafe { read::<DynamicEntry>(self.dynamic, index) });
        let all = (0..).map_while(entry).take_while(|entry| entry.tag != 0);
        all.filter(move |entry| entry.tag == tag).map(|entry| entry.value)
    }

    /// The loader makes some of these entries absolute, and leaves others as they were.
    fn table(&self, tag: usize) -> Option<usize> {
        self.entries(tag).next().map(|place| if self.holds(place) { place } else { self.address(place) })
    }
}

/// # Safety
/// `table` is the address of more than `index` values of `T`.
unsafe fn read<T: Copy>(table: usize, index: usize) -> T {
    // SAFETY: as the caller promises.
    unsafe { (table as *const T).add(index).read_unaligned() }
}

pub(crate) fn gnu_hash(name: &CStr) -> u32 {
    name.to_bytes().iter().fold(5381, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}
