//! A program that restricts its own system calls allows only those that it knows it makes. Ours could get it
//! killed, so its part is handed in first, and tracing stops.

use std::ffi::c_int;

use iotrace_logfmt::{Ending, topic};

use super::finish::{end_and_hand_in, resume};
use crate::process::facts::note;
use crate::process::fork::in_vfork_child;
use crate::process::{fd_table, setup};
use crate::sys::{ReturnValue, wrap};

wrap! {
    fn prctl(option: c_int, a: usize, b: usize, c: usize, d: usize) -> c_int => |real| control(option, a, b, real);
}

/// A `prctl` with these first arguments.
pub(crate) fn control<R: ReturnValue>(option: c_int, a: usize, b: usize, real: impl FnOnce() -> R) -> R {
    let restricts = match option {
        libc::PR_SET_SECCOMP => a == libc::SECCOMP_MODE_STRICT as usize || b != 0,
        libc::PR_SET_TSC => a == libc::PR_TSC_SIGSEGV as usize,
        _ => false,
    };
    if restricts { restricting(real) } else { real() }
}

/// A `seccomp` call. Programs ask what the kernel supports by passing bad flags or no filter.
pub(crate) fn seccomp<R: ReturnValue>(
    operation: u32,
    flags: u32,
    filter: usize,
    real: impl FnOnce() -> R,
) -> R {
    let restricts = match operation {
        libc::SECCOMP_SET_MODE_STRICT => flags == 0,
        libc::SECCOMP_SET_MODE_FILTER => filter != 0,
        _ => false,
    };
    if restricts { restricting(real) } else { real() }
}

fn restricting<R: ReturnValue>(real: impl FnOnce() -> R) -> R {
    if setup::watching().is_none() || in_vfork_child() {
        return real();
    }
    let text = b"a process restricted its own system calls, so its I/O from then on was not traced";
    note(topic::INCOMPLETE, b"seccomp", text);
    end_and_hand_in(Ending::Replaced, false);
    setup::sleep();
    fd_table::forget_range(0, u32::MAX);
    let result = real();
    if result.failed() {
        setup::wake();
        resume();
    }
    result
}
