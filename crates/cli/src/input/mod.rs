//! From LOG arguments to jobs.

pub(crate) mod baseline;
mod filters;
mod find;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use iotrace_analysis::{Job, Selection};
use iotrace_counters::Text;
use iotrace_logfmt::{Damage, Log, ReadError};

pub(crate) use filters::Filters;
pub(crate) use find::{files_of, is_own_file, logs_under, own_logs_of};

use crate::output;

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
    let jobs =
        if paths.is_empty() { newest_job(selection)? } else { Job::group(read_all(paths)?, selection) };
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

/// Reads one file, of either format, and prints nothing. The error starts with the path.
pub(crate) fn read(path: &Path) -> anyhow::Result<Log> {
    let log: anyhow::Result<Log> = match Log::open(path) {
        Err(ReadError::Foreign) => match iotrace_darshan::open(path) {
            Err(iotrace_darshan::ReadError::Foreign) => Err(anyhow!("not an iotrace or Darshan log")),
            log => log.map_err(Into::into),
        },
        log => log.map_err(Into::into),
    };
    log.with_context(|| shown(path))
}

/// A path as it can safely be printed.
pub(crate) fn shown(path: &Path) -> String {
    Text::from(path.as_os_str().as_bytes()).to_string()
}

/// Reads files and folders, and warns of damage. Only a file that is named itself must be readable.
pub(crate) fn read_all(paths: &[PathBuf]) -> anyhow::Result<Vec<Log>> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(files_of(path)?);
    }
    let bar = output::progress("reading", files.len() as u64);
    let (mut logs, mut lost) = (Vec::new(), Vec::new());
    for file in bar.wrap_iter(files.iter()) {
        match read(file) {
            Ok(log) => {
                bar.suspend(|| report_damage(file, &log));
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
    let files = find::in_log_folder()?;
    let mut logs = read_all(&files[..1])?;
    let id = logs
        .iter()
        .flat_map(|log| &log.runs)
        .next_back()
        .map(|run| run.info.job_id.clone())
        .unwrap_or_default();
    // The first may be there twice, as IOTRACE_LOGFILE too, but a process counts once.
    logs.extend(read_all(&files.into_iter().skip(1).filter(find::is_named_for(&id)).collect::<Vec<_>>())?);
    Ok(Job::group(logs, selection).into_iter().filter(|job| *job.id() == id).collect())
}
