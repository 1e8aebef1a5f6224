//! Results go to stdout and all else to stderr, in colour only on a terminal that wants it.

use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use iotrace_logfmt::Log;
use iotrace_render::style::{BAD, WARNING, paint};
use serde::Serialize;

use crate::input::shown;

/// The exit status for trouble. 0 is yes, and 1, [`ExitCode::FAILURE`](std::process::ExitCode::FAILURE), is no.
pub(crate) const TROUBLE: u8 = 2;

const BUFFER_LEN: usize = 64 << 10;

#[derive(clap::Args)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

/// Prints results that may carry styles. A closed pipe ends the printing, but is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    print_to(anstream::stdout().lock(), write)
}

/// Like [`print`], but faster, for bulk that carries no styles.
pub(crate) fn print_plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    print_to(io::stdout().lock(), write)
}

pub(crate) fn json(value: &impl Serialize) -> anyhow::Result<()> {
    print_plain(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// One job's result as it is, and those of several as a list.
pub(crate) fn json_each(results: &[impl Serialize]) -> anyhow::Result<()> {
    match results {
        [only] => json(only),
        several => json(&several),
    }
}

/// Prints to stderr what would be a result, were stdout not another program's.
pub(crate) fn print_aside(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    // With stderr gone there is nobody left to tell.
    let _ = print_to(anstream::stderr().lock(), write);
}

fn print_to(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_LEN, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("can't write the results"),
    }
}

/// Writes a file that appears whole or not at all. A pipe or a device, such as `/dev/stdout`, is written to directly.
pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> anyhow::Result<()> {
    write_with_mode(path, None, write)
}

/// Like [`write_file`], with the permissions that the library gives a log.
pub(crate) fn write_log(path: &Path, log: &Log) -> anyhow::Result<()> {
    write_as_log(path, |mut out| log.write(&mut out))
}

/// The same for a log of any format.
pub(crate) fn write_as_log(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> anyhow::Result<()> {
    // Writing through a link would not be whole or not at all, and the old file may be an input.
    let path = path.canonicalize().ok().filter(|real| real.is_file()).unwrap_or_else(|| path.to_owned());
    write_with_mode(&path, Some(crate::settings::log_mode()), write)
}

fn write_with_mode(
    path: &Path,
    mode: Option<u32>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> anyhow::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(BUFFER_LEN, file);
        write(&mut out).and_then(|()| out.flush())
    };
    let replace = || {
        if path.metadata().is_ok_and(|found| !found.is_file()) || path.is_symlink() {
            return fill(&File::create(path)?);
        }
        let mut draft = tempfile::Builder::new();
        let draft = draft
            .prefix(".iotrace-")
            .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
        // Some file systems have no permissions to set.
        let _ = mode.map(|mode| draft.as_file().set_permissions(Permissions::from_mode(mode)));
        fill(draft.as_file())?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    match replace() {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.with_context(|| format!("can't write {}", shown(path))),
    }
}

pub(crate) fn note(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "iotrace: {message}");
}

pub(crate) fn warn(message: impl Display) {
    note(format_args!("{} {message}", paint(WARNING, "warning:")));
}

pub(crate) fn error(message: impl Display) {
    note(format_args!("{} {message}", paint(BAD, "error:")));
}

/// A bar of `steps` on stderr, if that is a terminal. It goes away when it is dropped.
pub(crate) fn progress(doing: &'static str, steps: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {msg} {bar:30} {percent}%").expect("the template is valid");
    let bar =
        ProgressBar::new(steps).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
