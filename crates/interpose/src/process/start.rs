//! Start-up. It normally happens in our constructor, but an earlier constructor's I/O brings it forward.

use std::ffi::{c_char, c_int};
use std::ptr::null;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use once_cell::race::OnceRef;
use rustix::mm::{Advice, madvise};

use super::membership::Membership;
use super::settings::{Environment, Settings};
use super::{Anchor, facts, finish, warning};
use crate::lifecycle::launch;
use crate::sys::arch::WayBack;
use crate::sys::{binding, clock, dynlink, guard, heap, own_stack};

pub(super) struct Setup {
    pub(super) settings: Settings,
    pub(super) anchor: &'static Anchor,
    pub(super) membership: Membership,
    pub(super) way_back: WayBack,
    pub(super) launch: Option<u64>,
    /// False in launchers and in programs that are skipped.
    traced: bool,
    /// With `IOTRACE_ONLY_MPI`, a program that is not linked with MPI is left alone until it starts one.
    asleep: AtomicBool,
}

impl Setup {
    /// False in a child that has not called `exec`, even if a pid namespace has given it the same pid.
    pub(super) fn is_original_process(&self) -> bool {
        self.anchor.started_here.load(Relaxed) && self.membership.identity.pid == iotrace_live::system::pid()
    }
}

static SETUP: OnceRef<'static, Setup> = OnceRef::new();
/// Calls that arrive during start-up, from it or from another thread, are only forwarded.
static STARTED: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *const *const c_char) = construct;

/// Only its presence matters: it lets each copy of the library in a process tell whether it is the first.
#[unsafe(no_mangle)]
extern "C" fn iotrace_instance() {}

/// `None` if tracing is disabled.
pub(crate) fn settings() -> Option<&'static Settings> {
    SETUP.get().map(|setup| &setup.settings)
}

/// `None` unless this process is being traced.
#[inline]
pub(super) fn tracing() -> Option<&'static Setup> {
    if !STARTED.load(Relaxed) {
        // SAFETY: a null list is allowed.
        unsafe { start(null()) };
    }
    SETUP.get().filter(|setup| setup.traced && !setup.asleep.load(Acquire))
}

/// `None` unless this process has a part in its job: it is traced, or it leads.
pub(super) fn participating() -> Option<&'static Setup> {
    tracing().or_else(|| SETUP.get().filter(|setup| setup.leads()))
}

/// As [`participating`], but also in a launcher's daemon, which is the parent of ranks.
pub(super) fn watching() -> Option<&'static Setup> {
    SETUP.get().filter(|setup| !setup.asleep.load(Acquire) || setup.leads())
}

/// `None` unless this is a launcher's daemon. After an abort MPICH's outlives both the launcher and the ranks, so it
/// may be the last of its job.
pub(super) fn daemon() -> Option<&'static Setup> {
    SETUP
        .get()
        .filter(|setup| !setup.traced && launch::is_daemon(&setup.settings) && setup.is_original_process())
}

/// The program is starting MPI.
pub(crate) fn wake() {
    if let Some(setup) = SETUP.get() {
        setup.asleep.store(false, Release);
    }
}

/// A leader that had published for an `exec` that failed enters its spool again.
pub(super) fn lead_again() {
    SETUP.get().inspect(|setup| setup.lead_again());
}

/// Stops tracing, here and in fork children.
pub(super) fn sleep() {
    if let Some(setup) = SETUP.get() {
        setup.asleep.store(true, Release);
        setup.membership.stop_leading();
    }
}

