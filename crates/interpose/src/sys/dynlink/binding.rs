//! Binds each wrapper of a libc function to the next function of its name.
//!
//! That happens at load, or at the first call if another library's constructor makes one before ours has run.
//! Such a call may come from an allocator that holds its lock. `dlsym` would call that allocator before glibc
//! 2.34, so the loaded objects' own symbol tables are read instead.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::elf::Object;
use super::order::{first_answer_after_us, is_defined_after_us};
use crate::sys::guard;

/// Declares the [`Binding`] of a name.
macro_rules! binding {
    ($name:ident) => {
        $crate::sys::dynlink::binding::binding!($name Always)
    };
    ($name:ident $availability:ident) => {{
        #[used]
        #[unsafe(link_section = "iotrace_bindings")]
        static BINDING: $crate::sys::dynlink::binding::Binding = $crate::sys::dynlink::binding::Binding::new(
            $crate::sys::dynlink::c_name(concat!(stringify!($name), "\0")),
            $crate::sys::dynlink::binding::Availability::$availability,
        );
        &BINDING
    }};
}
pub(crate) use binding;

/// Where a function is, in the versions of glibc that we support.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Availability {
    Always,
    /// Some versions lack it.
    Optional,
    /// Before glibc 2.34 the function is in another library, which may be loaded late and privately.
    OutsideLibc,
}

#[repr(C)]
pub(crate) struct Binding {
    /// Relaxed: every thread would store the same.
    address: AtomicUsize,
    name: &'static CStr,
    availability: Availability,
}

/// Once set, a function that is missing is not looked for again: in a fork child the loader's lock may be lost.
static ALL_BOUND: AtomicBool = AtomicBool::new(false);

impl Binding {
    pub(crate) const fn new(name: &'static CStr, availability: Availability) -> Self {
        Self { address: AtomicUsize::new(0), name, availability }
    }

    /// The address of the next function of this name; 0 if there is none.
    #[inline(always)]
    pub(crate) fn address(&self) -> usize {
        Some(self.address.load(Relaxed)).filter(|&address| address != 0).unwrap_or_else(|| self.bind_alone())
    }

    pub(crate) fn name(&self) -> &'static CStr {
        self.name
    }

    /// Returns whether it now leads to `function`, which it does unless it was bound to another.
    ///
    /// # Safety
    /// `function` is a function of this name that stays loaded.
    pub(crate) unsafe fn bind_to(&self, function: usize) -> bool {
        self.address
            .compare_exchange(0, function, Relaxed, Relaxed)
            .err()
            .is_none_or(|bound| bound == function)
    }

    #[cold]
    #[inline(never)]
    fn bind_alone(&self) -> usize {
        if self.availability == Availability::OutsideLibc || !ALL_BOUND.load(Relaxed) {
            for find in [Object::current_definition, Object::any_definition] {
                guard::catch_panic(|| bind_from_tables(std::slice::from_ref(self), find));
            }
        }
        self.address.load(Relaxed)
    }

    fn is_bound(&self) -> bool {
        self.address.load(Relaxed) != 0
    }

    fn bind_by_loader(&self) {
        if let Ok(name) = str::from_utf8(self.name.to_bytes_with_nul()) {
            // SAFETY: the name ends in NUL.
            self.address.store(unsafe { redhook::ld_preload::dlsym_next(name) }.addr(), Relaxed);
        }
    }
}

pub(crate) fn bind_all() {
    unsafe extern "C" {
        static __start_iotrace_bindings: u8;
        static __stop_iotrace_bindings: u8;
    }
    let (start, end) = (&raw const __start_iotrace_bindings, &raw const __stop_iotrace_bindings);
    let count = (end.addr() - start.addr()) / size_of::<Binding>();
    // SAFETY: the linker puts these two symbols around the section, which holds nothing but bindings.
    let all = unsafe { std::slice::from_raw_parts(start.cast::<Binding>(), count) };
    // The tables come first: `dlsym` takes five times as long, which a short process feels.
    bind_from_tables(all, Object::current_definition);
    let is_missing = |binding: &&Binding| binding.availability == Availability::Always && !binding.is_bound();
    let mut missing = all.iter().filter(is_missing).peekable();
    if missing.peek().is_some() && loader_finds_current_versions() && loader_finds_libc() {
        missing.for_each(Binding::bind_by_loader);
    }
    bind_from_tables(all, Object::any_definition);
    ALL_BOUND.store(true, Relaxed);
}

/// `dlsym(RTLD_NEXT)` finds libc if libc comes after us, or if we came by `dlopen`. Otherwise nothing calls our wrappers.
fn loader_finds_libc() -> bool {
    let name = c"gnu_get_libc_version";
    // SAFETY: the name is a string. Reading the error keeps it from the program.
    let by_dlsym =
        || unsafe { !libc::dlsym(libc::RTLD_NEXT, name.as_ptr()).is_null() || libc::dlerror().is_null() };
    is_defined_after_us(name) || by_dlsym()
}

/// Before glibc 2.36, `dlsym(RTLD_NEXT)` finds the oldest version of a name, such as an `nftw` that ignores flags.
fn loader_finds_current_versions() -> bool {
    // SAFETY: libc returns a constant string.
    let version = unsafe { CStr::from_ptr(libc::gnu_get_libc_version()) }.to_str().unwrap_or_default();
    version.split('.').map_while(|number| number.parse::<u32>().ok()).ge([2, 36])
}

/// A version that only old programs can use serves where there is no other, as for `__xstat` in glibc 2.33.
fn bind_from_tables(bindings: &[Binding], find: fn(&Object, &CStr) -> Option<usize>) {
    let unbound = || bindings.iter().filter(|binding| !binding.is_bound());
    first_answer_after_us(|object| {
        for binding in unbound() {
            find(object, binding.name).inspect(|&address| binding.address.store(address, Relaxed));
        }
        unbound().next().is_none().then_some(())
    });
}
