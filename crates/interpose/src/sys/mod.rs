//! What the library needs of the processor, the kernel and the loader. Nothing here knows what is counted.

pub(crate) mod arch;
pub(crate) mod binding;
pub(crate) mod clock;
pub(crate) mod dynlink;
pub(crate) mod guard;
pub(crate) mod heap;
pub(crate) mod own_stack;
pub(crate) mod sanitizer;
pub(crate) mod unwind;
pub(crate) mod versions;
pub(crate) mod wrap;
