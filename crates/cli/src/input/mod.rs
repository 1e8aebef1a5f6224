//! From LOG arguments to jobs, and the other options and files that several commands take.

pub(crate) mod baseline;
mod filters;
mod loading;
mod presence;
mod thresholds;

use std::path::PathBuf;

use anyhow::bail;
use iotrace_analysis::{Job, Selection};
use iotrace_logfmt::Damage;

pub(crate) use filters::Filters;
pub(crate) use loading::{read, read_all, report_damage};
pub(crate) use presence::{Presence, Subject};
pub(crate) use thresholds::ThresholdOptions;

use crate::output;
use crate::paths::shown;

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
    let jobs = if paths.is_empty() {
        loading::newest_job(selection)?
    } else {
        loading::named_jobs(paths, selection)?
    };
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
