//! After the command: recovers what died, and makes one file of the job's logs.

use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::Context;
use iotrace_analysis::{Job, Selection};
use iotrace_live::{Destination, Identity, Machine, Published};
use iotrace_logfmt::{Ending, Fact, Log, Process, Run, RunInfo, Schema, topic};

use super::plan::Plan;
use crate::paths::{path_of, shown, text_of};
use crate::state::{self, Recovery};
use crate::{input, log_files, output, settings};

pub(super) const NOTHING_SEEN: &str = "No process was seen to use a tracked file; \
    `iotrace doctor PROGRAM` tells whether a program can be traced.";

/// How long processes get to follow the command. The ranks of a launcher that was killed take a while to notice.
const GRACE_AFTER_FAILURE: Duration = Duration::from_secs(5);
const GRACE_AFTER_SUCCESS: Duration = Duration::from_millis(300);

/// The job and the path of its log; `None` if it left none and none was asked for.
pub(super) fn job(plan: &Plan, succeeded: bool) -> anyhow::Result<Option<(Job, PathBuf)>> {
    let end = settings::now();
    if let Err(error) = recover(plan, if succeeded { GRACE_AFTER_SUCCESS } else { GRACE_AFTER_FAILURE }) {
        output::warn(format_args!("{error:#}"));
    }
    let exact = settings::path("IOTRACE_LOGFILE");
    let named = plan.output.is_some() || exact.is_some();
    let mut parts = log_files::of_job(&plan.job_id.as_str().into(), &plan.log_folder);
    let jobs = match (parts.is_empty(), named) {
        (true, false) => return Ok(None),
        // An older log under that name must not pass for this job's.
        (true, true) => Job::group([empty_run(plan, end).into()], &Selection::default()),
        (false, _) => Job::group(input::read_all(&parts)?, &Selection::default()),
    };
    let intact = jobs.iter().all(|job| job.damage().is_empty());
    let mut log = Log::join(jobs.into_iter().map(Job::into_log));

    let path = if !named && parts.len() == 1 {
        parts.remove(0)
    } else {
        if let [first, _, ..] = &mut log.runs[..] {
            first.facts.insert(Fact::command(&info(plan).command));
        }
        write(plan, exact.as_deref(), &log)
            .with_context(|| format!("the job's logs stay in {}", shown(&plan.log_folder)))?
    };
    // A part that stays, or one with damage that a later reader may get more out of, still counts once.
    parts.iter().filter(|_| intact).for_each(|part| drop(fs::remove_file(part)));
    Ok(Job::group([log], &Selection::default()).pop().map(|job| (job, path)))
}

fn recover(plan: &Plan, grace: Duration) -> anyhow::Result<()> {
    let recovery = Recovery { jobs: vec![plan.job_id.clone()], ..Recovery::default() };
    recovery.wait(&state::folder(), grace, |report| report.running > 0);
    let report = recovery.run(&state::folder())?;
    report.explain_leftovers();
    if report.running > 0 {
        let (job, folder) = (&plan.job_id, shown(&plan.log_folder));
        output::warn(format_args!(
            "processes of job {job} are still running; their logs will appear in {folder}"
        ));
    }
    Ok(())
}

/// Returns where the log went. `exact` is `IOTRACE_LOGFILE`.
fn write(plan: &Plan, exact: Option<&Path>, log: &Log) -> anyhow::Result<PathBuf> {
    let Some(path) = &plan.output else { return publish(plan, exact, log) };
    if log_files::is_named_as_darshans(path) {
        let jobs = Job::group([log.clone()], &Selection::default());
        jobs.iter().try_for_each(|job| output::darshan::write(job, path))?;
    } else {
        output::write_log(path, log)?;
    }
    Ok(path.clone())
}

/// Names and places the log as the library would have.
fn publish(plan: &Plan, exact: Option<&Path>, log: &Log) -> anyhow::Result<PathBuf> {
    let file = exact.map(path::absolute).transpose()?.as_deref().map(text_of);
    let destination = Destination { folder: text_of(&plan.log_folder), file, mode: settings::log_mode() };
    let mut run = info(plan);
    if let Some(launch) = log.runs.iter().find(|run| run.info.mpi) {
        run.command = launch.info.command.clone();
    }
    let owner = Identity { run, id: plan.id, ..Identity::default() };
    Ok(match destination.publish(&owner, plan.start, |mut out| log.write(&mut out))? {
        Published::At(path) => path_of(&path),
        Published::Beside(path) => {
            output::warn(format_args!("IOTRACE_LOGFILE holds something else already, so the log is {path}"));
            path_of(&path)
        }
    })
}

fn empty_run(plan: &Plan, end: i64) -> Run {
    let mut run = Run::new(info(plan), Schema::default());
    run.facts.insert(Fact::new(topic::BLIND_SPOT, "nothing-seen", NOTHING_SEEN));
    let (host, ending) = (Machine::this().host, Ending::Exited(0));
    run.processes.push(Process { id: plan.id, host, start: plan.start, end, ending, ..Process::default() });
    run
}

fn info(plan: &Plan) -> RunInfo {
    RunInfo {
        id: plan.id,
        job_id: plan.job_id.as_str().into(),
        uid: rustix::process::getuid().as_raw(),
        command: plan.words.iter().map(|word| word.as_bytes().into()).collect(),
        directory: text_of(&env::current_dir().unwrap_or_default()),
        ranks: 1,
        ..RunInfo::default()
    }
}
