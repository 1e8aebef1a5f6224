//! The jobs of any number of logs, loaded one at a time by any number of threads. Bad logs are named and skipped.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use iotrace_analysis::fleet::JobOrigin;
use iotrace_analysis::logs::{self, Catalog, JobLabel, LoadError};
use iotrace_analysis::{Job, Selection};
use iotrace_logfmt::Log;

use super::{read, report_damage};
use crate::output::{self, progress};
use crate::paths::{shown, text_of};
use crate::{threads, users};

/// What to do with a log of which only a part can be read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnDamage {
    Salvage,
    Skip,
}

type Wanted<'a> = &'a (dyn Fn(&JobLabel) -> bool + Sync);

pub(crate) struct Fleet<'a> {
    sets: Mutex<Box<dyn Iterator<Item = Vec<Box<Path>>> + Send>>,
    wanted: Wanted<'a>,
    on_damage: OnDamage,
    bar: ProgressBar,
    skipped: AtomicI64,
}

impl<'a> Fleet<'a> {
    /// Takes a first look at all logs, to learn which belong together.
    pub(crate) fn of(
        found: impl Iterator<Item = Result<PathBuf, LoadError>>,
        wanted: Wanted<'a>,
        on_damage: OnDamage,
    ) -> Self {
        let skipped = AtomicI64::new(0);
        let skip = |error: LoadError| skip(&skipped, error);
        let spinner = progress::spinner("finding logs");
        let paths =
            Vec::from_iter(found.filter_map(|path| path.map_err(skip).ok()).map(PathBuf::into_boxed_path));
        drop(spinner);
        let mut catalog = Catalog::default();
        skim(paths, |path, labels| match labels {
            Ok(labels) if labels.iter().any(wanted) => catalog.add(path, &labels),
            Ok(_) => {}
            Err(error) => skip(error),
        });
        let bar = progress::steps("reading", || catalog.log_count());
        Self { sets: Mutex::new(Box::new(catalog.into_sets())), wanted, on_damage, bar, skipped }
    }

    /// Hands out the jobs that no other thread has taken. After an error, none gets more.
    pub(crate) fn each<E>(
        &self,
        selection: &Selection,
        mut take: impl FnMut(&Job, JobOrigin) -> Result<(), E>,
    ) -> Result<(), E> {
        let sets = || self.sets.lock().unwrap_or_else(PoisonError::into_inner);
        for paths in std::iter::from_fn(|| sets().next()) {
            let mut copies = paths.len() as u64;
            let found = logs::jobs_in_set(&paths, selection, |path| {
                copies -= 1;
                self.read(path)
            });
            self.bar.inc(copies);
            for found in found.iter().filter(|found| (self.wanted)(&found.label)) {
                take(&found.job, origin(&found.job, found.log))
                    .inspect_err(|_| *sets() = Box::new(std::iter::empty()))?;
            }
        }
        Ok(())
    }

    fn read(&self, path: &Path) -> Option<Log> {
        self.bar.inc(1);
        let log = read(path).map_err(|error| skip(&self.skipped, error)).ok()?;
        if let Some(damage) = log.damage.first().filter(|_| self.on_damage == OnDamage::Skip) {
            skip(&self.skipped, format_args!("{}: the log is damaged: {damage}", shown(path)));
            return None;
        }
        report_damage(path, &log);
        Some(log)
    }

    /// Ends the bar, and returns how many logs and folders were skipped.
    pub(crate) fn finish(self) -> i64 {
        self.skipped.into_inner()
    }
}

pub(crate) fn origin(job: &Job, log: Option<&Path>) -> JobOrigin {
    JobOrigin { log: log.map(text_of), user: Some(users::name_of(job.main_run().info.uid)) }
}

fn skip(count: &AtomicI64, why: impl std::fmt::Display) {
    count.fetch_add(1, Relaxed);
    output::warn(format_args!("skipped {why}"));
}

/// Tells `take` whose each log is, in no order.
pub(super) fn skim<P: AsRef<Path> + Send>(
    paths: Vec<P>,
    take: impl FnMut(P, Result<Vec<JobLabel>, LoadError>) + Send,
) {
    let bar = progress::steps("sorting logs by job", || paths.len());
    let (paths, take) = (Mutex::new(paths.into_iter()), Mutex::new(take));
    threads::on_each(|| {
        while let Some(path) = paths.lock().ok().and_then(|mut paths| paths.next()) {
            let labels = JobLabel::all_in(path.as_ref());
            bar.inc(1);
            take.lock().unwrap_or_else(PoisonError::into_inner)(path, labels);
        }
    });
}