/// # Safety
/// `arguments` is null, or the command line as the loader passes it.
#[cold]
unsafe fn start(arguments: *const *const c_char) {
    // A set-id program's settings, and even its working directory, are chosen by someone it does not trust.
    // SAFETY: this only reads what the kernel gave the process.
    if STARTED.swap(true, Relaxed) || unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        return;
    }
    if !dynlink::is_first_defined_by_us(c"iotrace_instance") {
        return;
    }
    warning::remember_stderr();
    let prepared = own_stack::briefly(|| {
        let environment = Environment::read();
        // SAFETY: as the caller promises.
        let (command, id) = (unsafe { Environment::command(arguments) }, super::unique_id());
        let mut settings = Settings::read(command, &environment, id)?;
        clock::start(settings.allow_cycles);
        // Under a site-wide preload, the log of one `iotrace summary` would be the next one's newest job.
        let traced = !settings.skipped
            && settings.program() != b"iotrace"
            && !launch::is_launcher(&settings, &environment);
        let setup = Setup {
            anchor: new_anchor(),
            membership: Membership::join(&mut settings, &environment, id, traced),
            launch: iotrace_live::launch::run_id(&|name| environment.get(name)),
            traced,
            way_back: if traced { WayBack::best() } else { WayBack::default() },
            asleep: AtomicBool::new(settings.only_mpi),
            settings,
        };
        setup.anchor.started_here.store(true, Relaxed);
        SETUP.set(Box::leak(Box::new(setup))).ok()
    });
    if prepared.is_none() {
        warning::warn(format_args!("there is no memory for tracing, so this process leaves no log"));
    }
}

fn new_anchor() -> &'static Anchor {
    let Some(page) = heap::map(size_of::<Anchor>()) else { return Box::leak(Box::default()) };
    // SAFETY: the page is ours and lives for ever, and zeroes are a valid anchor.
    unsafe {
        let _ = madvise(page.cast(), size_of::<Anchor>(), Advice::LinuxWipeOnFork);
        &*page.cast()
    }
}

/// Does what may call the program's allocator, which is not safe from within a wrapper.
unsafe extern "C" fn construct(_count: c_int, arguments: *const *const c_char) {
    guard::contained(|| {
        std::panic::set_hook(Box::new(|_| {}));
        clock::find_fast_way();
        // SAFETY: the loader passes constructors the command line.
        unsafe { start(arguments) };
        binding::bind_all();
        let Some(setup) = SETUP.get() else { return };
        // SAFETY: as above.
        own_stack::briefly(|| unsafe { export(&setup.settings, arguments) });
        if setup.traced || setup.leads() || launch::is_daemon(&setup.settings) {
            finish::register();
        }
        if setup.traced {
            begin_tracing(setup);
        }
        setup.sweep_now_and_then();
    });
}

/// # Safety
/// `arguments` is the command line as the loader passes it.
unsafe fn export(settings: &Settings, arguments: *const *const c_char) {
    let mut environment = Environment::read();
    settings.export(&mut environment);
    // SAFETY: as the caller promises.
    unsafe { launch::forward(settings, &mut environment, arguments) };
    environment.install();
}

/// Forgets the parent's state, on kernels that don't do it for us.
pub(super) extern "C" fn in_fork_child() {
    // An earlier handler may have done I/O, and so have made the child's own state.
    SETUP.get().filter(|setup| !setup.anchor.is_ours()).inspect(|setup| setup.anchor.clear());
}

fn begin_tracing(setup: &'static Setup) {
    extern "C" fn in_parent() {
        super::before_child();
    }
    // SAFETY: the handlers are safe in any state, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(in_parent), None, Some(in_fork_child)) };
    if setup.settings.only_mpi && dynlink::is_defined_after_us(c"MPI_Init") {
        wake();
    }
    // Now, while it can: the program may go on to change its root, its user or its limits.
    let Some(process) = super::current() else { return };
    // The first thread is thread 0, whichever does I/O first.
    crate::process::thread::slot();
    facts::keep_libraries(&process.state);
    // Said now too, since many programs close their standard error before we write the log.
    if let Some(file) = setup.settings.job.destination.file.as_ref().filter(|_| setup.settings.job.is_new)
        && own_stack::briefly(|| rustix::fs::lstat(&file[..]).is_ok()) == Some(true)
    {
        warning::warn(format_args!(
            "IOTRACE_LOGFILE names a file that exists, so logs will go beside {file}"
        ));
    }
}
