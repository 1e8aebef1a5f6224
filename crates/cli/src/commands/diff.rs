//! `iotrace diff`: two runs side by side.

use std::path::PathBuf;
use std::process::ExitCode;

use iotrace_analysis::diff::Diff;
use iotrace_render::diff;

use crate::input::{self, Filters};
use crate::output::{self, Format, progress};

const AFTER_HELP: &str = "\
Example:
  iotrace diff before.iotrace after.iotrace --layer posix

Exit status: 0 the same I/O, 1 a difference in anything but times and lookups, 2 trouble.";

/// Show two runs side by side, by layer, group of files and dataset
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The log of the earlier run, or a folder with its logs
    old: PathBuf,
    /// That of the later run
    new: PathBuf,
    /// List every file and dataset, not only what differs
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let selection = args.filters.selection()?;
    let jobs = [input::one_job(&[args.old], &selection)?, input::one_job(&[args.new], &selection)?];
    let diff = progress::passes("comparing", &jobs, 2, || Diff::of(&jobs[0], &jobs[1]));
    if args.format.json {
        output::json(&diff)?;
    } else {
        output::print(|out| diff::text(&diff, args.all, out))?;
    }
    Ok(if diff.differs { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
