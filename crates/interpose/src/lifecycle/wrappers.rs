//! The calls that end a process, replace it or start another. `fork` itself needs no wrapper.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;

use iotrace_logfmt::Ending;
use libc::pid_t;

use super::finish::{QUICK_STATUS, end_and_hand_in, resume};
use super::new_program::{List, Program, Prospect, with_spool};
use super::wait;
use crate::layers::stdio;
use crate::process::fork::{self, before_child};
use crate::process::{Environment, counting, fd_table, jail, thread};
use crate::sys::arch::{VaList, call_then_jump};
use crate::sys::dynlink::binding::{Binding, binding};
use crate::sys::{c_string, probe_path, wrap, wrap_variadic};

type Path = *const c_char;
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

    fn execve(path: Path, arguments: List, environment: List) -> c_int
        => |real(environment)| Program::Path(path).exec(environment, true, real);
    fn execvpe(name: Path, arguments: List, environment: List) -> c_int
        => |real(environment)| Program::Search(name).exec(environment, true, real);
    fn execv(path: Path, arguments: List) -> c_int => |real| exec_here(Program::Path(path), path, arguments, binding!(execve), real);
    fn execvp(name: Path, arguments: List) -> c_int => |real| exec_here(Program::Search(name), name, arguments, binding!(execvpe), real);
    fn fexecve(fd: c_int, arguments: List, environment: List) -> c_int
        => |real(environment)| Program::Descriptor.exec(environment, true, real);
    #[Optional] fn execveat(folder: c_int, path: Path, arguments: List, environment: List, flags: c_int) -> c_int
        => |real(environment)| Program::Descriptor.exec(environment, true, real);

    fn posix_spawn(
        pid: *mut pid_t, path: Path, actions: Opaque, attributes: Opaque, arguments: List, environment: List
    ) -> c_int [old_versions] => |real(environment)| spawn(Program::Path(path), environment, pid, real);
    fn posix_spawnp(
        pid: *mut pid_t, name: Path, actions: Opaque, attributes: Opaque, arguments: List, environment: List
    ) -> c_int [old_versions] => |real(environment)| spawn(Program::Search(name), environment, pid, real);
    // With these, libc starts the child and waits for it.
    fn system(command: Path) -> c_int => |real| {
        let is_noted = before_shell();
        let status = if may_leave_processes(command) {
            before_child();
            real()
        } else {
            fork::passing_child(real)
        };
        after_shell(status, is_noted)
    };
    fn popen(command: Path, mode: Path) -> *mut libc::FILE => |real| {
        before_child();
        before_shell();
        let file = real();
        fd_table::forget(stdio::descriptor_of(file));
        file
    };
    fn pclose(file: *mut libc::FILE) -> c_int => |real| after_shell(stdio::close(file, real), false);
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

/// An `exec` that passes on the process's own environment. `with_environment` is its twin that takes another.
///
/// # Safety
/// `real` is that `exec`, of `name` and `arguments`.
unsafe fn exec_here(
    program: Program,
    name: Path,
    arguments: List,
    with_environment: &Binding,
    real: impl FnOnce() -> c_int,
) -> c_int {
    type Exec = unsafe extern "C-unwind" fn(Path, List, List) -> c_int;
    let own = Environment::current_list();
    // SAFETY: as the caller promises, and the twin has that type.
    unsafe {
        let twin =
            |list| std::mem::transmute::<usize, Exec>(with_environment.address())(name, arguments, list);
        program.exec(own, true, |list| if list == own { real() } else { twin(list) })
    }
}

/// # Safety
/// `real` is a `posix_spawn` of these arguments.
unsafe fn spawn(
    program: Program,
    environment: List,
    pid: *const pid_t,
    real: impl FnOnce(List) -> c_int,
) -> c_int {
    before_child();
    jail::note_new_program();
    // SAFETY: as the caller promises. A child that started has left its pid, where one was asked for.
    unsafe {
        program.spawn(environment, |list| {
            let error = real(list);
            (error, (error == 0).then(|| pid.as_ref().map_or(0, |&pid| pid as u32)))
        })
    }
}

/// Returns whether the shell that libc is about to start is not traced. It is then noted under this thread's id.
fn before_shell() -> bool {
    jail::note_new_program();
    let shell = Program::Path(c"/bin/sh".as_ptr());
    // SAFETY: libc is about to read the same.
    let prospect = unsafe { shell.prospect(Environment::current_list(), false, iotrace_live::system::pid) };
    let Prospect::Untraced(note) = prospect else { return false };
    with_spool(|spool| spool.note_untraced(thread_id(), &note));
    true
}

/// Whether a command for the shell may start something in the background. One that can't be read may.
///
/// # Safety
/// No thread unmaps or changes it during the call.
unsafe fn may_leave_processes(command: Path) -> bool {
    if matches!(probe_path(-1, command), libc::EFAULT | libc::ENAMETOOLONG) {
        return true;
    }
    // SAFETY: the kernel has just read the string.
    let text = unsafe { c_string(command) }.unwrap_or_default();
    let is_alone =
        |at: usize| !matches!(text[..at], [.., b'&' | b'>' | b'<']) && text.get(at + 1) != Some(&b'&');
    (0..text.len()).any(|at| text[at] == b'&' && is_alone(at))
}

fn after_shell(status: c_int, is_noted: bool) -> c_int {
    if is_noted {
        with_spool(|spool| _ = spool.measure_untraced(thread_id()));
    }
    wait::child_ended(None, libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)));
    status
}

fn thread_id() -> u32 {
    rustix::thread::gettid().as_raw_nonzero().get() as u32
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
