//! `iotrace baseline`: records what a job's I/O is expected to be.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::gate::Baseline;
use iotrace_analysis::logs;
use iotrace_analysis::units::counted;

use crate::input::{self, Filters, Logs};
use crate::output::{self, progress};
use crate::paths::shown;

const EXAMPLES: &str = "\
Examples:
  iotrace baseline job.iotrace -o io-baseline.toml             Record one run
  iotrace baseline runs/ -o io-baseline.toml                   Learn from several how much they vary
  iotrace baseline job.iotrace -o io-baseline.toml --update    Accept a change, keeping your edits";

/// Record a job's I/O as a baseline, for `iotrace check`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    /// Put the new values into that file, keeping its rules and comments
    #[arg(long, requires = "output", conflicts_with = "force")]
    update: bool,
    /// Replace that file even if it was edited
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let jobs = args.logs.jobs(&args.filters)?;
    let existing = args.output.as_deref().filter(|path| path.is_file() && !args.force);
    let text = progress::passes("adding up", &jobs, 1, || match existing {
        Some(path) if args.update => Ok(input::baseline::read(path)?.updated(&jobs)?),
        Some(path) if is_precious(path) => bail!(
            "{} holds more than recorded values; --update keeps that, and --force replaces it",
            shown(path)
        ),
        _ => Ok(Baseline::learn(&jobs)?.to_toml()),
    })?;
    let path = args.output.unwrap_or_else(|| output::STDOUT.into());
    output::write_file(&path, |out| out.write_all(text.as_bytes()))?;
    if path != Path::new(output::STDOUT) {
        output::note(format_args!("recorded {} in {}", counted(jobs.len() as i64, "run"), shown(&path)));
    }
    Ok(ExitCode::SUCCESS)
}

fn is_precious(path: &Path) -> bool {
    // A log is refused when it comes to writing, and --force would not help.
    !logs::is_log(path) && input::baseline::read(path).map_or(true, |file| file.is_edited())
}
