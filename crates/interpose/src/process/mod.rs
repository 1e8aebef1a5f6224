//! The traced process: its state, and how that follows it through `fork`, `exec` and `MPI_Finalize`.
//!
//! A state is made on first need. Ending one only forgets it: its memory stays mapped, since other threads may
//! still be counting into it and descriptors refer to the names in it.
#![allow(unsafe_code)]

pub(crate) mod descriptors;
mod exec;
mod facts;
pub(crate) mod finish;
pub(crate) mod jail;
mod kernel_io;
mod mapped_file;
mod membership;
pub(crate) mod names;
pub(crate) mod relatives;
pub(crate) mod sandbox;
pub(crate) mod settings;
mod start;
mod storage;
pub(crate) mod thread;
mod warning;
mod wrappers;

use std::ptr::{self, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr};

use iotrace_counters::state::{Options, State};
use iotrace_live::{Identity, Keep};
use iotrace_logfmt::{RunInfo, Traffic};
use once_cell::race::OnceBox;
use rustix::process::getpid;
use rustix::time::ClockId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::start::Setup;
use self::storage::Storage;
use self::thread::Slots;
use crate::sys::arch::WayBack;
use crate::sys::{clock, own_stack};

pub(crate) use exec::Exec;
pub(crate) use facts::{BlindSpot, fail_if_asked, note, report_panic};
pub(crate) use membership::announce;
pub(crate) use start::{settings, wake};
pub(crate) use warning::warn;
pub(crate) use wrappers::{before_child, exiting, forking};

/// A page that the kernel clears in a fork child, however the fork was made.
#[derive(Default)]
struct Anchor {
    /// Null while there is no state. Release and acquire publish the process's fields.
    current: AtomicPtr<Process>,
    /// The state that ended last, whose run the next one continues.
    previous: AtomicPtr<Process>,
    /// 0 until this process has had a state.
    pid: AtomicI32,
    /// No new state may be made: the process is ending, or has no memory for one.
    closed: AtomicBool,
    /// A call went uncounted because of that.
    missed_calls: AtomicBool,
    writing_log: AtomicBool,
    has_children: AtomicBool,
    /// This is the process in which the program started.
    started_here: AtomicBool,
}

impl Anchor {
    /// For kernels that can't clear the page themselves.
    fn clear(&self) {
        [&self.current, &self.previous].into_iter().for_each(|process| process.store(null_mut(), Relaxed));
        [&self.closed, &self.missed_calls, &self.writing_log, &self.has_children, &self.started_here]
            .into_iter()
            .for_each(|flag| flag.store(false, Relaxed));
        self.pid.store(0, Relaxed);
    }

    /// False in a `vfork` child, which sees its parent's memory.
    fn is_ours(&self) -> bool {
        self.pid.load(Relaxed) == getpid().as_raw_nonzero().get()
    }
}

pub(crate) struct Process {
    pub(crate) state: State,
    pub(crate) slots: Slots,
    pub(crate) way_back: WayBack,
    storage: &'static Storage,
    first_identity: Identity,
    as_rank: OnceBox<Identity>,
    kernel_at_start: Option<Traffic>,
    /// No state of this process came before it.
    is_first: bool,
}

fn follow(link: &AtomicPtr<Process>) -> Option<&'static Process> {
    // SAFETY: a process is leaked before it is published.
    unsafe { link.load(Acquire).as_ref() }
}

