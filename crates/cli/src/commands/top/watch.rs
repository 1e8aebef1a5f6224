//! Looks at the states of live processes. It only reads: they are neither stopped nor signalled.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use iotrace_analysis::Selection;
use iotrace_analysis::activity::{Activity, Sample};
use iotrace_counters::Text;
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
            Sample::of(&snapshot, time, &self.selection, |address| path_at(snapshot.identity.pid, address))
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

/// The library does not touch a path before the kernel has accepted it, so that of a blocked `open` is only in
/// the process's memory. `None` where the system forbids reading it.
fn path_at(pid: u32, address: u64) -> Option<Text> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    let len = File::open(format!("/proc/{pid}/mem")).ok()?.read_at(&mut bytes, address).ok()?;
    let path = path_of(bytes[..len].split(|&byte| byte == 0).next()?);
    Some(text_of(&fs::read_link(format!("/proc/{pid}/cwd")).unwrap_or_default().join(path)))
}
