//! Declares wrappers of libc functions, and binds each to the next function of its name.
//!
//! Binding happens at load: later, `dlsym` could take a lock or clear the program's `dlerror` text.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::guard;

/// `fn a | b(arguments) -> type => |real| body;` exports `a` and `b`. In the body, `real()` makes the real call
/// with the same arguments, at most once. `optional` goes before names that some versions of glibc lack.
///
/// The body may rely on whatever the function's own contract promises of its arguments.
macro_rules! wrap {
    ($($(#[$optional:ident])? fn $($name:ident)|+ ($($argument:ident: $type:ty),*) $(-> $result:ty)? => |$real:ident| $body:expr;)*) => {
        $($crate::wrap::wrap!(@names [$($name)+] ([$($optional)?] ($($argument: $type),*) [$($result)?] $real $body));)*
    };
    (@names [$($name:ident)+] $rest:tt) => { $($crate::wrap::wrap!(@one $name $rest);)+ };
    (@one $name:ident ([$($optional:ident)?] ($($argument:ident: $type:ty),*) [$($result:ty)?] $real:ident $body:expr)) => {
        #[allow(unsafe_code, unused_unsafe, clippy::macro_metavars_in_unsafe)]
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
            let address = $crate::wrap::next!($name $($optional)?);
            if address == 0 {
                return $crate::wrap::missing();
            }
            // SAFETY: the next function of this name has this signature, and gets the caller's own arguments.
            let $real = move || unsafe {
                ::std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) $(-> $result)?>(address)($($argument),*)
            };
            // SAFETY: the body asks no more of the arguments than the real function does.
            unsafe { $body }
        }
    };
}
pub(crate) use wrap;

/// `fn a(fixed arguments) => |rest| body;` exports the variadic `a`, which returns an `int`.
macro_rules! wrap_variadic {
    ($(fn $name:ident($($argument:ident: $type:ty),*) => |$rest:ident| $body:expr;)*) => {$(
        #[allow(unsafe_code, clippy::macro_metavars_in_unsafe)]
        const _: () = {
            unsafe extern "C-unwind" fn with_list($rest: &mut $crate::arch::VaList) -> ::std::ffi::c_int {
                // SAFETY: the fixed arguments are integers or pointers, and the body asks no more of the
                // arguments than the real function does.
                unsafe {
                    $(let $argument = $rest.next_word() as $type;)*
                    $body
                }
            }

            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn $name() {
                $crate::arch::call_with_va_list!(with_list)
            }
        };
    )*};
}
pub(crate) use wrap_variadic;

/// The address of the next function of a name; 0 if there is none.
macro_rules! next {
    ($name:ident $($optional:ident)?) => {{
        #[used]
        #[unsafe(link_section = "iotrace_bindings")]
        static BINDING: $crate::wrap::Binding =
            $crate::wrap::Binding::new(concat!(stringify!($name), "\0"), !stringify!($($optional)?).is_empty());
        BINDING.address()
    }};
}
pub(crate) use next;

#[repr(C)]
pub(crate) struct Binding {
    /// Relaxed: every thread would store the same.
    address: AtomicUsize,
    /// Ends in NUL.
    name: &'static str,
    optional: bool,
}

impl Binding {
    pub(crate) const fn new(name: &'static str, optional: bool) -> Self {
        Self { address: AtomicUsize::new(0), name, optional }
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> usize {
        match self.address.load(Relaxed) {
            0 => self.bind_early(),
            address => address,
        }
    }

    /// Other libraries' constructors run before ours.
    #[cold]
    #[inline(never)]
    fn bind_early(&self) -> usize {
        let address =
            guard::contained(|| look_up(libc::RTLD_NEXT, crate::late::c_name(self.name))).unwrap_or(0);
        self.address.store(address, Relaxed);
        address
    }

    fn bind(&self) {
        let address = if self.optional {
            look_up(libc::RTLD_NEXT, crate::late::c_name(self.name))
        } else {
            // SAFETY: the name ends in NUL.
            unsafe { redhook::ld_preload::dlsym_next(self.name) }.addr()
        };
        self.address.store(address, Relaxed);
    }
}

/// 0 if there is no such symbol, of which the program's `dlerror` will not hear.
pub(crate) fn look_up(scope: *mut c_void, name: &CStr) -> usize {
    // SAFETY: the scope is one of the loader's two pseudo-handles.
    unsafe {
        let address = libc::dlsym(scope, name.as_ptr()).addr();
        if address == 0 {
            libc::dlerror();
        }
        address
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
    unsafe { std::slice::from_raw_parts(start.cast::<Binding>(), count) }.iter().for_each(Binding::bind);
}

/// How a C function says that it failed.
pub(crate) trait Outcome: Copy + PartialEq {
    const FAILURE: Self;

    #[inline(always)]
    fn failed(self) -> bool {
        self == Self::FAILURE
    }
}

macro_rules! outcomes {
    ($($type:ty = $failure:expr),*) => { $(impl Outcome for $type { const FAILURE: Self = $failure; })* };
}
// `size_t` is the result of `fread` and `fwrite`, and `wint_t` is unsigned.
outcomes!(i32 = -1, i64 = -1, isize = -1, usize = 0, u32 = u32::MAX);

impl Outcome for () {
    const FAILURE: Self = ();

    fn failed(self) -> bool {
        false
    }
}

impl<T> Outcome for *mut T {
    const FAILURE: Self = std::ptr::null_mut();
}

/// What a wrapper returns where there is no real function, which a weak reference or `dlsym` can lead to.
#[cold]
pub(crate) fn missing<R: Outcome>() -> R {
    guard::set_errno(libc::ENOSYS);
    R::FAILURE
}
