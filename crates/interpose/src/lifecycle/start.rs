//! Our constructor.

use std::ffi::{c_char, c_int};

use super::{finish, launch, spool};
use crate::process::{Environment, Setup, counting, current, facts, fork, inheritance, launcher, setup};
use crate::sys::dynlink::{self, binding};
use crate::sys::{clock, guard, own_stack, warning};

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *const *const c_char) = construct;

/// Called by a program that was linked with `iotrace config --libs`, so that it needs this library.
#[unsafe(no_mangle)]
extern "C" fn iotrace_anchor() {}

/// Does what may call the program's allocator, which is not safe from within a wrapper.
unsafe extern "C" fn construct(_count: c_int, arguments: *const *const c_char) {
    guard::isolated(|| {
        std::panic::set_hook(Box::new(|_| {}));
        clock::find_vdso();
        // SAFETY: the loader passes constructors the command line.
        unsafe { setup::start(arguments) };
        binding::bind_all();
        let Some(setup) = setup::get() else { return };
        // SAFETY: as above.
        own_stack::run_small(|| unsafe { export(setup, arguments) });
        if setup.traced || setup.leads() || launcher::is_daemon(&setup.settings) {
            finish::register();
        }
        if setup.traced {
            begin_tracing(setup);
        }
        spool::sweep_now_and_then(setup);
    });
}

/// # Safety
/// `arguments` is the command line as the loader passes it.
unsafe fn export(setup: &Setup, arguments: *const *const c_char) {
    let (settings, mut environment) = (&setup.settings, Environment::read());
    settings.export(&mut environment);
    // SAFETY: as the caller promises.
    unsafe { launch::forward(settings, &mut environment, arguments) };
    if setup.traced {
        launcher::mark_children_of_rank(&mut environment);
    }
    inheritance::keep(&environment);
    // Our parent took us for untraced, since it can't see that a program is linked with the library.
    if !settings.job.is_new && !inheritance::is_preloaded_by(&environment) {
        settings
            .job
            .unchecked_spool(&setup.membership.identity.machine)
            .forget_untraced(setup.membership.identity.pid);
    }
    if inheritance::was_added_to(&environment) {
        // A launcher passes on only what it sees.
        let is_starter = launcher::is_starter(settings);
        environment = if is_starter { environment } else { Environment::read() };
        inheritance::remove_added(&mut environment, is_starter);
    }
    environment.install();
}

fn begin_tracing(setup: &'static Setup) {
    extern "C" fn in_parent() {
        fork::before_child();
    }
    // SAFETY: the handlers are safe in any state, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(in_parent), None, Some(fork::in_fork_child)) };
    if setup.settings.only_mpi && dynlink::is_defined_after_us(c"MPI_Init") {
        setup::wake();
    }
    // Now, while it can: the program may go on to change its root, its user or its limits.
    let Some(recording) = current::recording() else { return };
    // The first thread is thread 0, whichever does I/O first.
    counting::slot();
    facts::keep_libraries(&recording.state);
    // Said now too, since many programs close their standard error before we write the log.
    if let Some(file) = setup.settings.job.destination.file.as_ref().filter(|_| setup.settings.job.is_new)
        && own_stack::run_small(|| rustix::fs::lstat(&file[..]).is_ok()) == Some(true)
    {
        warning::warn(format_args!(
            "IOTRACE_LOGFILE names a file that exists, so logs will go beside {file}"
        ));
    }
}
