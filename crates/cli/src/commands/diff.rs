//! `iotrace diff`: two runs side by side.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::diff::Diff;
use iotrace_render::diff;

use crate::input::{Filters, Logs};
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
    #[arg(required_unless_present = "ids")]
    old: Option<PathBuf>,
    /// That of the later run
    #[arg(required_unless_present = "ids")]
    new: Option<PathBuf>,
    /// The later run by its id, from the log folder. Give it twice for both runs, from OLD if that is given
    #[arg(long = "job", value_name = "ID", conflicts_with = "new")]
    ids: Vec<String>,
    /// List every file and dataset, not only what differs
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let paths = Vec::from_iter(args.old.into_iter().chain(args.new));
    let named = |path: &PathBuf| Logs { paths: vec![path.clone()], ids: Vec::new() };
    let by_id = |id: &String, paths: &[PathBuf]| Logs { paths: paths.to_vec(), ids: vec![id.clone()] };
    let [old, new] = match (&paths[..], &args.ids[..]) {
        ([old, new], []) => [named(old), named(new)],
        ([old], [new]) => [named(old), by_id(new, &[])],
        (places, [old, new]) => [by_id(old, places), by_id(new, places)],
        _ => bail!("diff takes two runs: two logs, a log and --job, or --job twice"),
    };
    let jobs = [old.one_job(&args.filters)?, new.one_job(&args.filters)?];
    let diff = progress::passes("comparing", &jobs, 2, || Diff::of(&jobs[0], &jobs[1]));
    if args.format.json {
        output::json(&diff)?;
    } else {
        output::print(|out| diff::text(&diff, args.all, out))?;
    }
    Ok(if diff.differs { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
