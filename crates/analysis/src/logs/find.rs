//! Finds logs in folders, by their names alone.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use iotrace_counters::Text;
use iotrace_logfmt::for_file_name;

use super::{LoadError, read};

pub fn is_named_as_log(path: &Path) -> bool {
    path.extension().is_some_and(|found| found == iotrace_logfmt::EXTENSION) || is_named_as_darshans(path)
}

pub fn is_named_as_darshans(path: &Path) -> bool {
    path.extension().is_some_and(|found| found == iotrace_darshan::EXTENSION)
}

/// Not a link, and not what someone else put into a shared folder.
pub fn is_own_file(path: &Path) -> bool {
    fs::symlink_metadata(path)
        .is_ok_and(|file| file.is_file() && file.uid() == rustix::process::geteuid().as_raw())
}

/// The files that a LOG argument stands for. A folder with no logs of its own stands for those below it.
pub fn named_by(path: &Path) -> Result<Vec<PathBuf>, LoadError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = directly_in(path).map_err(|error| LoadError::at(path, error))?;
    if files.is_empty() {
        files = under(path).filter_map(Result::ok).collect();
    }
    if files.is_empty() {
        return Err(LoadError::no_log_in(path));
    }
    files.sort();
    Ok(files)
}

pub(super) fn directly_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| is_listed(path)).collect())
}

/// All logs in a folder and below it, in no order, without holding the list in memory.
pub fn under(folder: &Path) -> impl Iterator<Item = Result<PathBuf, LoadError>> + use<> {
    down_to(usize::MAX, folder)
}

pub(super) fn down_to(
    depth: usize,
    folder: &Path,
) -> impl Iterator<Item = Result<PathBuf, LoadError>> + use<> {
    let unlisted = |error: walkdir::Error| {
        let other = io::ErrorKind::Other.into();
        LoadError::at(error.path().unwrap_or(Path::new("")), error.io_error().unwrap_or(&other))
    };
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).into_iter();
    let paths = entries.map(move |entry| entry.map(walkdir::DirEntry::into_path).map_err(unlisted));
    paths.filter(|path| path.as_ref().map_or(true, |path| is_listed(path)))
}

/// The logs that are among `paths`, and all in those that are folders. It fails unless each path gives a log.
pub fn under_each(paths: &[PathBuf]) -> Result<impl Iterator<Item = Result<PathBuf, LoadError>>, LoadError> {
    for path in paths {
        if !path.is_dir() {
            read(path)?;
        } else if under(path).next().is_none() {
            return Err(LoadError::no_log_in(path));
        }
    }
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    Ok(files.into_iter().cloned().map(Ok).chain(folders.into_iter().flat_map(|folder| under(folder))))
}

/// This user's logs in `folder` that the library named for a job.
pub fn of_job(job_id: &Text, folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(is_named_for(job_id)).filter(|path| is_named_as_log(path) && is_own_file(path)).collect()
}

pub(super) fn is_named_for(job_id: &Text) -> impl Fn(&PathBuf) -> bool + use<> {
    let mark = format!("_{}_", for_file_name(job_id));
    move |path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(&mark))
}

fn is_listed(path: &Path) -> bool {
    is_named_as_log(path) && path.is_file()
}
