//! Ends a state and writes its log. The state's file is removed only once the log is in place.

use std::ffi::{c_int, c_void};
use std::io;
use std::ptr::null_mut;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use iotrace_counters::Text;
use iotrace_counters::state::State;
use iotrace_live::system::cause;
use iotrace_live::{Farewell, Keep, Published, Snapshot};
use iotrace_logfmt::Ending;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{Timespec, nanosleep};
use rustix::time::ClockId;

use super::start::{self, Setup};
use super::{Process, facts, follow, kernel_io, warn};
use crate::{clock, guard, own_stack, posix, stdio};

pub(super) const STACK_LEN: usize = 1 << 20;
/// MPI runs on this one.
const FINALIZE_STACK_LEN: usize = 8 << 20;

/// What `quick_exit` was called with.
pub(super) static QUICK_STATUS: AtomicI32 = AtomicI32::new(0);

/// Our constructor runs before the loader's own exit handler is registered, so these run after all destructors.
pub(super) fn register() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        fn __cxa_at_quick_exit(handler: extern "C" fn(*mut c_void), library: *mut c_void) -> c_int;
    }
    extern "C" fn at_exit(status: c_int, _: *mut c_void) {
        if let Some((setup, process)) = own_process() {
            guard::contained(stdio::settle_all);
            posix::asynchronous::note_unfinished();
            list_libraries(setup, process);
        }
        leave(Ending::Exited(status & 0xff));
    }
    extern "C" fn at_quick_exit(_: *mut c_void) {
        leave(Ending::Exited(QUICK_STATUS.load(Relaxed) & 0xff));
    }
    // SAFETY: the handlers are safe in any state, and the library is never unloaded.
    unsafe {
        on_exit(at_exit, null_mut());
        __cxa_at_quick_exit(at_quick_exit, null_mut());
    }
}

fn own_process() -> Option<(&'static Setup, &'static Process)> {
    let setup = start::tracing().filter(|setup| setup.anchor.is_ours())?;
    Some((setup, follow(&setup.anchor.current)?))
}

fn list_libraries(setup: &Setup, process: &Process) {
    // In a fork child the loader's lock may be held by a thread that no longer exists.
    if process.first_identity.pid == setup.first_pid && process.state.view().is_active() {
        facts::keep_libraries(&process.state);
    }
}

/// The process is about to end or become another program: nothing more is counted. Safe in a signal handler.
pub(super) fn leave(ending: Ending) {
    let Some(setup) = start::tracing().filter(|setup| setup.anchor.is_ours()) else { return };
    let anchor = setup.anchor;
    guard::without_signals(|| {
        anchor.closed.store(true, Release);
        // Another thread is ending the process too. Let it finish the log, but don't wait for ever.
        for _ in 0..10_000 {
            if !anchor.writing_log.swap(true, Acquire) {
                end(setup, ending, STACK_LEN, |_, _| false);
                return anchor.writing_log.store(false, Release);
            }
            let _ = nanosleep(&Timespec { tv_sec: 0, tv_nsec: 1_000_000 });
        }
    });
}

/// After [`leave`], when the process goes on after all. Its later I/O goes to a second log of the same run.
pub(super) fn come_back() {
    if let Some(setup) = start::tracing().filter(|setup| setup.anchor.is_ours()) {
        setup.anchor.closed.store(false, Release);
        if setup.anchor.missed_calls.swap(false, Relaxed) {
            super::current().inspect(|process| process.state.mark_calls_lost());
        }
    }
}

/// The launcher is about to kill the other ranks. This one's state stays with theirs, to become one log.
pub(crate) fn leave_to_recovery() {
    if let Some((_, process)) = own_process() {
        process.left_to_recovery.store(process.identity().run.ranks > 1, Relaxed);
    }
}

/// Ends the state at `MPI_Finalize`. `reduce` runs on a stack of ours and says whether this rank's data is now
/// in a log; if not, the rank logs alone. It is not called if there is no state or no memory.
pub(crate) fn finalize(reduce: impl FnOnce(&Snapshot, &State) -> bool) {
    super::current();
    if let Some((setup, process)) = own_process() {
        list_libraries(setup, process);
        end(setup, Ending::Finalized, FINALIZE_STACK_LEN, reduce);
    }
}

fn end(setup: &Setup, ending: Ending, stack_len: usize, reduce: impl FnOnce(&Snapshot, &State) -> bool) {
    let anchor = setup.anchor;
    let Some(process) = follow(&anchor.current) else { return };
    anchor.previous.store(std::ptr::from_ref(process).cast_mut(), Release);
    if anchor.current.swap(null_mut(), AcqRel).is_null() {
        return;
    }
    if !process.state.view().is_active() || setup.settings.only_mpi && !process.identity().run.mpi {
        return process.storage.remove();
    }
    if process.left_to_recovery.load(Relaxed) && process.storage.is_whole() {
        return;
    }
    let logged = own_stack::run(stack_len, || {
        let kernel = process
            .kernel_at_start
            .and_then(|start| kernel_io::since(start, anchor.has_children.load(Relaxed)));
        Farewell { ending, end: clock::nanos(ClockId::Realtime), kernel }.keep_in(&process.state);
        let snapshot = Snapshot::live(&process.state, process.identity().clone());
        reduce(&snapshot, &process.state) || report(save(&snapshot), process)
    });
    match logged {
        Some(true) => process.storage.remove(),
        Some(false) => {}
        None => warn(format_args!("there is no memory to write the log{}", remedy(process))),
    }
}

/// A program that has leaked all its descriptors is one whose log is wanted, so we borrow beyond its soft limit.
fn save(snapshot: &Snapshot) -> io::Result<Published> {
    snapshot.save().or_else(|error| {
        let limit = getrlimit(Resource::Nofile);
        let raised = Rlimit { current: limit.maximum, ..limit };
        if error.raw_os_error() != Some(libc::EMFILE) || setrlimit(Resource::Nofile, raised).is_err() {
            return Err(error);
        }
        let published = snapshot.save();
        let _ = setrlimit(Resource::Nofile, limit);
        published
    })
}

/// Warns unless the log is where it was asked for. Returns whether there is a log.
pub(crate) fn announce(published: io::Result<Published>, place: &[u8], remedy: &str) -> bool {
    match &published {
        Ok(Published::At(_)) => {}
        Ok(Published::Beside(path)) => {
            warn(format_args!("IOTRACE_LOGFILE names a file that exists, so the log is {path}"))
        }
        Err(error) => {
            warn(format_args!("can't write the log in {} ({}){remedy}", Text::from(place), cause(error)))
        }
    }
    published.is_ok()
}

fn report(published: io::Result<Published>, process: &Process) -> bool {
    announce(published, process.identity().destination.place(), remedy(process))
}

fn remedy(process: &Process) -> &'static str {
    if process.storage.is_whole() { "; `iotrace recover` can still write it" } else { "" }
}
