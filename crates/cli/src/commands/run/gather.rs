//! After the command: makes one log of the job's spool, and of what other hosts wrote to the log folder.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Context;
use iotrace_analysis::sites::resolve_stacks;
use iotrace_analysis::{Job, Selection, logs};
use iotrace_live::{Batch, Contents, Handover, Life, LogName, Published, Spool, system};
use iotrace_logfmt::{Ending, Fact, Log, Process, Run, Schema, topic};

use super::child::status_number;
use super::plan::Plan;
use crate::paths::{folder_of, path_of, shown};
use crate::{input, output};

pub(super) const NOTHING_SEEN: &str = "No process was seen to use a tracked file; \
    `iotrace doctor PROGRAM` tells whether a program can be traced.";
pub(super) const KEPT: &str = "the job's counts are kept, and `iotrace recover --log-dir DIR` writes them";

/// How long processes get to follow the command. The ranks of a launcher that was killed take a while to notice.
const GRACE_AFTER_FAILURE: Duration = Duration::from_secs(5);
const GRACE_AFTER_SUCCESS: Duration = Duration::from_millis(300);

/// The job and the path of its log; `None` if it left none and none was asked for.
pub(super) fn job(plan: &Plan, status: ExitStatus) -> anyhow::Result<Option<(Job, PathBuf)>> {
    let (end, start) = (system::now(), Instant::now());
    let grace = if status.success() { GRACE_AFTER_SUCCESS } else { GRACE_AFTER_FAILURE };
    while start.elapsed() < grace
        && plan.spool.iter().any(|spool| spool.has_other_process(&plan.identity.machine))
    {
        thread::sleep(Duration::from_millis(5) + start.elapsed() / 4);
    }
    let _lock = plan.spool.as_ref().map(Spool::lock).transpose().context(KEPT)?;
    let batch = plan.spool.as_ref().map(|spool| last_batch(plan, spool, (!status.success()).then_some(end)));
    let batch = batch.transpose().context(KEPT)?;
    let mut parts = logs::of_job(&plan.job.id, &plan.log_folder());
    let mut logs = input::read_all(&parts)?;
    let spooled = batch.as_ref().filter(|batch| !batch.is_empty());
    logs.extend(spooled.map(Batch::to_log).transpose().context(KEPT)?);
    let is_one_file = spooled.is_none() && parts.len() == 1 && status.success();
    if logs.is_empty() && plan.is_named() {
        // An older log under that name must not pass for this job's.
        logs.push(empty_run(plan, end).into());
    }
    let mut log = Log::join(logs);
    let has_gained_lines = resolve_stacks(&mut log);
    let path = match is_one_file && !plan.is_named() {
        true => {
            let path = parts.pop();
            if let Some(path) = path.as_ref().filter(|_| has_gained_lines && log.damage.is_empty()) {
                // The log is whole without them.
                output::write_log(path, &log).unwrap_or_else(|error| output::warn(format_args!("{error:#}")));
            }
            path
        }
        false if log.runs.is_empty() => None,
        false => {
            if let [first, _, ..] = &mut log.runs[..] {
                first.facts.insert(Fact::command(&plan.identity.run.command));
            }
            log.runs[0].facts.insert(Fact::exit_status(status_number(status)));
            Some(write(plan, &log).context(KEPT)?)
        }
    };
    batch.into_iter().for_each(|batch| batch.clear(None));
    // A part that stays, or one with damage that a later reader may get more out of, still counts once.
    parts.iter().filter(|_| log.damage.is_empty()).for_each(|part| drop(fs::remove_file(part)));
    Ok(Job::group([log], &Selection::default()).pop().zip(path))
}

/// All that has ended. `killed_at` is when processes are taken to have died whose parents did not say.
pub(super) fn last_batch(plan: &Plan, spool: &Spool, killed_at: Option<i64>) -> anyhow::Result<Batch> {
    let mut contents = Contents::of(spool, &plan.identity.machine, Handover::Close)?;
    contents.end_this_process();
    contents.unreadable.iter().for_each(|(path, error)| output::warn(format_args!("{path}: {error}")));
    if contents.states.iter().any(|state| state.life != Life::Dead) {
        let (job, folder) = (&plan.job.id, shown(&plan.log_folder()));
        output::warn(format_args!(
            "processes of job {job} are still running; their log will appear in {folder}"
        ));
    }
    let mut batch = Batch::new(contents);
    batch.killed_at = killed_at;
    if plan.job.leader.as_ref().is_some_and(|this| this.has_lost_entry(spool)) {
        batch.note_removal(&plan.identity);
    }
    Ok(batch)
}

/// Returns where the log went.
fn write(plan: &Plan, log: &Log) -> anyhow::Result<PathBuf> {
    let Some(path) = &plan.output else {
        let mut owner = plan.identity.clone();
        if let Some(launch) = log.runs.iter().find(|run| run.info.mpi) {
            owner.run.command = launch.info.command.clone();
        }
        let (destination, name) = (plan.destination()?, LogName::own(&owner, owner.start));
        let published = destination.publish(&name, &mut |mut out| log.write(&mut out));
        return Ok(place_of(
            published.with_context(|| format!("can't write in {}", shown(&path_of(destination.place()))))?,
        ));
    };
    // The job may have removed it.
    let _ = fs::create_dir_all(folder_of(path));
    if logs::is_named_as_darshans(path) {
        write_as_darshans(path, log)
    } else {
        output::write_log(path, log)
    }?;
    Ok(path.clone())
}

pub(super) fn write_as_darshans(path: &Path, log: &Log) -> anyhow::Result<()> {
    Job::group([log.clone()], &Selection::default())
        .iter()
        .try_for_each(|job| output::darshan::write(job, path))
}

pub(super) fn place_of(published: Published) -> PathBuf {
    if let Published::Beside(path) = &published {
        output::warn(format_args!("IOTRACE_LOGFILE holds something else already, so the log is {path}"));
    }
    path_of(published.path())
}

fn empty_run(plan: &Plan, end: i64) -> Run {
    let this = &plan.identity;
    let mut run = Run::new(this.run.clone(), Schema::default());
    run.facts.insert(Fact::new(topic::BLIND_SPOT, "nothing-seen", NOTHING_SEEN));
    let (host, ending) = (this.machine.host.clone(), Ending::Exited(0));
    run.processes.push(Process { id: this.id, host, start: this.start, end, ending, ..Process::default() });
    run
}
