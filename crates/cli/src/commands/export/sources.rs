//! The jobs to make tables of. Folders are read job by job, by any number of threads, and their bad logs are skipped.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{io, slice, vec};

use iotrace_analysis::anonymize::Anonymizer;
use iotrace_analysis::fleet::JobOrigin;
use iotrace_analysis::{Job, Selection, logs};
use iotrace_render::export::{Source, Table};

use super::Args;
use super::stats::ExportStats;
use crate::input::{self, Fleet, OnDamage, Subject};
use crate::output::progress;

pub(super) struct Sources {
    /// Those of a single log, of pipes or of `--job`.
    named: Mutex<vec::IntoIter<Job>>,
    /// The log of all those, if they have just one.
    named_log: Option<PathBuf>,
    /// Those in folders, or in several logs.
    fleet: Option<Fleet<'static>>,
    reads_folder: bool,
    selection: Selection,
    anonymizer: Option<Mutex<Anonymizer>>,
    tables: Vec<Table>,
    stats: ExportStats,
}

impl Sources {
    /// `tables` are those that will be made of the jobs.
    pub(super) fn new(args: &Args, tables: &[Table]) -> anyhow::Result<Self> {
        let selection = args.filters.selection()?;
        let files = args.logs.paths.iter().filter(|path| path.is_file() && args.logs.ids.is_empty());
        let (named, named_log, fleet) = if args.reads_folder() || files.count() > 1 {
            // A pipe can be read only once.
            let (paths, pipes): (Vec<_>, Vec<_>) =
                args.logs.paths.iter().cloned().partition(|path| path.is_dir() || path.is_file());
            let named = if pipes.is_empty() { Vec::new() } else { input::jobs(&pipes, &selection)? };
            (named, None, Some(Fleet::of(logs::under_each(&paths)?, &|_| true, OnDamage::Salvage)))
        } else {
            let only = <&[PathBuf; 1]>::try_from(&args.logs.paths[..]).ok().filter(|[path]| !path.is_dir());
            (args.logs.jobs(&args.filters)?, only.map(|[path]| path.clone()), None)
        };
        let subject = match tables {
            [Table::Events] => Some(Subject::Events),
            _ => tables.contains(&Table::Records).then_some(Subject::Records),
        };
        let (named, stats) = (Mutex::new(named.into_iter()), ExportStats::new(subject));
        let anonymizer = args.anonymize.then(Mutex::default);
        Ok(Self {
            named,
            named_log,
            fleet,
            reads_folder: args.reads_folder(),
            selection,
            anonymizer,
            tables: tables.to_vec(),
            stats,
        })
    }

    /// Hands out the jobs that no other thread has taken.
    pub(super) fn each(&self, mut add: impl FnMut(&Source) -> io::Result<()>) -> io::Result<()> {
        let mut add = |job: &Job, origin: JobOrigin| {
            self.stats.count(job);
            let Some(anonymizer) = &self.anonymizer else { return add(&Source::new(job, origin)) };
            let job = anonymizer.lock().unwrap_or_else(PoisonError::into_inner).job(job);
            add(&Source::new(&job, JobOrigin::default()))
        };
        while let Some(job) = self.named.lock().ok().and_then(|mut jobs| jobs.next()) {
            let origin = input::origin(&job, self.named_log.as_deref());
            let items = |job: &Job| self.tables.iter().map(|table| table.items(job)).sum();
            progress::through("exporting", slice::from_ref(&job), items, || add(&job, origin))?;
        }
        self.fleet.as_ref().map_or(Ok(()), |fleet| fleet.each(&self.selection, add))
    }

    /// Calls `keep` to put the output in its place, unless there turned out to be no job: an earlier one then stays.
    pub(super) fn finish(self, keep: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.stats.count_skipped(self.fleet.map_or(0, Fleet::finish));
        self.stats.check()?;
        keep()?;
        if self.reads_folder {
            self.stats.report()
        } else {
            self.stats.explain_if_empty()
        }
        Ok(())
    }
}
