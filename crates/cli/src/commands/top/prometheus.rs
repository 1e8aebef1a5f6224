//! One sample of this node's counters, for node_exporter's textfile collector.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use iotrace_analysis::node_counters::ProcessLook;
use iotrace_live::{Machine, Spool, system};
use iotrace_logfmt::RunInfo;

use super::counter_file::CounterFile;
use crate::paths::{folder_of, shown, text_of};
use crate::{output, settings, state, users};

pub(super) fn print() -> anyhow::Result<()> {
    let (here, folder) = (Machine::this(), state::folder());
    let cannot_keep = || format!("can't keep the counters in {}", shown(&folder));
    let file = CounterFile::lock(&folder, &here.host).with_context(cannot_keep)?;
    let (mut counters, now) = (file.read(), system::now());
    // Our own table of mounts bounds that label, whatever a job's files say.
    let node = RunInfo { mounts: system::mounts(), ..RunInfo::default() };
    for (spool, uid) in spools()? {
        let is_job_running = !spool.seems_abandoned();
        for process in spool.processes(uid).filter(|process| process.identity.machine.host == here.host) {
            let (id, job_id) = (process.identity.id, &process.identity.run.job_id);
            let look = ProcessLook { uid, id, job_id, is_job_running, is_final: process.is_final() };
            counters.add(&look, &node, now, |each| process.records(each));
        }
    }
    counters.finish(now);
    file.replace(&counters).with_context(cannot_keep)?;
    output::print_plain(|out| iotrace_render::prometheus::text(&counters.series, users::name_of, out))
}

/// With their owners: all users' for root, and otherwise the caller's own.
fn spools() -> anyhow::Result<Vec<(Spool, u32)>> {
    let (folder, caller) = (state::folder(), system::user());
    let mut spools =
        Spool::of_all_users(&text_of(&folder)).with_context(|| format!("can't read {}", shown(&folder)))?;
    if caller != 0 {
        spools.retain(|&(_, owner)| owner == caller);
    } else if settings::path("IOTRACE_STATEDIR").is_none() {
        let is_another_users = |path: &PathBuf| {
            let uid = path
                .file_name()
                .and_then(|name| name.to_str()?.strip_prefix("iotrace-")?.parse::<u32>().ok());
            uid.is_some() && *path != folder && !path.is_symlink()
        };
        let beside =
            fs::read_dir(folder_of(&folder))?.flatten().map(|entry| entry.path()).filter(is_another_users);
        spools.extend(beside.flat_map(|folder| Spool::of_all_users(&text_of(&folder)).unwrap_or_default()));
    }
    Ok(spools)
}
