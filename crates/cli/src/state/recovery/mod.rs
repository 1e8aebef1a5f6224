//! Turns the states of dead processes into logs.
//!
//! A state is removed only after its process is in a log, and a process that is in a log already is not written
//! again. So a recovery may be killed at any moment, and repeated.

mod survey;
mod write;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use iotrace_analysis::Gap;
use iotrace_counters::Text;
use serde::Serialize;

use self::survey::Survey;
use self::write::Writer;
use super::lock::Lock;
use crate::output::{self, progress};
use crate::paths::{shown, text_of};

#[derive(Default)]
pub(crate) struct Recovery {
    /// Only these jobs; with none, all.
    pub(crate) jobs: Vec<String>,
    /// Jobs that the user knows to have ended on the hosts that we can't look at.
    pub(crate) ended: Vec<String>,
    /// Where logs go, in place of where each process would have written.
    pub(crate) log_folder: Option<PathBuf>,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) recovered: Vec<Recovered>,
    /// How many processes are alive.
    pub(crate) running: usize,
    /// Jobs that have dead ranks, which are left until the live ones end too.
    pub(crate) waiting: BTreeSet<Text>,
    /// Jobs with processes on other hosts, which may be alive.
    pub(crate) elsewhere: BTreeSet<Text>,
    /// Why states were left as they are.
    pub(crate) failures: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Recovered {
    pub(crate) log: Text,
    pub(crate) job_id: Text,
    pub(crate) processes: usize,
    pub(crate) incomplete: Vec<Gap>,
}

impl Report {
    /// Tells of the states that were left, and what to do about them.
    pub(crate) fn explain_leftovers(&self) {
        for job in &self.waiting {
            output::note(format_args!(
                "job {job} has both dead and live ranks; run `iotrace recover` once all have ended"
            ));
        }
        for job in &self.elsewhere {
            output::note(format_args!(
                "job {job} has state from another host; once it has ended there, run `iotrace recover --ended {job}`"
            ));
        }
        self.failures.iter().for_each(output::error);
    }
}

impl Recovery {
    /// Gives processes up to `grace` to end, for as long as a recovery would be `too_early` by its report.
    pub(crate) fn wait(&self, folder: &Path, grace: Duration, too_early: fn(&Report) -> bool) {
        let start = Instant::now();
        while start.elapsed() < grace
            && Survey::of(folder, self).is_ok_and(|survey| too_early(&survey.report))
        {
            thread::sleep(Duration::from_millis(20) + start.elapsed() / 4);
        }
    }

    pub(crate) fn run(&self, folder: &Path) -> anyhow::Result<Report> {
        let survey = || Survey::of(folder, self).with_context(|| format!("can't read {}", shown(folder)));
        let first = survey()?;
        if first.runs.is_empty() && first.stillborn.is_empty() {
            return Ok(first.report);
        }
        let _lock = Lock::take(folder)?;
        // A process may have changed its state between our reading it and finding it dead.
        let Survey { runs, stillborn, mut report } = survey()?;
        survey::remove_stillborn(&stillborn);

        let log_folder = self.log_folder.as_ref().map(std::path::absolute).transpose()?;
        let mut writer = Writer::new(log_folder.as_deref().map(text_of));
        let bar = progress::steps("recovering", || runs.len());
        for states in bar.wrap_iter(runs.into_values()) {
            match writer.log(&states) {
                Ok(recovered) => report.recovered.extend(recovered),
                Err(error) => report.failures.push(format!("{error:#}")),
            }
        }
        Ok(report)
    }

    fn covers(&self, job_id: &Text) -> bool {
        (self.jobs.is_empty() && self.ended.is_empty())
            || is_among(job_id, &self.jobs)
            || is_among(job_id, &self.ended)
    }
}

/// A scheduler's job id also names its steps: `1234` names `1234.0`.
fn is_among(job_id: &Text, list: &[String]) -> bool {
    list.iter().any(|name| {
        job_id.strip_prefix(name.as_bytes()).is_some_and(|rest| matches!(rest.first(), None | Some(b'.')))
    })
}
