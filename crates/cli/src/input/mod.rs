//! From LOG arguments to jobs, and the other options and files that several commands take.

pub(crate) mod baseline;
mod by_id;
mod filters;
mod fleet;
mod loading;
pub(crate) mod moment;
mod presence;
mod thresholds;

use std::path::PathBuf;

use anyhow::bail;
use clap::builder::NonEmptyStringValueParser;
use iotrace_analysis::{Job, Selection};
use iotrace_logfmt::Damage;

pub(crate) use filters::Filters;
pub(crate) use fleet::{Fleet, OnDamage, origin};
pub(crate) use loading::{logs_in_log_folder, read, read_all, report_damage};
pub(crate) use presence::{Presence, Subject};
pub(crate) use thresholds::ThresholdOptions;

use crate::output;
use crate::paths::shown;

#[derive(clap::Args)]
pub(crate) struct Logs {
    /// An .iotrace or .darshan log, or a folder of them [default: the newest job in the log folder]
    #[arg(value_name = "LOG")]
    pub(crate) paths: Vec<PathBuf>,
    /// The job with this id, from the log folder on any date, or from the LOGs if there are any
    #[arg(long = "job", value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) ids: Vec<String>,
}

impl Logs {
    /// At least one job: in the order of their ids, or else the oldest first.
    pub(crate) fn jobs(&self, filters: &Filters) -> anyhow::Result<Vec<Job>> {
        self.selected(&filters.selection()?)
    }

    pub(crate) fn selected(&self, selection: &Selection) -> anyhow::Result<Vec<Job>> {
        if self.ids.is_empty() {
            return jobs(&self.paths, selection);
        }
        let mut jobs = Vec::<Job>::new();
        for id in &self.ids {
            let mut found = by_id::jobs(id, &self.paths, selection)?;
            found.retain(|job| jobs.iter().all(|known| known.id() != job.id()));
            jobs.extend(found);
        }
        Ok(with_warnings(jobs))
    }

    /// For commands that would have to guess which of several is meant.
    pub(crate) fn one_job(&self, filters: &Filters) -> anyhow::Result<Job> {
        match <[Job; 1]>::try_from(self.jobs(filters)?) {
            Ok([job]) => Ok(job),
            Err(jobs) if self.ids.is_empty() => {
                let paths: Vec<_> = self.paths.iter().map(|path| shown(path)).collect();
                bail!(
                    "{}: these are {} jobs; name the logs of one, or its id with --job",
                    paths.join(", "),
                    jobs.len()
                )
            }
            Err(jobs) => {
                let ids = Vec::from_iter(jobs.iter().map(|job| job.id().to_string())).join(", ");
                bail!("--job stands for {} jobs; name one of {ids}", jobs.len())
            }
        }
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
    Ok(with_warnings(jobs))
}

fn with_warnings(jobs: Vec<Job>) -> Vec<Job> {
    for job in jobs.iter().filter(|job| job.damage().contains(&Damage::Overlap)) {
        output::warn(format_args!("job {}: {}", job.id(), Damage::Overlap));
    }
    crate::state::mention_recoverable();
    jobs
}
