//! What an export has to tell at its end: how many jobs it took, which logs it skipped, and why it is empty.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::bail;
use iotrace_analysis::Job;
use iotrace_analysis::logs::LoadError;
use iotrace_analysis::units::counted;
use iotrace_logfmt::Log;

use crate::input::{self, Presence, Subject};
use crate::output;

pub(super) struct ExportStats {
    jobs: AtomicI64,
    skipped: AtomicI64,
    /// `None` if every job gives a row.
    subject: Option<Subject>,
    presence: Mutex<Presence>,
}

impl ExportStats {
    pub(super) fn new(subject: Option<Subject>) -> Self {
        Self { jobs: 0.into(), skipped: 0.into(), subject, presence: Mutex::new(Presence::Absent) }
    }

    pub(super) fn count(&self, job: &Job) {
        self.jobs.fetch_add(1, Relaxed);
        if let (Some(subject), Ok(mut presence)) = (self.subject, self.presence.lock())
            && *presence != Presence::Present
        {
            *presence = subject.presence_in(job).max(*presence);
        }
    }

    pub(super) fn count_skipped(&self, files: i64) {
        self.skipped.fetch_add(files, Relaxed);
    }

    /// Reads a log that was found in a folder, or lists it as skipped.
    pub(super) fn read(&self, found: Result<PathBuf, LoadError>) -> Option<(PathBuf, Log)> {
        match found.and_then(|path| Ok((input::read(&path)?, path))) {
            Ok((log, path)) => {
                input::report_damage(&path, &log);
                Some((path, log))
            }
            Err(error) => {
                self.count_skipped(1);
                output::warn(format_args!("skipped {error}"));
                None
            }
        }
    }

    /// Fails if there was no job.
    pub(super) fn check(&self) -> anyhow::Result<()> {
        match (self.jobs.load(Relaxed), self.skipped.load(Relaxed)) {
            (0, 0) => bail!("there is no job to export"),
            (0, _) => bail!("no log could be read"),
            _ => Ok(()),
        }
    }

    pub(super) fn report(&self) {
        let jobs = counted(self.jobs.load(Relaxed), "job");
        match self.skipped.load(Relaxed) {
            0 => output::note(format_args!("exported {jobs}")),
            skipped => output::note(format_args!("exported {jobs} and skipped {}", counted(skipped, "file"))),
        }
        self.explain_if_empty();
    }

    pub(super) fn explain_if_empty(&self) {
        if let (Some(subject), Ok(presence)) = (self.subject, self.presence.lock()) {
            subject.explain(*presence);
        }
    }
}
