//! What the library needs of the processor, the kernel and the loader. Nothing here knows what is counted.

pub(crate) mod arch;
mod arguments;
mod atomic_ref;
pub(crate) mod clock;
pub(crate) mod dynlink;
pub(crate) mod errno;
pub(crate) mod guard;
mod heap;
pub(crate) mod own_stack;
pub(crate) mod pages;
pub(crate) mod signals;
pub(crate) mod stack_walk;
mod tls;
mod unwind;
pub(crate) mod warning;
pub(crate) mod wrap;

pub(crate) use arguments::{borrow_fd, c_string, copy_checked, probe_path};
pub(crate) use atomic_ref::{AtomicRef, RefWatch};
pub(crate) use tls::zeroed_thread_local;
pub(crate) use warning::warn;
pub(crate) use wrap::{ReturnValue, wrap, wrap_variadic};

/// Runs `work` in a function of its own, so that the usual path of a wrapper stays short and keeps its registers.
#[cold]
#[inline(never)]
pub(crate) fn cold_call<R>(work: impl FnOnce() -> R) -> R {
    work()
}
