//! The program's signal handlers, which may interrupt our work and call our wrappers.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// Runs `work` with no signal handler interrupting it. That includes the one that cancels a thread, which libc's own
/// functions refuse to block.
pub(crate) fn blocked<T>(work: impl FnOnce() -> T) -> T {
    let set_mask = |mask: u64| {
        let mut before = 0_u64;
        // SAFETY: the kernel's set has 64 bits, and with these arguments the call can't fail.
        unsafe {
            libc::syscall(
                libc::SYS_rt_sigprocmask,
                libc::SIG_SETMASK,
                &raw const mask,
                &raw mut before,
                size_of::<u64>(),
            )
        };
        before
    };
    let before = set_mask(u64::MAX);
    let result = work();
    set_mask(before);
    result
}

pub(crate) fn is_on_signal_stack() -> bool {
    let mut stack = MaybeUninit::<libc::stack_t>::zeroed();
    // SAFETY: this only asks, and zeroes are a valid answer.
    unsafe {
        libc::sigaltstack(std::ptr::null(), stack.as_mut_ptr());
        stack.assume_init().ss_flags & libc::SS_ONSTACK != 0
    }
}
