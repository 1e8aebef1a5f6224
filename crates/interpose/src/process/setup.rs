//! What a process works out once: its settings, its place in its job, and whether it is traced.
//!
//! That normally happens in our constructor, but an earlier constructor's I/O brings it forward.
#![allow(unsafe_code)]

use std::ffi::c_char;
use std::ptr::null;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_live::Task;
use once_cell::race::OnceRef;
use rustix::time::ClockId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::fork_local::ForkLocal;
use super::membership::Membership;
use super::settings::{Environment, Settings};
use super::{inheritance, launcher};
use crate::sys::{clock, dynlink, own_stack, warning};

pub(crate) struct Setup {
    pub(crate) settings: Settings,
    pub(crate) fork_local: &'static ForkLocal,
    pub(crate) membership: Membership,
    pub(crate) launch: Option<u64>,
    pub(crate) task: Option<Task>,
    /// See [`ADOPTED`](iotrace_logfmt::topic::ADOPTED).
    pub(crate) is_adopted: bool,
    /// False in launchers and in programs that are skipped.
    pub(crate) traced: bool,
    /// With `IOTRACE_ONLY_MPI`, a program that is not linked with MPI is left alone until it starts one.
    asleep: AtomicBool,
}

impl Setup {
    /// Whether this process is a leader. Only a leader and its children make a system call to find out.
    pub(crate) fn leads(&self) -> bool {
        self.membership.is_leading.load(Relaxed) && self.is_original_process()
    }

    /// False in a child that has not called `exec`, even if a pid namespace has given it the same pid.
    pub(crate) fn is_original_process(&self) -> bool {
        self.fork_local.started_here.load(Relaxed)
            && self.membership.identity.pid == iotrace_live::system::pid()
    }
}

static SETUP: OnceRef<'static, Setup> = OnceRef::new();
/// Calls that arrive during start-up, from it or from another thread, are only forwarded.
static STARTED: AtomicBool = AtomicBool::new(false);

/// A marker symbol, which lets each copy of the library in a process tell whether it is the first.
#[unsafe(no_mangle)]
extern "C" fn iotrace_instance() {}

/// `None` before start-up, and if tracing is disabled.
pub(crate) fn get() -> Option<&'static Setup> {
    SETUP.get()
}

/// `None` unless this process is being traced.
#[inline]
pub(crate) fn tracing() -> Option<&'static Setup> {
    if !STARTED.load(Relaxed) {
        // SAFETY: a null list is allowed.
        unsafe { start(null()) };
    }
    SETUP.get().filter(|setup| setup.traced && !setup.asleep.load(Acquire))
}

/// `None` unless this process has a part in its job: it is traced, or it leads.
pub(crate) fn participating() -> Option<&'static Setup> {
    tracing().or_else(|| SETUP.get().filter(|setup| setup.leads()))
}

/// `None` unless this is a launcher's daemon. After an abort MPICH's outlives both the launcher and the ranks, so it
/// may be the last of its job.
pub(crate) fn daemon() -> Option<&'static Setup> {
    SETUP
        .get()
        .filter(|setup| !setup.traced && launcher::is_daemon(&setup.settings) && setup.is_original_process())
}

/// As [`participating`], but also in a launcher's daemon, which is the parent of ranks.
pub(crate) fn watching() -> Option<&'static Setup> {
    SETUP.get().filter(|setup| !setup.asleep.load(Acquire) || setup.leads())
}

/// Lets tracing go on: the program is starting MPI, or has failed to restrict itself.
pub(crate) fn wake() {
    if let Some(setup) = SETUP.get() {
        setup.asleep.store(false, Release);
    }
}

/// Stops tracing, here and in fork children.
pub(crate) fn sleep() {
    if let Some(setup) = SETUP.get() {
        setup.asleep.store(true, Release);
        setup.membership.stop_leading();
    }
}

/// # Safety
/// `arguments` is null, or the command line as the loader passes it.
#[cold]
pub(crate) unsafe fn start(arguments: *const *const c_char) {
    // A set-id program's settings, and even its working directory, are chosen by someone it does not trust.
    // SAFETY: this only reads what the kernel gave the process.
    if STARTED.swap(true, Relaxed) || unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        return;
    }
    if !dynlink::is_first_defined_by_us(c"iotrace_instance") {
        return;
    }
    warning::remember_stderr();
    let prepared = own_stack::run_small(|| {
        let environment = Environment::read();
        // SAFETY: as the caller promises.
        let (command, id) = (unsafe { Environment::command(arguments) }, unique_id());
        let mut settings = Settings::read(command, &environment, id)?;
        clock::start(settings.allow_cycles);
        // Under a site-wide preload, the log of one `iotrace summary` would be the next one's newest job.
        let traced = !settings.skipped
            && settings.program() != b"iotrace"
            && !launcher::is_launcher(&settings, &environment);
        let launch = iotrace_live::launch::run_id(&|name| environment.get(name));
        let setup = Setup {
            fork_local: ForkLocal::new(),
            membership: Membership::join(&mut settings, &environment, id, traced),
            launch,
            task: Task::of(&|name| environment.get(name), launch),
            is_adopted: inheritance::was_added_to(&environment)
                || launcher::lacks_its_ranks_mark(&environment),
            traced,
            asleep: AtomicBool::new(settings.only_mpi),
            settings,
        };
        setup.fork_local.started_here.store(true, Relaxed);
        SETUP.set(Box::leak(Box::new(setup))).ok()
    });
    if prepared.is_none() {
        warning::warn(format_args!("there is no memory for tracing, so this process leaves no log"));
    }
}

/// Differs between any two calls, on any host.
pub(crate) fn unique_id() -> u64 {
    let seed = [
        clock::nanos(ClockId::Realtime),
        clock::nanos(ClockId::Monotonic),
        rustix::thread::gettid().as_raw_nonzero().get().into(),
    ];
    let host = xxh3_64_with_seed(rustix::system::uname().nodename().to_bytes(), 0);
    xxh3_64_with_seed(seed.map(i64::to_le_bytes).as_flattened(), host).max(1)
}
