//! libc's `syscall`, through which a program makes any call by number.

use std::ffi::{c_int, c_long};

use super::new_program::Program;
use super::wrappers::{exiting, forking};
use super::{chroot, sandbox, setuid};
use crate::layers::posix;
use crate::process::fork;
use crate::sys::wrap;

wrap! {
    fn syscall(number: c_long, a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_long => |real| {
        // Locks come through here all the time.
        if number == libc::SYS_futex { real() } else { by_number(number, [a, b, c, d, e, f], &real) }
    };
}

/// # Safety
/// `real` makes that call with those arguments.
#[inline(never)]
unsafe fn by_number(number: c_long, arguments: [usize; 6], real: &dyn Fn() -> c_long) -> c_long {
    let [a, b, c, d, ..] = arguments;
    // SAFETY: as the caller promises; each argument is used as the wrapper of the same call uses it.
    unsafe {
        match number {
            libc::SYS_prctl => sandbox::control(a as _, b, c, real),
            libc::SYS_seccomp => sandbox::seccomp(a as _, b as _, c, real),
            libc::SYS_exit_group => exiting(a as c_int, real),
            libc::SYS_execve => Program::Path(a as _).exec(c as _, false, |_| real()),
            libc::SYS_execveat => Program::Descriptor.exec(d as _, false, |_| real()),
            libc::SYS_chroot => chroot::entering(real),
            libc::SYS_setuid => setuid::becoming_user(a as _, real),
            libc::SYS_setreuid | libc::SYS_setresuid => setuid::becoming_user(b as _, real),
            libc::SYS_clone if a & libc::CLONE_VM as usize == 0 => forking(real),
            libc::SYS_clone | libc::SYS_clone3 => {
                fork::before_child();
                real()
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_fork => forking(real),
            _ => posix::by_number(number, arguments, real),
        }
    }
}
