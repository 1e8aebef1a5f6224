//! Files that appear whole or not at all, and are no more readable than the logs that they come from.

use std::fs::{self, File};
use std::io::{self, BufWriter, IntoInnerError, Seek, Write};
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use iotrace_analysis::logs;
use iotrace_logfmt::Log;
use rustix::io::{Errno, retry_on_intr};
use tempfile::TempPath;

use super::{BUFFER_LEN, progress, readers, unless_closed};
use crate::paths::{folder_of, is_same_file, shown};
use crate::settings;

/// The path that stands for standard output.
pub(crate) const STDOUT: &str = "-";
/// What the names of unfinished files start with.
pub(crate) const DRAFT_PREFIX: &str = ".iotrace-";
const PRIVATE: u32 = 0o600;

/// A file that is being written, and is private until it is done. A pipe, a device or a link is written to directly.
pub(crate) struct Draft {
    out: BufWriter<File>,
    /// The permission bits that it will get, as far as the logs allow. `None` for a pipe, a device or stdout.
    mode: Option<u32>,
    /// The unfinished file, and the name that it will get.
    rename: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// For anything but a log. A forgotten file name makes the next argument the output, so it replaces no log.
    pub(crate) fn of_result(path: &Path) -> io::Result<Self> {
        if path == Path::new(STDOUT) {
            progress::make_way_for_stdout();
            return Ok(Self::new(io::stdout().as_fd().try_clone_to_owned()?.into(), None, None));
        }
        if logs::is_log(path) {
            return Err(io::Error::other("it is a log, and the output would replace it"));
        }
        Self::create(path, readers::usual_file_mode())
    }

    /// With the permissions that the library gives a log.
    fn of_log(path: &Path) -> io::Result<Self> {
        // Writing through a link would not be whole or not at all, and the old file may be an input.
        let real = path.canonicalize().ok().filter(|real| real.is_file());
        Self::create(real.as_deref().unwrap_or(path), settings::log_mode())
    }

    fn create(path: &Path, mode: u32) -> io::Result<Self> {
        let mut private = File::options();
        private.write(true).mode(PRIVATE);
        let found = path.metadata().ok();
        let is_special = found.as_ref().is_some_and(|found| !found.is_file());
        if !is_special && !path.is_symlink() {
            let make = |path: &Path| private.create_new(true).open(path);
            let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(path), make)?;
            let (file, unfinished) = draft.into_parts();
            return Ok(Self::new(file, Some(mode), Some((unfinished, path.to_owned()))));
        }
        let file = private.create(true).truncate(true).open(path)?;
        if is_same_file(path, "/dev/stdout".as_ref()) {
            progress::make_way_for_stdout();
        } else if !is_special {
            readers::admit(&file, PRIVATE)?;
            return Ok(Self::new(file, Some(found.map_or(mode, |found| found.mode())), None));
        }
        Ok(Self::new(file, None, None))
    }

    fn new(file: File, mode: Option<u32>, rename: Option<(TempPath, PathBuf)>) -> Self {
        Self { out: BufWriter::with_capacity(BUFFER_LEN, file), mode, rename }
    }

    pub(crate) fn out(&mut self) -> &mut (impl Write + Send) {
        &mut self.out
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        let file = self.out.into_inner().map_err(IntoInnerError::into_error)?;
        if let Some(mode) = self.mode {
            readers::admit(&file, mode)?;
            sync_and_close(file)?;
        }
        self.rename.map_or(Ok(()), |(unfinished, path)| Ok(unfinished.persist(path)?))
    }

    fn fill(mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
        write(&mut self.out)?;
        self.finish()
    }
}

/// On NFS and Lustre, a write past the quota fails only here.
#[allow(unsafe_code)]
pub(crate) fn sync_and_close(file: File) -> io::Result<()> {
    match retry_on_intr(|| rustix::fs::fdatasync(&file)) {
        // The file system has no such call.
        Err(Errno::INVAL | Errno::NOSYS | Errno::OPNOTSUPP) => {}
        synced => synced?,
    }
    // SAFETY: the descriptor is open, and `file` has given it up.
    Ok(unsafe { rustix::io::try_close(file.into_raw_fd()) }?)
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
    writing(path, || Draft::of_result(path)?.fill(|out| write(out)))
}

pub(crate) fn write_log(path: &Path, log: &Log) -> anyhow::Result<()> {
    write_as_log(path, |out| log.write(out))
}

/// For a log whose start is written last. One that goes to a pipe is put together in a temporary file.
pub(super) fn write_seeking_log(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    write_as_log(path, |out| {
        if out.get_ref().metadata()?.is_file() {
            return write(out);
        }
        let mut whole = BufWriter::new(tempfile::tempfile()?);
        write(&mut whole)?;
        whole.rewind()?;
        io::copy(whole.get_mut(), out).map(drop)
    })
}

/// For a log of any format.
fn write_as_log(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    let _spinner = progress::spinner("writing the log");
    writing(path, || Draft::of_log(path)?.fill(write))
}

/// For binary formats.
pub(crate) fn refuse_stdout(path: &Path) -> anyhow::Result<()> {
    ensure!(path != Path::new(STDOUT), "this format is binary: say with -o where it should go");
    Ok(())
}

/// The folders that [`make_folder`] made. When this is dropped, they are closed to those who can't read the logs.
pub(crate) struct NewFolders(Vec<PathBuf>);

pub(crate) fn make_folder(path: &Path) -> anyhow::Result<NewFolders> {
    let mut made: Vec<_> =
        path.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
    made.reverse();
    made.retain(|folder| fs::create_dir(folder).is_ok());
    // This finds the cause, if one could not be made.
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", shown(path)))?;
    Ok(NewFolders(made))
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().flat_map(File::open) {
            // The files within are closed to the same people.
            let _ = folder.metadata().and_then(|status| readers::admit(&folder, status.mode()));
        }
    }
}
