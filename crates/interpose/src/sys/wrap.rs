//! Declares wrappers of libc functions.
#![allow(unsafe_code)]

use super::errno;

/// `fn a | b(arguments) -> type => |real| body;` exports `a` and `b`. In the body, `real()` makes the real call
/// with the same arguments, at most once; after `|real(x)|` it takes another value for `x`. Before names that some versions of glibc lack goes their
/// [`Availability`](crate::sys::dynlink::binding::Availability), and in brackets whatever stands in for the real call there.
///
/// `[old_versions]` after the type says that libc keeps an older function under these names too. A program that is
/// bound to that one gets the same body, in which `real()` then calls the older function.
///
/// The body may rely on whatever the function's own contract promises of its arguments.
macro_rules! wrap {
    ($($(#[$availability:ident $(($fallback:expr))?])? fn $($name:ident)|+ ($($argument:ident: $type:ty),*) $(-> $result:ty)? $([$old:ident])? => |$real:ident $(($changed:ident))?| $body:expr;)*) => {
        $($crate::sys::wrap::wrap!(@row [$($name)+] [$($old)?] [$($availability)?] [$($($fallback)?)?] ($($argument: $type),*) [$($result)?] [$real $($changed)?] $body);)*
    };
    (@row [$first:ident $($alias:ident)*] $old:tt $availability:tt $fallback:tt $arguments:tt $result:tt $real:tt $body:expr) => {
        $crate::sys::wrap::wrap!(@body $first $fallback $arguments $result $real $body);
        $crate::sys::wrap::wrap!(@export $first $first $availability $arguments $result);
        $($crate::sys::wrap::wrap!(@export $alias $first $availability $arguments $result);)*
        $crate::sys::wrap::wrap!(@old $old $first $first $arguments $result);
        $($crate::sys::wrap::wrap!(@old $old $alias $first $arguments $result);)*
    };
    (@old [] $($row:tt)*) => {};
    (@old [old_versions] $name:ident $first:ident ($($argument:ident: $type:ty),*) [$($result:ty)?]) => {
        #[allow(unsafe_code)]
        const _: () = {
            unsafe extern "C-unwind" fn wrapper($($argument: $type),*) $(-> $result)? {
                // SAFETY: the caller's own arguments, and a binding of this very name.
                unsafe { $first::body($($argument,)* &OLD.binding) }
            }
            $crate::sys::dynlink::versions::versioned!(OLD, $name, Some(wrapper as *const ()));
        };
    };
    // A row's names share one body, which keeps the library small. The empty type only gives it a name.
    (@body $first:ident [$($fallback:expr)?] ($($argument:ident: $type:ty),*) [$($result:ty)?] [$real:ident $($changed:ident)?] $body:expr) => {
        #[allow(non_camel_case_types)]
        enum $first {}

        #[allow(unsafe_code, unused_unsafe, clippy::macro_metavars_in_unsafe, clippy::too_many_arguments)]
        impl $first { unsafe fn body($($argument: $type,)* binding: &$crate::sys::dynlink::binding::Binding) $(-> $result)? {
            let address = binding.address();
            if address == 0 && const { stringify!($($fallback)?).is_empty() } {
                return $crate::sys::wrap::missing();
            }
            // SAFETY: the next function of this name has this signature, and gets the caller's own arguments.
            let $real = move |$($changed)?| unsafe {
                $(if address == 0 { return $fallback; })?
                $crate::sys::wrap::wrap!(@call address ($($argument: $type),*) [$($result)?])
            };
            // SAFETY: the body asks no more of the arguments than the real function does.
            unsafe { $body }
        } }
    };
    (@export $name:ident $first:ident [$($availability:ident)?] ($($argument:ident: $type:ty),*) [$($result:ty)?]) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
            let binding = $crate::sys::dynlink::binding::binding!($name $($availability)?);
            // SAFETY: the caller's own arguments, and the binding of this very name.
            unsafe { $first::body($($argument,)* binding) }
        }
    };
    (@call $address:ident ($($argument:ident: $type:ty),*) [$($result:ty)?]) => {
        ::std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) $(-> $result)?>($address)($($argument),*)
    };
}
pub(crate) use wrap;

/// `fn a(fixed arguments) => |rest| body;` exports the variadic `a`, which returns an `int`.
macro_rules! wrap_variadic {
    ($(fn $name:ident($($argument:ident: $type:ty),*) => |$rest:ident| $body:expr;)*) => {$(
        #[allow(unsafe_code, clippy::macro_metavars_in_unsafe)]
        const _: () = {
            unsafe extern "C-unwind" fn with_list($rest: &mut $crate::sys::arch::VaList) -> ::std::ffi::c_int {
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
                $crate::sys::arch::call_with_va_list!(with_list)
            }
        };
    )*};
}
pub(crate) use wrap_variadic;

/// How a C function says that it failed.
pub(crate) trait ReturnValue: Copy + PartialEq {
    const FAILURE: Self;

    #[inline(always)]
    fn failed(self) -> bool {
        self == Self::FAILURE
    }
}

macro_rules! failure_values {
    ($($type:ty = $failure:expr),*) => { $(impl ReturnValue for $type { const FAILURE: Self = $failure; })* };
}
// `size_t` is the result of `fread` and `fwrite`, and `wint_t` is unsigned.
failure_values!(i32 = -1, i64 = -1, isize = -1, usize = 0, u32 = u32::MAX);

impl ReturnValue for () {
    const FAILURE: Self = ();

    fn failed(self) -> bool {
        false
    }
}

impl<T> ReturnValue for *mut T {
    const FAILURE: Self = std::ptr::null_mut();
}

/// What a wrapper returns where there is no real function, which a weak reference or `dlsym` can lead to.
#[cold]
pub(crate) fn missing<R: ReturnValue>() -> R {
    errno::set(libc::ENOSYS);
    R::FAILURE
}
