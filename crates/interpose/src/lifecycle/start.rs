//! Our constructor.

use std::ffi::{c_char, c_int};

use super::{finish, launch, spool};
use crate::process::{Environment, Settings, Setup, counting, current, facts, fork, launcher, setup};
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
        own_stack::run_small(|| unsafe { export(&setup.settings, arguments) });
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
unsafe fn export(settings: &Settings, arguments: *const *const c_char) {
    let mut environment = Environment::read();
    settings.export(&mut environment);
    // SAFETY: as the caller promises.
    unsafe { launch::forward(settings, &mut environment, arguments) };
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
