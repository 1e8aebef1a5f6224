//! A library whose functions we call, for as long as it stays loaded.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::append_only_list::AppendOnlyList;
use super::elf::Object;
use super::scope::Objects;
use super::static_library::StaticSymbol;

/// One loading of one library.
pub(crate) struct Library {
    object: Object,
    /// For a library that is linked statically into `object`, where its symbols are.
    static_library: &'static [StaticSymbol],
    /// Relaxed: a program that calls into a library while it closes it has a race of its own.
    loaded: AtomicBool,
    /// The caches of addresses that were found in it.
    found: AppendOnlyList<&'static AtomicUsize>,
}

static LIBRARIES: AppendOnlyList<Library> = AppendOnlyList::new();

impl Library {
    fn new(object: &Object, static_library: &'static [StaticSymbol]) -> Self {
        // SAFETY: a library is handed out only while it is loaded, to a wrapper through which the program is calling
        // it, and `forget_unloaded` withdraws all that was found in it.
        let object = unsafe { object.keep() };
        Self { object, static_library, loaded: AtomicBool::new(true), found: AppendOnlyList::new() }
    }

    pub(super) fn of(object: &Object) -> &'static Self {
        let library = Self::new(object, &[]);
        LIBRARIES.find_or_push(
            |known| known.is_loaded() && known.static_library.is_empty() && known.object.is(object),
            library,
        )
    }

    /// Takes note of a static library in `object`, unless there already is one.
    pub(super) fn add_static(object: &Object, symbols: &'static [StaticSymbol]) {
        LIBRARIES.find_or_push(Self::is_static, Self::new(object, symbols));
    }

    pub(super) fn static_library() -> Option<&'static Self> {
        LIBRARIES.iter().find(|library| library.is_static())
    }

    fn is_static(&self) -> bool {
        self.is_loaded() && !self.static_library.is_empty()
    }

    pub(crate) fn defines(&self, name: &CStr) -> bool {
        self.object.definition(name, None).is_some()
    }

    /// Whether this is the library that another object asks for as `needed`.
    pub(crate) fn is_named(&self, needed: &CStr) -> bool {
        self.object.is_named(needed)
    }

    #[inline]
    pub(super) fn is_loaded(&self) -> bool {
        self.loaded.load(Relaxed)
    }

    pub(super) fn forget_on_unloading(&self, found: &'static AtomicUsize) {
        self.found.find_or_push(|&known| std::ptr::eq(known, found), found);
    }

    /// The address of a symbol in this library or in one that it needs. It is never one of our wrappers.
    pub(crate) fn symbol(&self, name: &CStr) -> Option<usize> {
        if !self.static_library.is_empty() {
            return self.static_library.iter().find(|symbol| symbol.name() == name)?.address();
        }
        let own = self.object.definition(name, None);
        own.or_else(|| Objects::with(|objects| objects.in_scope_of(&self.object, name, None)))
    }

    /// Like [`Self::symbol`], as a function.
    ///
    /// # Safety
    /// `F` must be the type of a pointer to that function.
    pub(crate) unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        const { assert!(size_of::<F>() == size_of::<usize>()) };
        // SAFETY: the sizes match, and the caller vouches for the type.
        self.symbol(name).map(|address| unsafe { std::mem::transmute_copy(&address) })
    }

    /// The address of a variable. Where the executable holds a copy of it, only that copy is in use.
    pub(crate) fn variable(&self, name: &CStr) -> Option<usize> {
        let own = self.symbol(name)?;
        Objects::with(|objects| objects.executable()?.definition(name, None)).or(Some(own))
    }

    /// After a `dlclose`: clears the addresses in libraries that are gone, so that none is called.
    pub(crate) fn forget_unloaded() {
        for library in LIBRARIES.iter().filter(|library| library.is_loaded() && !library.object.is_loaded()) {
            library.loaded.store(false, Relaxed);
            library.found.iter().for_each(|address| address.store(0, Relaxed));
        }
    }
}
