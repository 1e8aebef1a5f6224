//! What stable Rust can't say: static thread-local storage, the cycle counter, a change of stack, and variadics.
#![allow(unsafe_code)]

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod native;

pub(crate) use native::{
    VaList, call_on_stack, call_then_jump, call_with_va_list, cycles, has_steady_cycles, leave_stack,
    stack_pointer, thread_block,
};

/// Small, since a library that is opened late has little static TLS to draw on.
pub(crate) const THREAD_BLOCK_LEN: usize = 128;

// `thread_local!` would go through `__tls_get_addr`, which is slower and may call the program's `malloc`.
std::arch::global_asm!(
    ".pushsection .tbss,\"awT\",%nobits",
    ".balign 16",
    ".globl iotrace_thread_block",
    ".hidden iotrace_thread_block",
    ".type iotrace_thread_block, %tls_object",
    "iotrace_thread_block: .zero {len}",
    ".size iotrace_thread_block, {len}",
    ".popsection",
    len = const THREAD_BLOCK_LEN,
);
