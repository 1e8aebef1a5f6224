//! Ends the state before an `exec`, after a look at the program that is to come.
//!
//! A search of `PATH` tries many that can't run, and each would otherwise end a state, during which the calls of
//! other threads go uncounted. And a leader must publish now, unless that program will.

use std::ffi::{CStr, c_char};

use iotrace_live::system::Fd;
use iotrace_logfmt::Ending;
use rustix::fs::{self, Access, AtFlags, CWD, FileType, Mode, OFlags, accessat};
use rustix::io::Errno;

use super::finish::{end_and_hand_in, ending_process, resume};
use crate::process::{Environment, Settings, Setup, jail};
use crate::sys::{own_stack, probe_path};

type List = *const *const c_char;

/// How a call names the program. The pointers are the caller's, and may be invalid.
#[derive(Clone, Copy)]
pub(crate) enum Exec {
    Path(*const c_char),
    /// libc will look for it in `PATH`.
    Search(*const c_char),
    Descriptor,
}

enum ExecTarget {
    /// There is nothing that may be executed.
    Failure,
    File(Vec<u8>),
    Unknown,
}

impl Exec {
    /// `real` passes `environment` to the program, and returns only if it fails.
    ///
    /// # Safety
    /// No thread unmaps or changes the name or the environment during the call.
    pub(crate) unsafe fn run<R>(self, environment: List, real: impl FnOnce() -> R) -> R {
        // SAFETY: as the caller promises.
        let look = |setup: &Setup| unsafe {
            match self.target() {
                ExecTarget::Failure => None,
                ExecTarget::File(path) => Some(setup.leads() && will_lead(setup, &path, environment)),
                ExecTarget::Unknown => Some(false),
            }
        };
        let ends_state =
            ending_process().and_then(|setup| own_stack::run_small(|| look(setup)).unwrap_or(Some(false)));
        ends_state.inspect(|&goes_on_leading| end_and_hand_in(Ending::Replaced, goes_on_leading));
        jail::note_new_program();
        let result = real();
        jail::forget_new_program();
        ends_state.inspect(|_| resume());
        result
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn target(self) -> ExecTarget {
        let (Self::Path(name) | Self::Search(name)) = self else { return ExecTarget::Unknown };
        if !matches!(probe_path(libc::AT_FDCWD, name), 0 | libc::ENOENT | libc::ENOTDIR | libc::EACCES) {
            return ExecTarget::Unknown;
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
        found.map_or(ExecTarget::Failure, ExecTarget::File)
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

/// Whether the program will load this library, and find the spool as this process leaves it.
///
/// # Safety
/// Nothing unmaps or changes `environment` during the call.
unsafe fn will_lead(setup: &Setup, program: &[u8], environment: List) -> bool {
    // SAFETY: as the caller promises.
    let is_readable = || unsafe { is_readable_list(environment) };
    if jail::mailbox().is_some() || !is_readable() || takes_preloads(program) != Some(true) {
        return false;
    }
    // SAFETY: the list has just been checked, and the caller is about to hand it to the kernel.
    let environment = unsafe { Environment::of(environment) };
    let preloads = environment.get("LD_PRELOAD").unwrap_or_default();
    let (job, here) = (&setup.settings.job, &setup.membership.identity.machine);
    let is_same_job = |next: Settings| next.job.shares_spool_with(job) && next.job.leader == job.leader;
    let has_entry = || {
        job.leader
            .as_ref()
            .zip(job.spool(here).ok())
            .is_some_and(|(this, spool)| !this.has_lost_entry(&spool))
    };
    preloads.windows(10).any(|name| name == b"libiotrace")
        && Settings::read(Vec::new(), &environment, 0).is_some_and(is_same_job)
        && has_entry()
}

/// A script is taken to have an interpreter that does.
fn takes_preloads(program: &[u8]) -> Option<bool> {
    const HEADER_LEN: usize = 56;
    const INTERPRETER: [u8; 4] = libc::PT_INTERP.to_ne_bytes();
    let file = Fd::open(program, OFlags::RDONLY | OFlags::NONBLOCK).ok()?;
    let mode = fs::fstat(&file).ok()?.st_mode;
    if FileType::from_raw_mode(mode) != FileType::RegularFile
        || Mode::from_raw_mode(mode).intersects(Mode::SUID | Mode::SGID)
    {
        return Some(false);
    }
    let start = file.read_to_end(4000).ok()?;
    let Some(elf) = start.strip_prefix(b"\x7fELF") else { return Some(true) };
    let offset = u64::from_ne_bytes(*start.get(32..)?.first_chunk()?);
    let count = u16::from_ne_bytes(*start.get(56..)?.first_chunk()?);
    let mut headers = start.get(offset as usize..)?.chunks_exact(HEADER_LEN).take(count.into());
    Some(elf.first() == Some(&libc::ELFCLASS64) && headers.any(|header| header.starts_with(&INTERPRETER)))
}

/// # Safety
/// Nothing unmaps `list` during the call.
unsafe fn is_readable_list(list: List) -> bool {
    // With no folder to look in, the kernel does no more than read the address.
    let is_readable = |address| probe_path(-1, address) != libc::EFAULT;
    for entry in (0..).map(|at| list.wrapping_add(at)) {
        if !entry.is_aligned() || !is_readable(entry.cast()) {
            break;
        }
        // SAFETY: the kernel has just read its first byte, and the others are on the same page.
        match unsafe { entry.read() } {
            string if string.is_null() => return true,
            string if !is_readable(string) => break,
            _ => {}
        }
    }
    false
}
