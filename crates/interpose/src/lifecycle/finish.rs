//! Ends a state and hands in its part. The state's file is removed only once the part is safe.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_live::state::{Memory, State};
use iotrace_live::system::Fd;
use iotrace_live::{ExitInfo, Keep, Mailbox, Member, Outcome, Part, Snapshot};
use iotrace_logfmt::Ending;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{Timespec, nanosleep};
use rustix::time::ClockId;

use super::spool::{self, STACK_LEN, announce};
use crate::layers::{posix, stdio};
use crate::process::recording::{Recording, kernel_io};
use crate::process::{Setup, current, facts, jail, setup};
use crate::sys::{clock, guard, own_stack, signals, warn};

/// At `MPI_Finalize`, MPI's own code runs on our stack.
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
        if let Some((setup, recording)) = own_recording() {
            guard::isolated(|| stdio::count_inlined_of(stdio::Streams::All));
            posix::asynchronous::note_unfinished();
            list_libraries(setup, recording);
        }
        end_and_hand_in(Ending::Exited(status & 0xff), false);
    }
    extern "C" fn at_quick_exit(_: *mut c_void) {
        end_and_hand_in(Ending::Exited(QUICK_STATUS.load(Relaxed) & 0xff), false);
    }
    // SAFETY: the handlers are safe in any state, and the library is never unloaded.
    unsafe {
        on_exit(at_exit, null_mut());
        __cxa_at_quick_exit(at_quick_exit, null_mut());
    }
}

fn own_recording() -> Option<(&'static Setup, &'static Recording)> {
    let setup = setup::tracing().filter(|setup| setup.fork_local.is_ours())?;
    Some((setup, setup.fork_local.current.get()?))
}

fn list_libraries(setup: &Setup, recording: &Recording) {
    // In a fork child the loader's lock may be held by a thread that no longer exists.
    if setup.is_original_process() && recording.state.view().is_active() {
        facts::keep_libraries(&recording.state);
    }
}

/// `None` in a process that has nothing to end, such as a `vfork` child.
pub(super) fn ending_process() -> Option<&'static Setup> {
    setup::participating().filter(|setup| setup.fork_local.is_ours() || setup.leads()).or_else(setup::daemon)
}

/// The process is about to end or become another program: nothing more is counted. Safe in a signal handler.
/// A leader publishes, unless it `goes_on_leading` as that program.
pub(super) fn end_and_hand_in(ending: Ending, goes_on_leading: bool) {
    let Some(setup) = ending_process() else { return };
    let fork_local = setup.fork_local;
    own_recording().inspect(|_| posix::before_end());
    signals::blocked(|| {
        fork_local.closed.store(true, Release);
        // Another thread is ending the process too. Let it finish the log, but don't wait for ever.
        for _ in 0..10_000 {
            if !fork_local.writing_log.swap(true, Acquire) {
                end(setup, ending, STACK_LEN, |member, snapshot| {
                    let part = snapshot.map(|(snapshot, _)| snapshot.to_part());
                    deliver(
                        setup,
                        member,
                        part,
                        if goes_on_leading { Member::hand_in } else { Member::leave },
                    )
                });
                if !goes_on_leading {
                    setup.membership.stop_leading();
                }
                return fork_local.writing_log.store(false, Release);
            }
            let _ = nanosleep(&Timespec { tv_sec: 0, tv_nsec: 1_000_000 });
        }
    });
}

/// After [`end_and_hand_in`], when the process goes on after all. Its later I/O goes to a second part of the same run.
pub(super) fn resume() {
    setup::get().inspect(|setup| spool::lead_again(setup));
    if let Some(setup) = setup::tracing().filter(|setup| setup.fork_local.is_ours()) {
        setup.fork_local.closed.store(false, Release);
        if setup.fork_local.missed_calls.swap(false, Relaxed) {
            current::recording().inspect(|recording| recording.state.mark_calls_lost());
        }
    }
}

