//! Has `iotrace_analysis::logs` load logs, and tells the user what it meets.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use indicatif::ProgressBar;
use iotrace_analysis::logs::{self, LoadError, LogFolder};
use iotrace_analysis::{Job, Selection};
use iotrace_live::{system, user_name};
use iotrace_logfmt::Log;

use crate::output::{self, progress, readers};
use crate::paths::{path_of, shown};
use crate::settings;
use crate::state::{self, Pending};

/// Prints nothing. What is written from now on is no more readable than this log.
pub(crate) fn read(path: &Path) -> Result<Log, LoadError> {
    logs::read(path).inspect(|_| readers::narrow_to(path))
}

/// As [`read`], for files and folders, and with warnings of damage.
pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Log>, LoadError> {
    logs::read_all(paths, &mut Reporter::default())
}

pub(crate) fn report_damage(file: &Path, log: &Log) {
    for damage in &log.damage {
        output::warn(format_args!("{}: {damage}", shown(file)));
    }
}

pub(super) fn named_jobs(paths: &[PathBuf], selection: &Selection) -> anyhow::Result<Vec<Job>> {
    Ok(logs::named_jobs(paths, &Pending::bound_for(paths), selection, &mut Reporter::default())?)
}

pub(super) fn newest_job(selection: &Selection) -> anyhow::Result<Vec<Job>> {
    let folder = log_folder();
    logs::newest_job(&folder, &running_jobs(&folder), selection, &mut Reporter::default())?
        .ok_or_else(|| no_log_in(&folder))
}

/// At least one.
pub(crate) fn logs_in_log_folder() -> anyhow::Result<impl Iterator<Item = Result<PathBuf, LoadError>>> {
    let folder = log_folder();
    let mut logs = folder.all_logs().peekable();
    logs.peek().ok_or_else(|| no_log_in(&folder))?;
    Ok(logs)
}

pub(super) fn log_folder() -> LogFolder {
    LogFolder {
        template: settings::log_folder(),
        exact_file: settings::path("IOTRACE_LOGFILE"),
        user_name: user_name(rustix::process::getuid().as_raw()),
    }
}

/// Those whose logs go to `folder`.
pub(super) fn running_jobs(folder: &LogFolder) -> Vec<Pending> {
    let today = iotrace_live::Job::read(&settings::variable, system::now(), 0, &mut Vec::new()).destination;
    let today = [Some(today.folder), today.file].into_iter().flatten().map(|path| path_of(&path));
    Pending::bound_for(&Vec::from_iter(today.chain(folder.folders())))
}

pub(super) fn name_of(folder: &LogFolder) -> String {
    if folder.template == Path::new(".") { "this folder".to_owned() } else { shown(&folder.template) }
}

fn no_log_in(folder: &LogFolder) -> anyhow::Error {
    let advice = state::recoverable().unwrap_or("name one, or trace a job with `iotrace run -- COMMAND`");
    anyhow!("there is no log in {}: {advice}", name_of(folder))
}

#[derive(Default)]
struct Reporter(Option<ProgressBar>);

impl logs::Observer for Reporter {
    fn start(&mut self, files: usize) {
        self.0 = Some(progress::steps("reading", || files));
    }

    fn file_done(&mut self, path: &Path, log: Option<&Log>) {
        self.0.iter().for_each(|bar| bar.inc(1));
        if let Some(log) = log {
            readers::narrow_to(path);
            report_damage(path, log);
        }
    }

    fn skipped(&mut self, error: &LoadError) {
        output::warn(error);
    }
}
