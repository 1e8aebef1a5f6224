//! Runs the command as if we were not in between: it gets our signals, and we end as it did.
//!
//! Signals are blocked and waited for rather than handled, so the command inherits each disposition unchanged.
//! They stay blocked to the end, which lets the log be saved after any number of Ctrl-Cs.

#![allow(unsafe_code)]

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{io, mem, ptr};

use libc::{c_int, sigset_t};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

/// What users and schedulers send to end a job, or to warn it of its end.
const PASSED_ON: [c_int; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGXCPU,
];

/// The disposition that we were started with. Rust's runtime changes it before `main`.
static SIGPIPE_AT_START: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

/// By descriptor: whether that standard stream was closed. Rust's runtime opens `/dev/null` in its place.
static CLOSED_AT_START: [AtomicBool; 3] = [const { AtomicBool::new(false) }; _];

#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_START: extern "C" fn() = {
    extern "C" fn note() {
        SIGPIPE_AT_START.store(set_disposition(libc::SIGPIPE, libc::SIG_IGN), Relaxed);
        for (fd, is_closed) in (0..).zip(&CLOSED_AT_START) {
            // SAFETY: no memory is involved.
            is_closed.store(unsafe { libc::fcntl(fd, libc::F_GETFD) } < 0, Relaxed);
        }
    }
    note
};

pub(super) struct Child {
    process: process::Child,
    awaited: sigset_t,
}

impl Child {
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        let awaited = set_of(PASSED_ON.into_iter().chain([libc::SIGCHLD]));
        let mask = change_mask(libc::SIG_BLOCK, &awaited);
        // Where it is ignored, the kernel discards the command's exit status.
        let on_child = set_disposition(libc::SIGCHLD, libc::SIG_DFL);
        let restore = move || {
            set_disposition(libc::SIGCHLD, on_child);
            set_disposition(libc::SIGPIPE, SIGPIPE_AT_START.load(Relaxed));
            change_mask(libc::SIG_SETMASK, &mask);
            for (fd, _) in (0..).zip(&CLOSED_AT_START).filter(|(_, is_closed)| is_closed.load(Relaxed)) {
                // SAFETY: this is the child, which has no use for our `/dev/null`.
                unsafe { libc::close(fd) };
            }
            Ok(())
        };
        // SAFETY: `restore` makes only async-signal-safe calls.
        let process = unsafe { command.pre_exec(restore) }.spawn()?;
        Ok(Self { process, awaited })
    }

    pub(super) fn pid(&self) -> u32 {
        self.process.id()
    }

    pub(super) fn wait(mut self) -> io::Result<ExitStatus> {
        let pid = self.process.id() as libc::pid_t;
        loop {
            if let Some(status) = self.process.try_wait()? {
                return Ok(status);
            }
            // SAFETY: zeroes are a valid `siginfo_t`, and both pointers are valid during the call.
            let (signal, code, sender) = unsafe {
                let mut info: libc::siginfo_t = mem::zeroed();
                (libc::sigwaitinfo(&self.awaited, &mut info), info.si_code, info.si_pid())
            };
            // A key in the terminal reaches the command by itself, and a second Ctrl-C makes mpirun give up.
            let from_a_key = code == libc::SI_KERNEL && matches!(signal, libc::SIGINT | libc::SIGQUIT);
            if PASSED_ON.contains(&signal) && !from_a_key && sender != pid {
                // SAFETY: no memory is involved. The pid is still the command's, since it has not been reaped.
                unsafe { libc::kill(pid, signal) };
            }
        }
    }
}

/// Dies of the signal that the command died of, so that a shell's loop stops at Ctrl-C.
pub(super) fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else { return ExitCode::from(status.code().unwrap_or(1) as u8) };
    // Our core must not replace the command's.
    let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
    set_disposition(signal, libc::SIG_DFL);
    change_mask(libc::SIG_UNBLOCK, &set_of([signal]));
    // SAFETY: no memory is involved.
    unsafe { libc::raise(signal) };
    // The first process of a container can't be killed that way.
    ExitCode::from(128 + signal as u8)
}

/// As a shell has it.
pub(super) fn status_number(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// As a shell has it.
pub(super) fn failure_to_start(error: &io::Error) -> ExitCode {
    ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
}

/// Takes and returns `SIG_DFL` or `SIG_IGN`.
fn set_disposition(signal: c_int, disposition: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: neither of the two is a handler that could run.
    unsafe { libc::signal(signal, disposition) }
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: on Linux zeroes are the empty set, and the pointer is valid during each call.
    unsafe {
        let mut set = mem::zeroed();
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// Returns the mask as it was.
fn change_mask(how: c_int, set: &sigset_t) -> sigset_t {
    let mut before = set_of([]);
    // SAFETY: both pointers are valid during the call.
    unsafe { libc::sigprocmask(how, set, ptr::from_mut(&mut before)) };
    before
}
