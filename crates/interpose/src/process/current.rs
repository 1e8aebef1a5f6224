//! The recording that calls are counted into, which is made on first need.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use iotrace_counters::state::{Options, State};
use iotrace_live::{Identity, Keep};
use iotrace_logfmt::{Fact, RunInfo, Traffic, topic};
use rustix::time::ClockId;

use super::descriptor;
use super::fork::in_vfork_child;
use super::recording::{Process, Storage, kernel_io};
use super::settings::Settings;
use super::setup::{self, Setup, unique_id};
use crate::sys::warning::warn;
use crate::sys::{clock, guard, own_stack};

/// The state to count into, made if need be. `None` while nothing is traced.
pub(crate) fn recording() -> Option<&'static Process> {
    let setup = setup::tracing()?;
    setup.anchor.current.get().or_else(|| create(setup))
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
    guard::set_panic_listener(&(note_panic as fn(&str)));
    let created = own_stack::briefly(|| {
        let process = anchor.current.get().or_else(|| new_recording(setup))?;
        // Offsets may have moved while there was no state, or be shared with a parent.
        descriptor::distrust_positions();
        anchor.pid.store(process.first_identity.pid as i32, Relaxed);
        if !anchor.current.set_if_none(process) {
            process.storage.remove();
        }
        Some(())
    });
    if created.flatten().is_none() {
        anchor.closed.store(true, Release);
        warn(format_args!("there is no memory for tracing, so this process leaves no log"));
    }
    anchor.current.get()
}

fn new_recording(setup: &'static Setup) -> Option<&'static Process> {
    let (settings, id, previous) = (&setup.settings, unique_id(), setup.anchor.previous.get());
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
    keep_first_facts(&state, settings, storage);
    // The kernel's counts start from 0 in a fork child.
    let is_forked = previous.is_none() && !is_original;
    let kernel_at_start = if is_forked { Some(Traffic::default()) } else { kernel_io::so_far(false) };
    let (slots, as_rank) = Default::default();
    Some(Box::leak(Box::new(Process {
        state,
        slots,
        storage,
        first_identity: identity,
        as_rank,
        is_first: previous.is_none(),
        kernel_at_start,
    })))
}

fn keep_first_facts(state: &State, settings: &Settings, storage: &Storage) {
    let mut facts = vec![Fact::new(topic::VERSION, "iotrace", env!("CARGO_PKG_VERSION"))];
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
    if let Some(process) = setup::tracing().and_then(|setup| setup.anchor.current.get()) {
        process.state.mark_active();
        process.note(topic::INCOMPLETE, b"internal-error", text.as_bytes());
    }
}

/// Makes this process a rank, once. `launch` names the launch where the environment did not.
pub(crate) fn become_rank(rank: u32, ranks: u32, launch: Option<u64>) {
    let (Some(setup), Some(process)) = (setup::tracing(), recording()) else { return };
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
