//! Log files of either format: telling them from others, finding them in folders, and reading one.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, anyhow};
use iotrace_counters::Text;
use iotrace_live::for_file_name;
use iotrace_logfmt::{Log, ReadError};

use crate::output::readers;
use crate::paths::{has_extension, is_own_file, shown};

/// Prints nothing. The error starts with the path. What is written from now on is no more readable than this log.
pub(crate) fn read(path: &Path) -> anyhow::Result<Log> {
    let log: anyhow::Result<Log> = match Log::open(path) {
        Err(ReadError::Foreign) => match iotrace_darshan::open(path) {
            Err(iotrace_darshan::ReadError::Foreign) => Err(anyhow!("not an iotrace or Darshan log")),
            log => log.map_err(Into::into),
        },
        log => log.map_err(Into::into),
    };
    log.inspect(|_| readers::narrow_to(path)).with_context(|| shown(path))
}

/// One of ours, if nothing of it is lost.
pub(crate) fn read_intact(path: &Path) -> Option<Log> {
    Log::open(path).ok().filter(|log| log.damage.is_empty())
}

pub(crate) fn is_named_as_log(path: &Path) -> bool {
    has_extension(path, iotrace_logfmt::EXTENSION) || is_named_as_darshans(path)
}

pub(crate) fn is_named_as_darshans(path: &Path) -> bool {
    has_extension(path, iotrace_darshan::EXTENSION)
}

/// By its name or by its contents. A pipe is none, since looking into it would use it up.
pub(crate) fn is_log(path: &Path) -> bool {
    path.is_file() && (is_named_as_log(path) || read(path).is_ok())
}

/// The files that a LOG argument stands for. A folder with no logs of its own stands for those below it.
pub(crate) fn named_by(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = directly_in(path).with_context(|| shown(path))?;
    if files.is_empty() {
        files = under(path).filter_map(Result::ok).collect();
    }
    if files.is_empty() {
        return Err(none_in(path));
    }
    files.sort();
    Ok(files)
}

pub(crate) fn none_in(folder: &Path) -> anyhow::Error {
    anyhow!("{}: the folder holds no .iotrace or .darshan log", shown(folder))
}

pub(crate) fn directly_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| is_listed(path)).collect())
}

/// All logs in a folder and below it, in no order, without holding the list in memory.
pub(crate) fn under(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let paths =
        walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.map(walkdir::DirEntry::into_path));
    paths.filter(|path| path.as_ref().map_or(true, |path| is_listed(path)))
}

/// This user's logs in `folder` that the library named for a job.
pub(crate) fn of_job(job_id: &Text, folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(is_named_for(job_id)).filter(|path| is_named_as_log(path) && is_own_file(path)).collect()
}

pub(crate) fn is_named_for(job_id: &Text) -> impl Fn(&PathBuf) -> bool + use<> {
    let mark = format!("_{}_", for_file_name(job_id));
    move |path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(&mark))
}

/// In a folder, only the name counts.
fn is_listed(path: &Path) -> bool {
    is_named_as_log(path) && path.is_file()
}
