//! Notes in the spool which user the process is about to become.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use iotrace_live::{SpoolFile, system};
use libc::uid_t;

use super::spool::{self, announce};
use crate::process::{jail, setup};
use crate::sys::wrap;

wrap! {
    fn setuid | seteuid(user: uid_t) -> c_int => |real| becoming_user(user, real);
    fn setreuid(owner: uid_t, user: uid_t) -> c_int => |real| becoming_user(user, real);
    fn setresuid(owner: uid_t, user: uid_t, saved: uid_t) -> c_int => |real| becoming_user(user, real);
}

/// `real` sets the effective user. That user can't reach the spool, and so gets one that the leader is told of.
pub(super) fn becoming_user<R>(user: uid_t, real: impl FnOnce() -> R) -> R {
    /// Servers change back and forth all the time.
    static LAST_NOTED: AtomicU32 = AtomicU32::new(0);
    let is_new =
        || !matches!(user, 0 | uid_t::MAX) && system::user() == 0 && LAST_NOTED.swap(user, Relaxed) != user;
    if let Some(setup) = setup::participating().filter(|_| jail::mailbox().is_none() && is_new()) {
        spool::as_member(setup, |member| {
            let spool = member.job.spool(&member.identity.machine).ok()?;
            spool.note(SpoolFile::Guest, user);
            // A leader may never again be able to read what its spool holds.
            setup.leads().then(|| announce(member, member.publish_early(&spool, None), ""))
        });
    }
    real()
}
