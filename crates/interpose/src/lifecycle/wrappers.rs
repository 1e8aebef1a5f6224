//! The calls that end a process, replace it or start another. `fork` itself needs no wrapper.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;

use iotrace_logfmt::Ending;
use libc::pid_t;

use super::exec::Exec;
use super::finish::{QUICK_STATUS, end_and_hand_in, resume};
use crate::process::fork::{self, before_child};
use crate::process::{Environment, counting, fd_table, jail, thread};
use crate::sys::arch::{VaList, call_then_jump};
use crate::sys::dynlink::binding::binding;
use crate::sys::{wrap, wrap_variadic};

type Path = *const c_char;
type List = *const *const c_char;
type Opaque = *mut c_void;

wrap! {
    fn _exit | _Exit(status: c_int) => |real| exiting(status, real);
    fn quick_exit(status: c_int) [old_versions] => |real| {
        QUICK_STATUS.store(status, Relaxed);
        real()
    };
    // The parent ends inside libc.
    fn daemon(keep_directory: c_int, keep_streams: c_int) -> c_int => |real| {
        let result = exiting(0, real);
        fd_table::forget_range(0, 2);
        result
    };

    // These two put a terminal in place of the standard descriptors, inside libc.
    #[OutsideLibc] fn login_tty(terminal: c_int) -> c_int => |real| {
        fd_table::forget(terminal);
        let result = real();
        fd_table::forget_range(0, 2);
        result
    };
    #[OutsideLibc] fn forkpty(master: Opaque, name: Opaque, modes: Opaque, size: Opaque) -> pid_t => |real| {
        let child = real();
        if child == 0 {
            fd_table::forget_range(0, 2);
        }
        child
    };

    fn execve(path: Path, arguments: List, environment: List) -> c_int => |real| Exec::Path(path).run(environment, real);
    fn execv(path: Path, arguments: List) -> c_int => |real| Exec::Path(path).run(Environment::current_list(), real);
    fn execvp(name: Path, arguments: List) -> c_int => |real| Exec::Search(name).run(Environment::current_list(), real);
    fn execvpe(name: Path, arguments: List, environment: List) -> c_int
        => |real| Exec::Search(name).run(environment, real);
    fn fexecve(fd: c_int, arguments: List, environment: List) -> c_int => |real| Exec::Descriptor.run(environment, real);
    #[Optional] fn execveat(folder: c_int, path: Path, arguments: List, environment: List, flags: c_int) -> c_int
        => |real| Exec::Descriptor.run(environment, real);

    fn posix_spawn | posix_spawnp(
        pid: *mut pid_t, path: Path, actions: Opaque, attributes: Opaque, arguments: List, environment: List
    ) -> c_int [old_versions] => |real| spawning(real);
    fn system(command: Path) -> c_int => |real| spawning(real);
    #[Optional] fn _Fork() -> pid_t => |real| forking(real);
    fn clone(
        function: Opaque, stack: Opaque, flags: c_int, argument: Opaque, parent: Opaque, tls: Opaque, child: Opaque
    ) -> c_int => |real| {
        match flags & (libc::CLONE_VM | libc::CLONE_THREAD) {
            0 => before_child(),
            libc::CLONE_VM => before_vfork(),
            _ => {}
        }
        real()
    };
}

wrap_variadic! {
    fn execl(path: Path) => |rest| with_arguments(rest, |arguments, _| execv(path, arguments));
    fn execlp(name: Path) => |rest| with_arguments(rest, |arguments, _| execvp(name, arguments));
    fn execle(path: Path) => |rest| with_arguments(rest, |arguments, rest| execve(path, arguments, rest.next_word() as List));
}

/// Jumps to the real function: the child would overwrite any frame of ours that the parent returns through.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn vfork() -> pid_t {
    call_then_jump!(prepare_vfork)
}

extern "C" fn prepare_vfork() -> usize {
    before_vfork();
    binding!(vfork).address()
}

fn before_vfork() {
    // The child counts through this thread's slot, and must not be the one to make it.
    counting::slot();
    before_child();
    thread::local().set_vforked(true);
}

/// A fork that runs no fork handlers.
pub(crate) fn forking<R: Copy + Into<i64>>(real: impl FnOnce() -> R) -> R {
    before_child();
    let pid = real();
    if pid.into() == 0 {
        fork::in_fork_child();
    }
    pid
}

fn spawning<R>(real: impl FnOnce() -> R) -> R {
    before_child();
    jail::note_new_program();
    real()
}

/// Ends the state before a call that ends the process, unless it fails.
pub(crate) fn exiting<R>(status: c_int, real: impl FnOnce() -> R) -> R {
    end_and_hand_in(Ending::Exited(status & 0xff), false);
    let result = real();
    resume();
    result
}

/// Collects arguments up to the null that ends them.
///
/// # Safety
/// There is such a null.
unsafe fn with_arguments(rest: &mut VaList, exec: impl FnOnce(List, &mut VaList) -> c_int) -> c_int {
    // On the stack as far as they fit: what a `vfork` child allocates, its parent never frees.
    let (mut few, mut many) = ([0; 64], Vec::new());
    for count in 0.. {
        // SAFETY: as the caller promises.
        let argument = unsafe { rest.next_word() };
        if count < few.len() {
            few[count] = argument;
        } else {
            many.extend(if many.is_empty() { &few[..] } else { &[] });
            many.push(argument);
        }
        if argument == 0 {
            break;
        }
    }
    exec(if many.is_empty() { few.as_ptr() } else { many.as_ptr() }.cast(), rest)
}