/// Ends the state at `MPI_Finalize`. `reduce` runs on a stack of ours and says whether this rank's data is now
/// in a log; if not, the rank hands in its part. It is not called if there is no state or no memory.
pub(crate) fn finalize(reduce: impl FnOnce(&Member, &Snapshot, &State) -> bool) {
    current::recording();
    let Some((setup, recording)) = own_recording() else { return };
    list_libraries(setup, recording);
    posix::before_end();
    end(setup, Ending::Finalized, FINALIZE_STACK_LEN, |member, snapshot| match snapshot {
        Some((snapshot, state)) if !reduce(member, snapshot, state) => {
            deliver(setup, member, Some(snapshot.to_part()), Member::hand_in)
        }
        _ => {
            (member.remove_state)();
            Ok(None)
        }
    });
}

/// `save` gets the state if it is worth a log.
fn end(
    setup: &Setup,
    ending: Ending,
    stack_len: usize,
    save: impl FnOnce(&Member, Option<(&Snapshot, &State)>) -> Outcome,
) {
    let fork_local = setup.fork_local;
    let recording = fork_local.current.get().filter(|&recording| {
        fork_local.previous.replace(Some(recording));
        fork_local.current.replace(None)
    });
    let is_wanted = |recording: &&Recording| {
        recording.state.view().is_active() && (recording.identity().run.mpi || !setup.settings.only_mpi)
    };
    let (wanted, has_children) = (recording.filter(is_wanted), fork_local.has_children.load(Relaxed));
    let is_removed = Cell::new(false);
    let remove_state = || {
        if let Some(recording) = recording.filter(|_| !is_removed.replace(true))
            && !recording.storage.remove()
        {
            recording.state.mark_inactive();
        }
    };
    if wanted.is_none() {
        remove_state();
    }
    let is_recoverable = recording.is_none_or(|recording| !recording.storage.has_left_file());
    let remedy = if is_recoverable { "; `iotrace recover` can still write it" } else { "" };
    let saved = own_stack::run(stack_len, || {
        let snapshot = wanted.map(|recording| {
            let kernel = recording.kernel_at_start.and_then(|start| kernel_io::since(start, has_children));
            let resources = Some(kernel_io::resources_since(recording.resources_at_start));
            ExitInfo { ending, end: clock::nanos(ClockId::Realtime), kernel, resources }
                .keep_in(&recording.state);
            (Snapshot::live(&recording.state, recording.identity().clone()), &recording.state)
        });
        let mut member =
            spool::member(setup, recording.or_else(|| fork_local.previous.get()).map(Recording::identity));
        member.remove_state = &remove_state;
        member.exit_status = if let Ending::Exited(status) = ending { Some(status) } else { None };
        member.is_alone = setup.settings.job.is_new
            && setup.is_original_process()
            && !has_children
            && recording.is_some_and(|recording| recording.is_first);
        announce(
            &member,
            save(&member, snapshot.as_ref().map(|(snapshot, state)| (snapshot, *state))),
            remedy,
        )
    });
    if saved.is_none() && wanted.is_some() {
        warn(format_args!("there is no memory to write the log{remedy}"));
    }
}

/// A program that has leaked all its descriptors is one whose log is wanted, so we borrow beyond its soft limit.
fn deliver<'m>(
    setup: &Setup,
    member: &Member<'m>,
    part: Option<Part>,
    through_spool: fn(&Member<'m>, Option<Part>) -> Outcome,
) -> Outcome {
    if let Some(mailbox) = jail::mailbox() {
        hand_to_mailbox(mailbox, member, part, setup.leads());
        return Ok(None);
    }
    let has_none_free =
        (part.is_some() || setup.leads()) && Fd::open(c"/", OFlags::PATH).err() == Some(Errno::MFILE);
    let limit = has_none_free.then(|| getrlimit(Resource::Nofile));
    limit.inspect(|&limit| _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }));
    let outcome = through_spool(member, part);
    limit.inspect(|&limit| _ = setrlimit(Resource::Nofile, limit));
    outcome
}

fn hand_to_mailbox(mailbox: Mailbox, member: &Member, part: Option<Part>, leads: bool) {
    let has_part = part.is_some();
    if part.is_none_or(|part| mailbox.post(&part)) {
        (member.remove_state)();
    }
    if leads && has_part {
        warn(format_args!("the log folder is outside this chroot; `iotrace recover` writes the log"));
    }
}
