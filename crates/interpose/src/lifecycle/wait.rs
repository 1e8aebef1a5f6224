//! Notes in the spool what only a child's parent learns: that it was killed, and the bytes of one that was not traced.

use std::ffi::{c_int, c_void};

use libc::{id_t, idtype_t, pid_t, siginfo_t};

use super::spool::{self, announce};
use crate::process::{jail, names, setup};
use crate::sys::{own_stack, wrap};

wrap! {
    fn wait(status: *mut c_int) -> pid_t => |real| reaped(real(), status);
    fn waitpid(pid: pid_t, status: *mut c_int, options: c_int) -> pid_t => |real| reaped(real(), status);
    fn wait3(status: *mut c_int, options: c_int, usage: *mut c_void) -> pid_t => |real| reaped(real(), status);
    fn wait4(pid: pid_t, status: *mut c_int, options: c_int, usage: *mut c_void) -> pid_t
        => |real| reaped(real(), status);
    fn waitid(kind: idtype_t, id: id_t, info: *mut siginfo_t, options: c_int) -> c_int => |real| {
        let result = real();
        // With `WNOWAIT` the child stays, and the kernel has not added its bytes to ours yet.
        if let Some(info) = info.as_ref().filter(|info| result == 0 && info.si_pid() > 0) {
            let signal = matches!(info.si_code, libc::CLD_KILLED | libc::CLD_DUMPED).then(|| info.si_status());
            if signal.is_some() || info.si_code == libc::CLD_EXITED && options & libc::WNOWAIT == 0 {
                child_ended(Some(info.si_pid() as u32), signal);
            }
        }
        result
    };
}

/// # Safety
/// `child` is the result of a wait that was given `status`.
unsafe fn reaped(child: pid_t, status: *const c_int) -> pid_t {
    // SAFETY: the kernel has just written the status.
    let status = (child > 0).then(|| if status.is_null() { 0 } else { unsafe { status.read_unaligned() } });
    if let Some(status) = status.filter(|&status| libc::WIFEXITED(status) || libc::WIFSIGNALED(status)) {
        child_ended(Some(child as u32), libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)));
    }
    child
}

/// `child` is `None` where only libc knows its pid.
pub(super) fn child_ended(child: Option<u32>, signal: Option<c_int>) {
    // It may have renamed a folder that we are in.
    names::directory_changed(false);
    let Some(setup) = setup::watching().filter(|_| jail::mailbox().is_none()) else { return };
    let spool = || setup.settings.job.unchecked_spool(&setup.membership.identity.machine);
    if let Some(child) =
        child.filter(|&child| own_stack::run_small(|| spool().has_untraced(child)) == Some(true))
    {
        spool::as_member(setup, |member| announce(member, member.measure_untraced(child), ""));
    }
    if let Some(signal) = signal {
        spool::as_member(setup, |member| announce(member, member.note_death(child, signal as u8), ""));
    }
}
