//! The jobs to export. Folders are read log by log, by any number of threads, and their bad logs are skipped.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use anyhow::bail;
use iotrace_analysis::{Job, Selection, units};
use iotrace_logfmt::Log;
use iotrace_render::export::Source;

use super::write_to;
use crate::input::{self, logs_under, shown};
use crate::output;

enum Item {
    /// From logs that the user named, with the path if there is just one.
    Job(Box<Job>, Option<PathBuf>),
    Found(walkdir::Result<PathBuf>),
}

pub(super) struct Sources {
    items: Mutex<Box<dyn Iterator<Item = Item> + Send>>,
    selection: Selection,
    /// One thread can't write, so the others need not go on.
    failed: AtomicBool,
    pub(super) tally: Tally,
}

impl Sources {
    pub(super) fn new(paths: &[PathBuf], selection: Selection) -> anyhow::Result<Self> {
        let (folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_dir());
        let only_folders = files.is_empty() && !folders.is_empty();
        let named = if only_folders { Vec::new() } else { input::jobs(&files, &selection)? };
        let path = <[PathBuf; 1]>::try_from(files).ok().map(|[only]| only);
        let named = named.into_iter().map(move |job| Item::Job(job.into(), path.clone()));
        let found = folders.into_iter().flat_map(|folder| logs_under(&folder)).map(Item::Found);
        let items = Mutex::new(Box::new(named.chain(found)) as _);
        Ok(Self {
            items,
            selection,
            failed: AtomicBool::new(false),
            tally: Tally::new(!paths.iter().any(|path| path.is_dir())),
        })
    }

    /// Hands out the jobs that no other thread has taken.
    pub(super) fn each(&self, mut add: impl FnMut(&Source) -> io::Result<()>) -> io::Result<()> {
        let mut add = |job: &Job, path: Option<&Path>| {
            self.tally.count_job();
            let added = add(&Source::new(job, path.map(|path| path.as_os_str().as_bytes())));
            added.inspect_err(|_| self.failed.store(true, Relaxed))
        };
        while let Some(item) = self.next() {
            match item {
                Item::Job(job, path) => add(&job, path.as_deref())?,
                Item::Found(found) => {
                    let Some((path, log)) = self.tally.read(found) else { continue };
                    Job::group([log], &self.selection).iter().try_for_each(|job| add(job, Some(&path)))?;
                }
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Item> {
        self.items.lock().ok().filter(|_| !self.failed.load(Relaxed))?.next()
    }

    /// Writes one file from the jobs. If there turn out to be none, an earlier file stays as it is.
    pub(super) fn fill(
        &self,
        path: &Path,
        write: impl FnOnce(&mut (dyn Write + Send), &Self) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        write_to(path, |out| write(out, self).and_then(|()| self.tally.check().map_err(io::Error::other)))?;
        self.tally.report();
        Ok(())
    }
}

/// How many jobs were exported, and how many logs skipped.
pub(super) struct Tally {
    jobs: AtomicI64,
    skipped: AtomicI64,
    quiet: bool,
    spinner: indicatif::ProgressBar,
}

impl Tally {
    pub(super) fn new(quiet: bool) -> Self {
        Self { jobs: 0.into(), skipped: 0.into(), quiet, spinner: indicatif::ProgressBar::new_spinner() }
    }

    pub(super) fn count_job(&self) {
        let jobs = self.jobs.fetch_add(1, Relaxed) + 1;
        self.spinner.set_message(format!("exporting job {}", units::count(jobs)));
    }

    /// Reads a log that was found in a folder, or lists it as skipped.
    pub(super) fn read(&self, found: walkdir::Result<PathBuf>) -> Option<(PathBuf, Log)> {
        let unlisted = |error: walkdir::Error| {
            let place = shown(error.path().unwrap_or(Path::new("")));
            anyhow::Error::from(error.into_io_error().unwrap_or(io::ErrorKind::Other.into())).context(place)
        };
        match found.map_err(unlisted).and_then(|path| Ok((input::read(&path)?, path))) {
            Ok((log, path)) => {
                self.spinner.suspend(|| input::report_damage(&path, &log));
                Some((path, log))
            }
            Err(error) => {
                self.skipped.fetch_add(1, Relaxed);
                self.spinner.suspend(|| output::warn(format_args!("skipped {error:#}")));
                None
            }
        }
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        self.spinner.finish_and_clear();
        match (self.jobs.load(Relaxed), self.skipped.load(Relaxed)) {
            (0, 0) => bail!("there is no job to export"),
            (0, _) => bail!("no log could be read"),
            _ => Ok(()),
        }
    }

    pub(super) fn report(&self) {
        let jobs = units::counted(self.jobs.load(Relaxed), "job");
        match self.skipped.load(Relaxed) {
            0 if self.quiet => {}
            0 => output::note(format_args!("exported {jobs}")),
            skipped => {
                output::note(format_args!("exported {jobs} and skipped {}", units::counted(skipped, "file")))
            }
        }
    }
}
