//! Looks at the states of live processes. It only reads: they are neither stopped nor signalled.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use iotrace_analysis::activity::{Activity, Sample, TotalsByFile, UnfinishedCall};
use iotrace_analysis::{Selection, units};
use iotrace_counters::{Activity as CallKind, InProgress, Rank, Text};
use iotrace_live::{Life, Machine, Snapshot, system};

use crate::paths::{path_of, shown, text_of};
use crate::state;

pub(super) struct Watch {
    folder: PathBuf,
    here: Machine,
    selection: Selection,
    blocked: Duration,
    last: Vec<Sample>,
}

impl Watch {
    pub(super) fn new(selection: Selection, blocked: Duration) -> Self {
        Self { folder: state::folder(), here: Machine::this(), selection, blocked, last: Vec::new() }
    }

    /// What happened since the last look.
    pub(super) fn look(&mut self) -> anyhow::Result<Activity> {
        let states =
            state::files_in(&self.folder).with_context(|| format!("can't read {}", shown(&self.folder)))?;
        let sample = |path: &PathBuf| {
            let time = system::now();
            let snapshot =
                Snapshot::open(path).ok().filter(|state| state.identity.life(&self.here) == Life::Alive)?;
            sample_of(&snapshot, time, &self.selection)
        };
        let now: Vec<_> = states.iter().filter_map(sample).collect();
        let activity = Activity::between(&self.last, &now, self.blocked.as_nanos() as i64);
        self.last = now;
        Ok(activity)
    }

    pub(super) fn why_empty(&self) -> String {
        format!(
            "no traced process of yours is doing I/O on this host (states are in {})",
            shown(&self.folder)
        )
    }
}

fn sample_of(snapshot: &Snapshot, time: i64, selection: &Selection) -> Option<Sample> {
    let identity = &snapshot.identity;
    if !selection.has_rank(Rank::One(identity.rank)) {
        return None;
    }
    let mut files = TotalsByFile::default();
    snapshot.read(|_, record| {
        if selection.has(record) {
            files.add(record);
        }
    });
    let mut calls =
        Vec::from_iter(snapshot.in_progress().into_iter().map(|call| unfinished(call, identity.pid)));
    calls.retain(|call| {
        selection.has_layer(call.layer) && selection.has_path(call.file.as_deref().unwrap_or_default())
    });
    // Launchers and idle shells would only crowd the list.
    let is_shown = snapshot.is_active() || identity.run.mpi || !calls.is_empty();
    is_shown.then(|| Sample {
        process_id: identity.id,
        pid: identity.pid,
        rank: identity.run.mpi.then_some(identity.rank),
        job_id: identity.run.job_id.clone(),
        program: units::program(&identity.run.command).unwrap_or_default(),
        start: snapshot.start(),
        time,
        files,
        calls,
    })
}

fn unfinished(call: InProgress, pid: u32) -> UnfinishedCall {
    UnfinishedCall {
        tid: call.tid,
        layer: call.layer,
        call: match call.activity {
            CallKind::Read => "read",
            CallKind::Write => "write",
            CallKind::Sync => "sync",
            CallKind::Metadata => "metadata",
            CallKind::Path => "open or lookup",
            CallKind::Library => "call",
        },
        file: call.file.or_else(|| path_at(pid, call.path_address?)),
        start: call.start,
    }
}

/// The library does not touch a path before the kernel has accepted it, so that of a blocked `open` is only in
/// the process's memory. `None` where the system forbids reading it.
fn path_at(pid: u32, address: u64) -> Option<Text> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    let len = File::open(format!("/proc/{pid}/mem")).ok()?.read_at(&mut bytes, address).ok()?;
    let path = path_of(bytes[..len].split(|&byte| byte == 0).next()?);
    Some(text_of(&fs::read_link(format!("/proc/{pid}/cwd")).unwrap_or_default().join(path)))
}
