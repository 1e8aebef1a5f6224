//! Thread-local variables. `thread_local!` would go through `__tls_get_addr`, which is slower and may call the
//! program's `malloc`. Keep them small: a library that is opened late has little static TLS to draw on.

/// `unsafe fn name() -> &T, as "symbol"` declares a variable, and the function that gives this thread's instance.
///
/// # Safety
/// Zeroes are a valid `T`, and `T` is not `Sync`, so that no reference to it outlives its thread.
macro_rules! zeroed_thread_local {
    (unsafe $visibility:vis fn $name:ident() -> &$type:ty, as $symbol:literal) => {
        ::std::arch::global_asm!(
            ".pushsection .tbss,\"awT\",%nobits",
            ".balign {align}",
            concat!(".globl ", $symbol, "; .hidden ", $symbol, "; .type ", $symbol, ", %tls_object"),
            concat!($symbol, ": .zero {len}; .size ", $symbol, ", {len}"),
            ".popsection",
            align = const align_of::<$type>(),
            len = const size_of::<$type>(),
        );

        #[inline(always)]
        $visibility fn $name() -> &'static $type {
            // SAFETY: the symbol has the size and alignment of the type, and the declaration promises the rest.
            unsafe { &*$crate::sys::arch::thread_local_address!($symbol).cast() }
        }
    };
}
pub(crate) use zeroed_thread_local;
