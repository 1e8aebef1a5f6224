//! Notes in the spool when a child was killed, which only its parent learns.

use std::ffi::{c_int, c_void};

use libc::{id_t, idtype_t, pid_t, siginfo_t};

use super::spool::{self, announce};
use crate::process::{jail, setup};
use crate::sys::wrap;

wrap! {
    fn wait(status: *mut c_int) -> pid_t => |real| reaped(real(), status);
    fn waitpid(pid: pid_t, status: *mut c_int, options: c_int) -> pid_t => |real| reaped(real(), status);
    fn wait3(status: *mut c_int, options: c_int, usage: *mut c_void) -> pid_t => |real| reaped(real(), status);
    fn wait4(pid: pid_t, status: *mut c_int, options: c_int, usage: *mut c_void) -> pid_t
        => |real| reaped(real(), status);
    fn waitid(kind: idtype_t, id: id_t, info: *mut siginfo_t, options: c_int) -> c_int => |real| {
        let result = real();
        if result == 0 && !info.is_null() && matches!((*info).si_code, libc::CLD_KILLED | libc::CLD_DUMPED) {
            note_death((*info).si_pid());
        }
        result
    };
}

/// # Safety
/// `child` is the result of a wait that was given `status`.
unsafe fn reaped(child: pid_t, status: *const c_int) -> pid_t {
    // SAFETY: the kernel has just written the status.
    if child > 0 && !status.is_null() && libc::WIFSIGNALED(unsafe { status.read_unaligned() }) {
        note_death(child);
    }
    child
}

#[cold]
fn note_death(child: pid_t) {
    if let Some(setup) = setup::watching().filter(|_| jail::mailbox().is_none()) {
        spool::as_member(setup, |member| announce(member, member.note_death(child as u32), ""));
    }
}
