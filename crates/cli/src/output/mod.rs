//! Results go to stdout and all else to stderr, in colour only on a terminal that wants it.

pub(crate) mod darshan;
mod file;
pub(crate) mod progress;
pub(crate) mod readers;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use iotrace_render::style::{BAD, WARNING, paint};
use serde::Serialize;

pub(crate) use file::{
    DRAFT_PREFIX, Draft, STDOUT, make_folder, refuse_stdout, sync_and_close, write_file, write_log, writing,
};

use crate::paths::shown;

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
    progress::make_way_for_stdout();
    print_to(anstream::stdout().lock(), write)
}

/// Like [`print`], but faster, for bulk that carries no styles.
pub(crate) fn print_plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    progress::make_way_for_stdout();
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
    unless_closed(write(&mut out).and_then(|()| out.flush())).context("can't write the results")
}

/// Whoever closes a pipe has had all that they wanted.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub(crate) fn note(message: impl Display) {
    progress::suspend(|| {
        // With stderr gone there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "iotrace: {message}");
    });
}

/// Writes an HTML page, and says where it is.
pub(crate) fn write_page(path: &Path, page: impl Display) -> anyhow::Result<()> {
    write_file(path, |out| write!(out, "{page}"))?;
    if path != Path::new(STDOUT) {
        note(format_args!("wrote {}", shown(path)));
    }
    Ok(())
}

pub(crate) fn warn(message: impl Display) {
    note(format_args!("{} {message}", paint(WARNING, "warning:")));
}

pub(crate) fn error(message: impl Display) {
    note(format_args!("{} {message}", paint(BAD, "error:")));
}