impl Process {
    fn new(setup: &'static Setup) -> Option<&'static Process> {
        let (settings, id, previous) = (&setup.settings, unique_id(), follow(&setup.anchor.previous));
        let (first, is_original) = (&setup.membership.identity, setup.is_original_process());
        let mut identity = match is_original && previous.is_none() {
            true => Identity { id, run: RunInfo { id, ..first.run.clone() }, ..first.clone() },
            false => Identity::new(&settings.job, first.run.command.clone(), id, clock::nanos),
        };
        if let Some(previous) = previous.map(Process::identity) {
            (identity.run, identity.rank) = (previous.run.clone(), previous.rank);
        }
        let storage = Storage::new(&settings.job, &identity);
        let options = Options {
            id,
            memory: settings.memory,
            page_size: rustix::param::page_size(),
            trace: settings.trace,
            origin: clock::moment(ClockId::Realtime),
            nanos_per_tick: clock::nanos_per_tick,
        };
        let Some(state) = State::new(storage, options) else {
            storage.remove();
            return None;
        };
        identity.keep_in(&state);
        facts::keep_first(&state, settings, storage);
        // The kernel's counts start from 0 in a fork child.
        let is_forked = previous.is_none() && !is_original;
        let kernel_at_start = if is_forked { Some(Traffic::default()) } else { kernel_io::so_far(false) };
        let (slots, as_rank) = Default::default();
        Some(Box::leak(Box::new(Self {
            state,
            slots,
            way_back: setup.way_back,
            storage,
            first_identity: identity,
            as_rank,
            is_first: previous.is_none(),
            kernel_at_start,
        })))
    }

    fn identity(&self) -> &Identity {
        self.as_rank.get().unwrap_or(&self.first_identity)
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

/// The state to count into, made if need be. `None` while nothing is traced.
pub(crate) fn current() -> Option<&'static Process> {
    let setup = start::tracing()?;
    follow(&setup.anchor.current).or_else(|| create(setup))
}

#[cold]
fn create(setup: &'static Setup) -> Option<&'static Process> {
    let anchor = setup.anchor;
    if in_vfork_child() {
        return None;
    }
    if anchor.closed.load(Acquire) {
        anchor.missed_calls.store(true, Relaxed);
        return None;
    }
    let created = own_stack::briefly(|| {
        let process = follow(&anchor.current).or_else(|| Process::new(setup))?;
        // Offsets may have moved while there was no state, or be shared with a parent.
        descriptors::distrust_positions();
        anchor.pid.store(process.first_identity.pid as i32, Relaxed);
        match anchor.current.compare_exchange(null_mut(), ptr::from_ref(process).cast_mut(), AcqRel, Acquire)
        {
            Err(winner) if !ptr::eq(winner, process) => _ = process.storage.remove(),
            _ => {}
        }
        Some(())
    });
    if created.flatten().is_none() {
        anchor.closed.store(true, Release);
        warn(format_args!("there is no memory for tracing, so this process leaves no log"));
    }
    follow(&anchor.current)
}

/// Holds the process whose state is in use. A slot that belongs to another is stale.
///
/// # Panics
/// If tracing has not started.
pub(crate) fn current_cell() -> &'static AtomicPtr<Process> {
    &start::tracing().expect("a process exists only once tracing has started").anchor.current
}

/// A `vfork` child shares our memory but not our descriptors or working directory, so it must not change what
/// we know of them. Its calls count as its parent's.
#[inline(always)]
pub(crate) fn in_vfork_child() -> bool {
    #[cold]
    fn still() -> bool {
        let still = start::tracing()
            .is_some_and(|setup| setup.anchor.pid.load(Relaxed) != 0 && !setup.anchor.is_ours());
        thread::local().set_vforked(still);
        still
    }
    thread::local().vforked() && still()
}

/// Makes this process a rank, once. `launch` names the launch where the environment did not.
pub(crate) fn become_rank(rank: u32, ranks: u32, launch: Option<u64>) {
    let (Some(setup), Some(process)) = (start::tracing(), current()) else { return };
    own_stack::briefly(|| {
        let first = &process.first_identity;
        let id = launch.or(setup.launch).unwrap_or(first.run.id);
        let identity =
            Identity { rank, run: RunInfo { id, mpi: true, ranks, ..first.run.clone() }, ..first.clone() };
        process.as_rank.get_or_init(|| Box::new(identity)).keep_in(&process.state);
        // A job's log needs every rank, even one that did no I/O.
        process.state.mark_active();
    });
}
