//! What becomes of tracing in a program that is about to start: it goes on, it is carried into a fresh environment, or
//! the log names the program as one that it lacks.

use std::cell::Cell;
use std::ffi::{CStr, c_char};

use iotrace_live::launch::Role;
use iotrace_live::{Spool, UntracedNote, system};
use rustix::fs::{Access, AtFlags, CWD, accessat};
use rustix::io::Errno;

use super::executable::Executable;
use crate::process::{Environment, Setup, inheritance, jail, nesting, setup};
use crate::sys::{own_stack, probe_path, zeroed_thread_local};

pub(super) type List = *const *const c_char;

/// How a call names the program. The pointers are the caller's, and may be invalid.
#[derive(Clone, Copy)]
pub(crate) enum Program {
    Path(*const c_char),
    /// libc will look for it in `PATH`.
    Search(*const c_char),
    Descriptor,
}

pub(super) enum Prospect {
    /// There is nothing that may be executed.
    Failure,
    Unknown,
    /// It loads the library if it gets this environment.
    Traced(List),
    Untraced(UntracedNote),
}

// The last environment that this thread made. A `vfork` child never comes back to free it, so the next one does.
// SAFETY: zeroes are `None`, and a cell is not `Sync`.
zeroed_thread_local!(unsafe fn made_environment() -> &Cell<Option<Box<inheritance::Extended>>>, as "iotrace_environment");

impl Program {
    /// `parent` is the process that will wait for it. With `may_extend`, it can be given another environment.
    ///
    /// # Safety
    /// No thread unmaps or changes the name or the environment during the call.
    pub(super) unsafe fn prospect(
        self,
        environment: List,
        may_extend: bool,
        parent: fn() -> u32,
    ) -> Prospect {
        if setup::watching().is_none() || jail::mailbox().is_some() {
            return Prospect::Unknown;
        }
        let look = || {
            // SAFETY: as the caller promises.
            let path = match unsafe { self.path() } {
                Ok(path) => path,
                Err(prospect) => return prospect,
            };
            // SAFETY: as the caller promises.
            let Some(given) = (unsafe { Environment::checked(environment) }) else {
                return Prospect::Unknown;
            };
            let executable = Executable::at(&path);
            let is_fresh = !given.names().any(|name| name.starts_with(b"IOTRACE_"));
            let extended = || {
                let library =
                    inheritance::library().filter(|library| executable.takes_hidden_preload(library))?;
                let extended = Box::new(inheritance::extend(&given, library)?);
                let list = extended.list();
                made_environment().set(Some(extended));
                Some(list)
            };
            let is_traceable = !matches!(executable, Executable::Untraceable(_));
            if let Some(list) = (is_traceable && is_fresh && may_extend).then(extended).flatten() {
                return Prospect::Traced(list);
            }
            let reason = match executable {
                Executable::Untraceable(reason) => reason,
                Executable::Dynamic { .. } if inheritance::is_preloaded_by(&given) => {
                    return Prospect::Traced(environment);
                }
                _ if inheritance::is_preloaded_by(&given) => return Prospect::Unknown,
                // Launchers and their helpers would not be counted anyway.
                _ if Role::of(&path).is_some()
                    || nesting::current().in_runtime()
                    || setup::tracing().is_none() =>
                {
                    return Prospect::Unknown;
                }
                _ => "not-preloaded",
            };
            Prospect::Untraced(UntracedNote::new(&path, reason, parent()))
        };
        own_stack::run_small(look).unwrap_or(Prospect::Unknown)
    }

    /// # Safety
    /// As for [`Self::prospect`].
    unsafe fn path(self) -> Result<Vec<u8>, Prospect> {
        let (Self::Path(name) | Self::Search(name)) = self else { return Err(Prospect::Unknown) };
        if !matches!(probe_path(libc::AT_FDCWD, name), 0 | libc::ENOENT | libc::ENOTDIR | libc::EACCES) {
            return Err(Prospect::Unknown);
        }
        // SAFETY: the kernel has just read the string.
        let name = unsafe { CStr::from_ptr(name) }.to_bytes();
        let found = if matches!(self, Self::Path(_)) || name.contains(&b'/') {
            Some(name.to_vec()).filter(|path| may_run(path))
        } else {
            // SAFETY: libc is about to read the same variable, and the value is a string.
            let folders =
                unsafe { libc::getenv(c"PATH".as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) };
            let folders = folders.unwrap_or(c"/bin:/usr/bin").to_bytes().split(|&byte| byte == b':');
            let within = |folder: &[u8]| [if folder.is_empty() { b"." } else { folder }, b"/", name].concat();
            folders.map(within).find(|path| may_run(path))
        };
        found.ok_or(Prospect::Failure)
    }

    /// Starts it as a child. `real` takes the environment, and returns the child's pid if it has one that is known.
    ///
    /// # Safety
    /// As for [`Self::prospect`].
    pub(super) unsafe fn spawn<R>(self, environment: List, real: impl FnOnce(List) -> (R, Option<u32>)) -> R {
        // SAFETY: as the caller promises.
        let prospect = unsafe { self.prospect(environment, true, system::pid) };
        let (result, child) = real(if let Prospect::Traced(list) = prospect { list } else { environment });
        if let (Prospect::Untraced(note), Some(child)) = (prospect, child) {
            with_spool(|spool| spool.note_untraced(child, &note));
        }
        result
    }
}

/// `access` goes by the real ids, and `exec` by the effective ones.
fn may_run(path: &[u8]) -> bool {
    use rustix::process::{getegid, geteuid, getgid, getuid};
    match accessat(CWD, path, Access::EXEC_OK, AtFlags::empty()) {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => getuid() != geteuid() || getgid() != getegid(),
        _ => true,
    }
}

pub(super) fn with_spool(work: impl FnOnce(&Spool)) {
    let spool = |setup: &Setup| setup.settings.job.spool(&setup.membership.identity.machine).ok();
    own_stack::run_small(|| setup::get().and_then(spool).inspect(work));
}
