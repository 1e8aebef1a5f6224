//! The recording that calls are counted into, which is made on first need.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_live::state::{Options, State};
use iotrace_live::{Identity, Keep};
use iotrace_logfmt::{Fact, RunInfo, Traffic, topic};
use rustix::time::ClockId;

use super::descriptor;
use super::fork::in_vfork_child;
use super::recording::{Recording, StackSampler, Storage, kernel_io};
use super::setup::{self, Setup, unique_id};
use crate::sys::{clock, guard, own_stack, warn};

/// The recording to count into, made if need be. `None` while nothing is traced.
pub(crate) fn recording() -> Option<&'static Recording> {
    let setup = setup::tracing()?;
    setup.fork_local.current.get().or_else(|| create(setup))
}

#[cold]
fn create(setup: &'static Setup) -> Option<&'static Recording> {
    let fork_local = setup.fork_local;
    if in_vfork_child() {
        return None;
    }
    if fork_local.closed.load(Acquire) {
        fork_local.missed_calls.store(true, Relaxed);
        return None;
    }
    guard::set_panic_listener(&(note_panic as fn(&str)));
    let created = own_stack::run_small(|| {
        let recording = fork_local.current.get().or_else(|| new_recording(setup))?;
        // Offsets may have moved while there was no state, or be shared with a parent.
        descriptor::distrust_positions();
        fork_local.pid.store(recording.first_identity.pid as i32, Relaxed);
        if !fork_local.current.set_if_none(recording) {
            recording.storage.remove();
        }
        Some(())
    });
    if created.flatten().is_none() {
        fork_local.closed.store(true, Release);
        warn(format_args!("there is no memory for tracing, so this process leaves no log"));
    }
    fork_local.current.get()
}

fn new_recording(setup: &'static Setup) -> Option<&'static Recording> {
    let (settings, id, previous) = (&setup.settings, unique_id(), setup.fork_local.previous.get());
    let (first, is_original) = (&setup.membership.identity, setup.is_original_process());
    let mut identity = match is_original && previous.is_none() {
        true => Identity { id, run: RunInfo { id, ..first.run.clone() }, ..first.clone() },
        false => Identity::new(&settings.job, first.run.command.clone(), id, clock::nanos),
    };
    identity.rank = setup.task.map_or(0, |task| task.rank);
    if let Some(previous) = previous.map(Recording::identity) {
        (identity.run, identity.rank) = (previous.run.clone(), previous.rank);
    }
    let storage = Storage::new(&settings.job, &identity);
    let sampler: &StackSampler = Box::leak(Box::default());
    let options = Options {
        id,
        memory: settings.memory,
        page_size: rustix::param::page_size(),
        trace: settings.trace,
        origin: clock::moment(ClockId::Realtime),
        nanos_per_tick: clock::nanos_per_tick,
        sampler: settings.takes_stacks.then_some(sampler),
    };
    let Some(state) = State::new(storage, options) else {
        storage.remove();
        return None;
    };
    identity.keep_in(&state);
    keep_first_facts(&state, setup, storage);
    // The kernel's counts start from 0 in a fork child.
    let is_forked = previous.is_none() && !is_original;
    let kernel_at_start = if is_forked { Some(Traffic::default()) } else { kernel_io::so_far(false) };
    let (slots, as_rank) = Default::default();
    Some(Box::leak(Box::new(Recording {
        state,
        slots,
        sampler,
        storage,
        first_identity: identity,
        as_rank,
        is_first: previous.is_none(),
        kernel_at_start,
        resources_at_start: kernel_io::resources(),
    })))
}

fn keep_first_facts(state: &State, setup: &Setup, storage: &Storage) {
    let (settings, mut facts) =
        (&setup.settings, vec![Fact::new(topic::VERSION, "iotrace", env!("CARGO_PKG_VERSION"))]);
    facts.extend(
        setup
            .task
            .map(|task| Fact::new(topic::TASK, format!("{:016x}", task.launch), task.tasks.to_string())),
    );
    facts.extend(setup.is_adopted.then(|| Fact::new(topic::ADOPTED, "", "")));
    if !settings.ignored.is_empty() {
        let names = settings.ignored.join(" and ");
        let text = format!("the value of {names} makes no sense, so the default is used");
        warn(format_args!("{text}"));
        facts.push(Fact::new(topic::DEGRADED, "bad-setting", text));
    }
    if let Some(fault) = storage.fault() {
        let folder = settings.job.state_folder();
        let text = format!(
            "can't keep state in {folder} ({fault}), so a kill would lose the log; set IOTRACE_STATEDIR"
        );
        warn(format_args!("{text}"));
        facts.push(Fact::new(topic::DEGRADED, "no-state-file", text));
    }
    facts.keep_in(state);
}

fn note_panic(text: &str) {
    if let Some(recording) = setup::tracing().and_then(|setup| setup.fork_local.current.get()) {
        recording.state.mark_active();
        recording.note(topic::INCOMPLETE, b"internal-error", text.as_bytes());
    }
}

/// Makes this process a rank, once. `launch` names the launch where the environment did not.
pub(crate) fn become_rank(rank: u32, ranks: u32, launch: Option<u64>) {
    let (Some(setup), Some(recording)) = (setup::tracing(), recording()) else { return };
    own_stack::run_small(|| {
        let first = &recording.first_identity;
        let id = launch.or(setup.launch).unwrap_or(first.run.id);
        let identity =
            Identity { rank, run: RunInfo { id, mpi: true, ranks, ..first.run.clone() }, ..first.clone() };
        recording.as_rank.get_or_init(|| Box::new(identity)).keep_in(&recording.state);
        // A job's log needs every rank, even one that did no I/O.
        recording.state.mark_active();
    });
}
