//! Notes in the spool what only this process knows: when a child was killed, and which user it is about to become.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use iotrace_live::{Entry, system};
use libc::{id_t, idtype_t, pid_t, siginfo_t, uid_t};

use super::finish::STACK_LEN;
use super::membership::announce;
use super::{jail, start};
use crate::sys::wrap::wrap;
use crate::sys::{guard, own_stack};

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

    fn setuid | seteuid(user: uid_t) -> c_int => |real| becoming_user(user, real);
    fn setreuid(owner: uid_t, user: uid_t) -> c_int => |real| becoming_user(user, real);
    fn setresuid(owner: uid_t, user: uid_t, saved: uid_t) -> c_int => |real| becoming_user(user, real);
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
    let Some(setup) = start::watching().filter(|_| jail::mailbox().is_none()) else { return };
    let note = || {
        let member = setup.member(None);
        announce(&member, member.note_death(child as u32), "")
    };
    guard::without_signals(|| own_stack::run(STACK_LEN, note));
}

/// `real` sets the effective user. That user can't reach the spool, and so gets one that the leader is told of.
pub(crate) fn becoming_user<R>(user: uid_t, real: impl FnOnce() -> R) -> R {
    /// Servers change back and forth all the time.
    static LAST_NOTED: AtomicU32 = AtomicU32::new(0);
    let is_new =
        || !matches!(user, 0 | uid_t::MAX) && system::user() == 0 && LAST_NOTED.swap(user, Relaxed) != user;
    if let Some(setup) = start::participating().filter(|_| jail::mailbox().is_none() && is_new()) {
        let note = || {
            let member = setup.member(None);
            let spool = member.job.spool(&member.identity.machine).ok()?;
            spool.note(Entry::Guest, user);
            // A leader may never again be able to read what its spool holds.
            setup.leads().then(|| announce(&member, member.publish_early(&spool, None), ""))
        };
        guard::without_signals(|| own_stack::run(STACK_LEN, note));
    }
    real()
}
