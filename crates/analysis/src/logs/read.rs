//! Reads log files of either format.

use std::path::{Path, PathBuf};

use iotrace_logfmt::{Damage, Log, ReadError};

use super::{LoadError, is_named_as_log, named_by};

/// Hears how [`read_all`] gets on.
pub trait Observer {
    /// So many files are about to be read.
    fn start(&mut self, files: usize);
    /// Called for each of those files, with no log if it can't be read.
    fn file_done(&mut self, path: &Path, log: Option<&Log>);
    /// A file in a folder can't be read, and the others serve without it.
    fn skipped(&mut self, error: &LoadError);
}

pub fn read(path: &Path) -> Result<Log, LoadError> {
    match Log::open(path) {
        Err(ReadError::Foreign) => iotrace_darshan::open(path).map_err(|error| match error {
            iotrace_darshan::ReadError::Foreign => LoadError::at(path, "not an iotrace or Darshan log"),
            error => LoadError::at(path, error),
        }),
        log => log.map_err(|error| LoadError::at(path, error)),
    }
}

/// A log of iotrace's, if nothing of it is lost.
pub fn read_intact(path: &Path) -> Option<Log> {
    Log::open(path).ok().filter(|log| log.damage.is_empty())
}

/// By its name or by its contents. A pipe is none, since looking into it would use it up.
pub fn is_log(path: &Path) -> bool {
    path.is_file() && (is_named_as_log(path) || read(path).is_ok())
}

/// Reads files and folders. Only a file that is named itself must be readable.
pub fn read_all(paths: &[PathBuf], observer: &mut impl Observer) -> Result<Vec<Log>, LoadError> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(named_by(path)?);
    }
    observer.start(files.len());
    let (mut logs, mut lost) = (Vec::new(), Vec::new());
    for file in &files {
        let log = read(file);
        observer.file_done(file, log.as_ref().ok());
        match log {
            Ok(log) => logs.push(log),
            Err(error) if paths.contains(file) => return Err(error),
            Err(error) => lost.push(error),
        }
    }
    if logs.is_empty() && !lost.is_empty() {
        return Err(lost.swap_remove(0));
    }
    lost.iter().for_each(|error| observer.skipped(error));
    // Nothing says whose an unreadable log in a folder was, so no job there can count as whole.
    let damage = match &lost[..] {
        [] => return Ok(logs),
        [only] => only.to_string(),
        [first, others @ ..] => format!("{first}, and {} more can't be read", others.len()),
    };
    logs.iter_mut().for_each(|log| log.damage.push(Damage::Other(damage.clone())));
    Ok(logs)
}
