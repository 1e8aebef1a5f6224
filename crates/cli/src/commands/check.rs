//! `iotrace check`: fails if a job's I/O is worse than its baseline.

use std::path::PathBuf;
use std::process::ExitCode;

use iotrace_analysis::gate::Outcome;
use iotrace_render::check;

use crate::input::{self, Filters, Logs};
use crate::output::{self, Format, progress};
use crate::paths::shown;

const AFTER_HELP: &str = "\
Example:
  iotrace check job.iotrace --baseline io-baseline.toml --junit io.xml

Exit status: 0 no worse, 1 a regression, 2 trouble or missing evidence.";

/// Fail if a job's I/O is worse than its baseline
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// A file that `iotrace baseline` wrote, or the log of a good run
    #[arg(short, long, value_name = "FILE")]
    baseline: PathBuf,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write Markdown, for a job summary or a review comment
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print long lists in full
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let baseline = input::baseline::load(&args.baseline, &args.filters.selection()?)?;
    let jobs = [args.logs.one_job(&args.filters)?];
    let result = progress::passes("comparing", &jobs, 1, || baseline.check(&jobs[0]));
    if args.format.json {
        output::json(&result)?;
    } else {
        output::print(|out| check::text(&result, if args.all { usize::MAX } else { check::MAX_ROWS }, out))?;
    }
    if let Some(path) = &args.junit {
        output::write_file(path, |out| check::junit(&result, &shown(&args.baseline), out))?;
    }
    if let Some(path) = &args.markdown {
        output::write_file(path, |out| check::markdown(&result, out))?;
    }
    Ok(match result.outcome {
        Outcome::Passed => ExitCode::SUCCESS,
        Outcome::Regressed => ExitCode::FAILURE,
        Outcome::Inconclusive => ExitCode::from(output::TROUBLE),
    })
}
