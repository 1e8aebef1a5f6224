//! What the library needs of the processor, the kernel and the loader. Nothing here knows what is counted.

pub(crate) mod arch;
pub(crate) mod arguments;
pub(crate) mod atomic_ref;
pub(crate) mod clock;
pub(crate) mod dynlink;
pub(crate) mod errno;
pub(crate) mod guard;
mod heap;
pub(crate) mod own_stack;
pub(crate) mod pages;
pub(crate) mod signals;
pub(crate) mod tls;
mod unwind;
pub(crate) mod warning;
pub(crate) mod wrap;

/// Runs `work` in a function of its own, so that the usual path of a wrapper stays short and keeps its registers.
#[cold]
#[inline(never)]
pub(crate) fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}
