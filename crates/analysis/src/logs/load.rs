//! From paths, or from none, to jobs: their logs, and what they are yet to publish.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use iotrace_counters::Text;
use iotrace_logfmt::Log;

use super::find::is_named_for;
use super::{LoadError, LogFolder, Observer, named_by, read_all};
use crate::{Job, Selection};

/// A job with counts that are in no log yet.
pub trait RunningJob {
    fn id(&self) -> &Text;
    /// When it last gained any.
    fn changed(&self) -> SystemTime;
    /// Whether its log goes to this folder or file.
    fn is_bound_for(&self, path: &Path) -> bool;
    fn read(&self) -> Result<Log, LoadError>;
}

/// The jobs in `paths`, oldest first. `running` are those whose logs go there.
pub fn named_jobs(
    paths: &[PathBuf],
    running: &[impl RunningJob],
    selection: &Selection,
    observer: &mut impl Observer,
) -> Result<Vec<Job>, LoadError> {
    let is_awaited = |path: &PathBuf| {
        running.iter().any(|job| job.is_bound_for(path)) && (!path.exists() || named_by(path).is_err())
    };
    let published: Vec<_> = paths.iter().filter(|path| !is_awaited(path)).cloned().collect();
    let mut logs = read_all(&published, observer)?;
    for job in running {
        logs.push(job.read()?);
    }
    Ok(Job::group(logs, selection))
}

/// The newest job in `folder`, alone in a list that is empty if its log holds no run. `None` if there is no log.
/// `running` are the jobs whose logs go there.
pub fn newest_job(
    folder: &LogFolder,
    running: &[impl RunningJob],
    selection: &Selection,
    observer: &mut impl Observer,
) -> Result<Option<Vec<Job>>, LoadError> {
    let (mut files, mut logs) = (folder.logs(), Vec::new());
    let written = files.first().and_then(|file| file.metadata().ok()?.modified().ok());
    let id = match running.iter().max_by_key(|job| job.changed()).filter(|job| Some(job.changed()) > written)
    {
        Some(job) => job.id().clone(),
        None if files.is_empty() => return Ok(None),
        None => {
            logs = read_all(&[files.remove(0)], observer)?;
            let last_run = logs.iter().flat_map(|log| &log.runs).next_back();
            last_run.map(|run| run.info.job_id.clone()).unwrap_or_default()
        }
    };
    let running = || running.iter().filter(|job| *job.id() == id);
    // The first may be there twice, as the exact file too, but a process counts once.
    let is_its_exact_file = |file: &PathBuf| {
        Some(file) == folder.exact_file.as_ref() && running().any(|job| job.is_bound_for(file))
    };
    let is_named_for_it = is_named_for(&id);
    files.retain(|file| is_named_for_it(file) || is_its_exact_file(file));
    logs.extend(read_all(&files, observer)?);
    for job in running() {
        logs.push(job.read()?);
    }
    Ok(Some(Job::group(logs, selection).into_iter().filter(|job| *job.id() == id).collect()))
}
