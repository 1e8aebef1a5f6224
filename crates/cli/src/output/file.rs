//! Files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use iotrace_logfmt::Log;
use tempfile::TempPath;

use super::{BUFFER_LEN, progress, unless_closed};
use crate::paths::{folder_of, is_same_file, shown};
use crate::{log_files, settings};

/// The path that stands for standard output.
pub(crate) const STDOUT: &str = "-";
/// What the names of unfinished files start with.
pub(crate) const DRAFT_PREFIX: &str = ".iotrace-";

/// A file that is being written. A pipe, a device or a link is written to directly.
pub(crate) struct Draft {
    out: BufWriter<Box<dyn Write + Send>>,
    /// The unfinished file, and the name that it will get.
    rename: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// For anything but a log. A forgotten file name makes the next argument the output, so it replaces no log.
    pub(crate) fn of_result(path: &Path) -> io::Result<Self> {
        if path == Path::new(STDOUT) {
            progress::make_way_for_stdout();
            return Ok(Self::new(io::stdout(), None));
        }
        if log_files::is_log(path) {
            return Err(io::Error::other("it is a log, and the output would replace it"));
        }
        Self::create(path, None)
    }

    /// With the permissions that the library gives a log.
    fn of_log(path: &Path) -> io::Result<Self> {
        // Writing through a link would not be whole or not at all, and the old file may be an input.
        let real = path.canonicalize().ok().filter(|real| real.is_file());
        Self::create(real.as_deref().unwrap_or(path), Some(settings::log_mode()))
    }

    fn create(path: &Path, mode: Option<u32>) -> io::Result<Self> {
        if path.is_symlink() || path.metadata().is_ok_and(|found| !found.is_file()) {
            if is_same_file(path, "/dev/stdout".as_ref()) {
                progress::make_way_for_stdout();
            }
            return Ok(Self::new(File::create(path)?, None));
        }
        let draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder_of(path), |path| File::create_new(path))?;
        let (file, unfinished) = draft.into_parts();
        if let Some(mode) = mode {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(Permissions::from_mode(mode));
        }
        Ok(Self::new(file, Some((unfinished, path.to_owned()))))
    }

    fn new(out: impl Write + Send + 'static, rename: Option<(TempPath, PathBuf)>) -> Self {
        Self { out: BufWriter::with_capacity(BUFFER_LEN, Box::new(out)), rename }
    }

    pub(crate) fn out(&mut self) -> &mut (impl Write + Send) {
        &mut self.out
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.out.flush()?;
        self.rename.map_or(Ok(()), |(unfinished, path)| Ok(unfinished.persist(path)?))
    }

    fn fill(mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        write(&mut self.out)?;
        self.finish()
    }
}

/// Names `path` in the error of `write`. A closed pipe is none.
pub(crate) fn writing(path: &Path, write: impl FnOnce() -> io::Result<()>) -> anyhow::Result<()> {
    let name = || if path == Path::new(STDOUT) { "the results".to_owned() } else { shown(path) };
    unless_closed(write()).with_context(|| format!("can't write {}", name()))
}

pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    writing(path, || Draft::of_result(path)?.fill(write))
}

pub(crate) fn write_log(path: &Path, log: &Log) -> anyhow::Result<()> {
    write_as_log(path, |mut out| log.write(&mut out))
}

/// For a log of any format.
pub(super) fn write_as_log(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let _spinner = progress::spinner("writing the log");
    writing(path, || Draft::of_log(path)?.fill(write))
}

/// For binary formats.
pub(crate) fn refuse_stdout(path: &Path) -> anyhow::Result<()> {
    ensure!(path != Path::new(STDOUT), "this format is binary: say with -o where it should go");
    Ok(())
}

pub(crate) fn make_folder(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", shown(path)))
}
