//! Tells beforehand that an `exec` will fail. A search of `PATH` tries many that do, and each would otherwise
//! end a log, during which the calls of other threads go uncounted.

use std::ffi::{CStr, c_char};

use rustix::fs::{Access, AtFlags, CWD, accessat};
use rustix::io::Errno;

use super::start;
use crate::{names, own_stack};

/// Whether there is nothing that may be executed at `path`.
pub(super) fn is_path(path: *const c_char) -> bool {
    judge(path, cannot_run)
}

/// The same for a name that libc will look for in `PATH`.
pub(super) fn is_search(name: *const c_char) -> bool {
    judge(name, |name| {
        if name.contains(&b'/') {
            return cannot_run(name);
        }
        // SAFETY: libc is about to read the same variable, and the value is a string.
        let folders = unsafe { libc::getenv(c"PATH".as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) };
        let mut folders = folders.unwrap_or(c"/bin:/usr/bin").to_bytes().split(|&byte| byte == b':');
        folders
            .all(|folder| cannot_run(&[if folder.is_empty() { b"." } else { folder }, b"/", name].concat()))
    })
}

fn judge(name: *const c_char, is_doomed: impl FnOnce(&[u8]) -> bool) -> bool {
    // A `vfork` child, or a process without a state, has no log to end.
    if !start::tracing().is_some_and(|setup| setup.anchor.is_ours()) {
        return false;
    }
    if !matches!(names::probe(name), 0 | libc::ENOENT | libc::ENOTDIR | libc::EACCES) {
        return false;
    }
    // SAFETY: the kernel has just read the string.
    own_stack::briefly(|| is_doomed(unsafe { CStr::from_ptr(name) }.to_bytes())).unwrap_or(false)
}

fn cannot_run(path: &[u8]) -> bool {
    match accessat(CWD, path, Access::EXEC_OK, AtFlags::empty()) {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => judged_as_exec_is(),
        _ => false,
    }
}

/// `access` goes by the real ids, and `exec` by the effective ones.
fn judged_as_exec_is() -> bool {
    use rustix::process::{getegid, geteuid, getgid, getuid};
    getuid() == geteuid() && getgid() == getegid()
}
