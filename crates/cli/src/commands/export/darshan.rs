//! One job as a log in Darshan's format, or a folder of jobs as a folder of such logs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use iotrace_analysis::{Job, Selection, logs};
use iotrace_counters::Text;
use iotrace_darshan::EXTENSION;
use iotrace_logfmt::Log;

use super::Args;
use super::stats::ExportStats;
use crate::input::{self, Subject};
use crate::output::{darshan, make_folder, progress};
use crate::paths::{folder_of, is_same_file};

pub(super) fn file(args: &Args) -> anyhow::Result<()> {
    write(&args.one_job()?, &args.output)
}

/// Converts each job under the name of its first log, in the same subfolder.
pub(super) fn folder(args: &Args) -> anyhow::Result<()> {
    let selection = args.filters.selection()?;
    let folders = make_folder(&args.output)?;
    if args.logs.paths.is_empty() || !args.logs.ids.is_empty() {
        let job = args.one_job()?;
        drop(folders);
        let name = job.id().to_string().replace('/', "_");
        return write(&job, &args.output.join(format!("{name}.{EXTENSION}")));
    }
    let stats = ExportStats::new(Some(Subject::Records));
    let plan = Plan::of(args, &stats)?;
    // Names tell programs and jobs, so the folders are closed before they get any.
    drop(folders);
    let (bar, mut taken) = (progress::steps("exporting", || plan.jobs.len()), BTreeSet::new());
    for logs in bar.wrap_iter(plan.jobs.values()) {
        let Some(name) = logs.values().next() else { continue };
        let path = args.output.join(name).with_extension(EXTENSION);
        make_folder(folder_of(&path))?;
        let logs: Vec<_> = logs.keys().map(|log| input::read(log)).collect::<Result<_, _>>()?;
        for job in Job::group(logs, &selection) {
            darshan::write_avoiding(&job, &path, &mut taken)?;
            stats.count(&job);
        }
    }
    drop(bar);
    stats.check()?;
    stats.report();
    Ok(())
}

fn write(job: &Job, path: &Path) -> anyhow::Result<()> {
    darshan::write(job, path)?;
    Subject::Records.explain(Subject::Records.presence_in(job));
    Ok(())
}

/// A job's id and, for a log of Darshan's, its path: those stay apart, whatever their job ids.
type JobKey = (Text, Option<PathBuf>);

/// Which logs belong together. A first look at all of them finds that out.
struct Plan<'a> {
    output: &'a Path,
    /// For each job: its logs, each with its path within the folder that was named.
    jobs: BTreeMap<JobKey, BTreeMap<PathBuf, PathBuf>>,
}

impl<'a> Plan<'a> {
    fn of(args: &'a Args, stats: &ExportStats) -> anyhow::Result<Self> {
        let mut plan = Self { output: &args.output, jobs: BTreeMap::new() };
        for root in &args.logs.paths {
            if root.is_dir() {
                let bar = progress::steps("reading", || logs::under(root).count());
                let logs = bar.wrap_iter(logs::under(root)).filter_map(|found| stats.read(found));
                logs.for_each(|(path, log)| plan.add(root, path, log));
            } else {
                plan.add(root.parent().unwrap_or(root), root.clone(), input::read(root)?);
            }
        }
        Ok(plan)
    }

    fn add(&mut self, base: &Path, path: PathBuf, log: Log) {
        if let Some(job) = Job::group([log], &Selection::default()).first()
            && !self.is_among_the_output(&path, base)
        {
            let key = (job.id().clone(), job.main_run().is_from_darshan().then(|| path.clone()));
            let name = path.strip_prefix(base).unwrap_or(&path).to_owned();
            self.jobs.entry(key).or_default().insert(path, name);
        }
    }

    /// A log of Darshan's in the output folder is an earlier export, or one that must not be replaced by a copy.
    fn is_among_the_output(&self, log: &Path, base: &Path) -> bool {
        let mut folders = log.ancestors().take_while(|folder| folder.starts_with(base));
        logs::is_named_as_darshans(log)
            && folders.any(|folder| is_same_file(&Path::new(".").join(folder), self.output))
    }
}
