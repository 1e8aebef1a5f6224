//! The job of an exported log, and which of its modules lack data.

use std::collections::BTreeSet;

use iotrace_counters::Text;
use iotrace_logfmt::{Run, RunInfo, topic};

use crate::job::{Job, key};
use crate::module::Module;

/// PyDarshan's summary divides by the run time.
const MIN_NANOS: i64 = 1_000_000;
/// Leaves the other metadata their room.
const MAX_REASON_LEN: usize = 400;

/// The ranks that a run takes up in the log. They follow those of the runs before it.
pub(super) fn ranks_of(run: &Run) -> u32 {
    let highest = run.processes.iter().map(|process| process.rank).max().unwrap_or(0);
    run.info.ranks.max(highest.saturating_add(1)).min(i32::MAX as u32)
}

pub(super) fn job(runs: &[&Run]) -> Job {
    let first = runs.iter().min_by_key(|run| run.start());
    let info = first.map(|run| run.info.clone()).unwrap_or_default();
    let start = first.map_or(0, |run| run.start()).max(0);
    let end = runs.iter().map(|run| run.end()).fold(start.saturating_add(MIN_NANOS), i64::max);
    // A scheduler's id may go on with a step or a host. Without a scheduler, Darshan gives the pid of rank 0.
    let leading =
        info.job_id.split(|byte| !byte.is_ascii_digit() && *byte != b'-').next().unwrap_or_default();
    let id = String::from_utf8_lossy(leading).parse().ok();
    let id: i64 = id.or_else(|| Some(first?.processes.first()?.pid.into())).unwrap_or(0);

    let job_id_is_number = *info.job_id == *id.to_string().as_bytes();

    let mut mounts = Vec::new();
    for mount in runs.iter().flat_map(|run| &run.info.mounts) {
        if !mounts.contains(mount) {
            mounts.push(mount.clone());
        }
    }
    Job {
        uid: info.uid,
        start,
        end: Some(end),
        ranks: runs.iter().map(|run| ranks_of(run)).fold(0, u32::saturating_add).max(1),
        id,
        metadata: metadata(runs, (!job_id_is_number).then_some(&info.job_id)),
        command: Text(info.command.iter().map(|word| &word[..]).collect::<Vec<_>>().join(&b' ')),
        mounts,
    }
}

fn metadata(runs: &[&Run], job_id: Option<&Text>) -> Vec<(Text, Text)> {
    let facts = |topic| runs.iter().flat_map(move |run| run.facts_on(topic));
    let mut metadata: Vec<_> =
        facts(topic::DARSHAN_METADATA).map(|fact| (fact.subject.clone(), fact.value.clone())).collect();
    let reason = facts(topic::INCOMPLETE).find(|fact| !fact.subject.starts_with(b"partial-"));
    let ours = [
        (key::LIBRARY_VERSION, Some(concat!("iotrace ", env!("CARGO_PKG_VERSION")).into())),
        (key::JOB_ID, job_id.cloned()),
        (key::INCOMPLETE, reason.map(|fact| fact.value[..fact.value.len().min(MAX_REASON_LEN)].into())),
    ];
    for (key, value) in ours {
        if metadata.iter().all(|pair| *pair.0 != *key.as_bytes()) {
            metadata.extend(value.map(|value| (key.into(), value)));
        }
    }
    metadata.sort_by_key(|pair| *pair.0 != *key::LIBRARY_VERSION.as_bytes());
    metadata
}

/// The mount table has room for few entries.
pub(super) fn put_used_mounts_first<'a>(job: &mut Job, files: impl Iterator<Item = &'a [u8]>) {
    let table = RunInfo { mounts: job.mounts.clone(), ..RunInfo::default() };
    let used: BTreeSet<_> = files.filter_map(|file| table.mount_of(file)).map(|mount| &mount.point).collect();
    job.mounts.sort_by_key(|mount| !used.contains(&mount.point));
}

/// darshan-parser stops at a partial module, so a log that merely ended early is not marked.
pub(super) fn is_partial(module: Module, runs: &[&Run]) -> bool {
    let code = Text::from(module.partial_code());
    runs.iter().any(|run| {
        let dropped = || run.processes.iter().any(|process| process.dropped_events > 0);
        run.facts.iter().any(|fact| fact.subject == code) || matches!(module, Module::Dxt(_)) && dropped()
    })
}
