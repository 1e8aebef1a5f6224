//! From LOG arguments to jobs, and the other options and files that several commands take.

pub(crate) mod baseline;
mod filters;
mod log_folder;
mod presence;
mod thresholds;

use std::path::{Path, PathBuf};

use anyhow::bail;
use iotrace_analysis::{Job, Selection};
use iotrace_logfmt::{Damage, Log};

pub(crate) use filters::Filters;
pub(crate) use presence::{Presence, Subject};
pub(crate) use thresholds::ThresholdOptions;

use crate::output::{self, progress};
use crate::paths::shown;
use crate::state::Pending;
use crate::{log_files, settings};

#[derive(clap::Args)]
pub(crate) struct Logs {
    /// An .iotrace or .darshan log, or a folder of them [default: the newest job in the log folder]
    #[arg(value_name = "LOG")]
    pub(crate) paths: Vec<PathBuf>,
}

impl Logs {
    /// At least one job, oldest first.
    pub(crate) fn jobs(&self, filters: &Filters) -> anyhow::Result<Vec<Job>> {
        jobs(&self.paths, &filters.selection()?)
    }

    pub(crate) fn one_job(&self, filters: &Filters) -> anyhow::Result<Job> {
        one_job(&self.paths, &filters.selection()?)
    }
}

/// The jobs in `paths`, oldest first and at least one. With no path: the newest job in the log folder.
pub(crate) fn jobs(paths: &[PathBuf], selection: &Selection) -> anyhow::Result<Vec<Job>> {
    let jobs = if paths.is_empty() { newest_job(selection)? } else { Job::group(named(paths)?, selection) };
    if jobs.is_empty() {
        bail!("the log holds no job");
    }
    for job in jobs.iter().filter(|job| job.damage().contains(&Damage::Overlap)) {
        output::warn(format_args!("job {}: {}", job.id(), Damage::Overlap));
    }
    crate::state::mention_recoverable();
    Ok(jobs)
}

/// Like [`jobs`], for commands that would have to guess which of several is meant.
pub(crate) fn one_job(paths: &[PathBuf], selection: &Selection) -> anyhow::Result<Job> {
    match <[Job; 1]>::try_from(jobs(paths, selection)?) {
        Ok([job]) => Ok(job),
        Err(jobs) => {
            let paths: Vec<_> = paths.iter().map(|path| shown(path)).collect();
            bail!("{}: these are {} jobs; name the logs of one", paths.join(", "), jobs.len())
        }
    }
}

/// With what running jobs are yet to publish there.
fn named(paths: &[PathBuf]) -> anyhow::Result<Vec<Log>> {
    let pending = Pending::bound_for(paths);
    let is_awaited = |path: &PathBuf| {
        pending.iter().any(|job| job.is_bound_for(path))
            && (!path.exists() || log_files::named_by(path).is_err())
    };
    let mut logs = read_all(&paths.iter().filter(|path| !is_awaited(path)).cloned().collect::<Vec<_>>())?;
    logs.extend(pending.iter().map(Pending::read).collect::<Result<Vec<_>, _>>()?);
    Ok(logs)
}

/// Reads files and folders, and warns of damage. Only a file that is named itself must be readable.
pub(crate) fn read_all(paths: &[PathBuf]) -> anyhow::Result<Vec<Log>> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(log_files::named_by(path)?);
    }
    let bar = progress::steps("reading", || files.len());
    let (mut logs, mut lost) = (Vec::new(), Vec::new());
    for file in bar.wrap_iter(files.iter()) {
        match log_files::read(file) {
            Ok(log) => {
                report_damage(file, &log);
                logs.push(log);
            }
            Err(error) if paths.contains(file) => return Err(error),
            Err(error) => lost.push(error),
        }
    }
    drop(bar);
    if logs.is_empty() && !lost.is_empty() {
        return Err(lost.swap_remove(0));
    }
    // Nothing says whose an unreadable log in a folder was, so no job there can count as whole.
    lost.iter().for_each(|error| output::warn(format_args!("{error:#}")));
    if let [first, others @ ..] = &lost[..] {
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(", and {} more can't be read", others.len())
        };
        logs.iter_mut().for_each(|log| log.damage.push(Damage::Other(format!("{first:#}{others}"))));
    }
    Ok(logs)
}

pub(crate) fn report_damage(file: &Path, log: &Log) {
    for damage in &log.damage {
        output::warn(format_args!("{}: {damage}", shown(file)));
    }
}

fn newest_job(selection: &Selection) -> anyhow::Result<Vec<Job>> {
    let (mut files, pending) = (log_folder::logs(), Pending::bound_for(&log_folder::places()));
    let written = files.first().and_then(|file| file.metadata().ok()?.modified().ok());
    let mut logs = Vec::new();
    let id = match pending.iter().max_by_key(|job| job.changed).filter(|job| Some(job.changed) > written) {
        Some(job) => job.id.clone(),
        None if files.is_empty() => return Err(log_folder::why_empty()),
        None => {
            logs = read_all(&[files.remove(0)])?;
            let last_run = logs.iter().flat_map(|log| &log.runs).next_back();
            last_run.map(|run| run.info.job_id.clone()).unwrap_or_default()
        }
    };
    // The first may be there twice, as IOTRACE_LOGFILE too, but a process counts once.
    let (is_named_for_it, exact) = (log_files::is_named_for(&id), settings::path("IOTRACE_LOGFILE"));
    let is_bound_there = |file: &PathBuf| pending.iter().any(|job| job.id == id && job.is_bound_for(file));
    files.retain(|file| is_named_for_it(file) || Some(file) == exact.as_ref() && is_bound_there(file));
    logs.extend(read_all(&files)?);
    logs.extend(pending.iter().filter(|job| job.id == id).map(Pending::read).collect::<Result<Vec<_>, _>>()?);
    Ok(Job::group(logs, selection).into_iter().filter(|job| *job.id() == id).collect())
}
