//! The jobs to make tables of. Folders are read log by log, by any number of threads, and their bad logs are skipped.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::{io, slice};

use indicatif::ProgressBar;
use iotrace_analysis::{Job, Selection, logs};
use iotrace_render::export::{Source, Table};

use super::Args;
use super::stats::ExportStats;
use crate::input::{self, Subject};
use crate::output::progress;
use crate::paths::text_of;

enum Item {
    /// From logs that the user named, with the path if there is just one.
    Job(Box<Job>, Option<PathBuf>),
    Found(Result<PathBuf, logs::LoadError>),
}

pub(super) struct Sources {
    items: Mutex<Box<dyn Iterator<Item = Item> + Send>>,
    folders: Vec<PathBuf>,
    selection: Selection,
    tables: Vec<Table>,
    /// One thread can't write, so the others need not go on.
    failed: AtomicBool,
    /// Of the logs in the folders, from the first on.
    bar: OnceLock<ProgressBar>,
    stats: ExportStats,
}

impl Sources {
    /// `tables` are those that will be made of the jobs.
    pub(super) fn new(args: &Args, tables: &[Table]) -> anyhow::Result<Self> {
        let selection = args.filters.selection()?;
        let (folders, files): (Vec<_>, Vec<_>) =
            args.logs.paths.iter().cloned().partition(|path| path.is_dir());
        let only_folders = files.is_empty() && !folders.is_empty();
        let named = if only_folders { Vec::new() } else { input::jobs(&files, &selection)? };
        let path = <[PathBuf; 1]>::try_from(files).ok().map(|[only]| only);
        let named = named.into_iter().map(move |job| Item::Job(job.into(), path.clone()));
        let found = folders.clone().into_iter().flat_map(|folder| logs::under(&folder)).map(Item::Found);
        let subject = match tables {
            [Table::Jobs] => None,
            [Table::Events] => Some(Subject::Events),
            _ => Some(Subject::Records),
        };
        Ok(Self {
            items: Mutex::new(Box::new(named.chain(found))),
            folders,
            selection,
            tables: tables.to_vec(),
            failed: AtomicBool::new(false),
            bar: OnceLock::new(),
            stats: ExportStats::new(subject),
        })
    }

    /// Hands out the jobs that no other thread has taken.
    pub(super) fn each(&self, mut add: impl FnMut(&Source) -> io::Result<()>) -> io::Result<()> {
        let mut add = |job: &Job, path: Option<&Path>| {
            self.stats.count(job);
            add(&Source::new(job, path.map(text_of))).inspect_err(|_| self.failed.store(true, Relaxed))
        };
        while let Some(item) = self.next() {
            match item {
                Item::Job(job, path) => {
                    let items = |job: &Job| self.tables.iter().map(|table| table.items(job)).sum();
                    progress::through("exporting", slice::from_ref(&job), items, || {
                        add(&job, path.as_deref())
                    })?;
                }
                Item::Found(found) => {
                    self.bar().inc(1);
                    let Some((path, log)) = self.stats.read(found) else { continue };
                    Job::group([log], &self.selection).iter().try_for_each(|job| add(job, Some(&path)))?;
                }
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Item> {
        self.items.lock().ok().filter(|_| !self.failed.load(Relaxed))?.next()
    }

    fn bar(&self) -> &ProgressBar {
        let logs = || self.folders.iter().flat_map(|folder| logs::under(folder)).count();
        self.bar.get_or_init(|| progress::steps("exporting", logs))
    }

    /// Calls `keep` to put the output in its place, unless there turned out to be no job: an earlier one then stays.
    pub(super) fn finish(self, keep: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        drop(self.bar);
        self.stats.check()?;
        keep()?;
        if self.folders.is_empty() {
            self.stats.explain_if_empty()
        } else {
            self.stats.report()
        }
        Ok(())
    }
}
