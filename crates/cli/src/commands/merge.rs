//! `iotrace merge`: several logs in one file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::{Job, Selection};
use iotrace_logfmt::{Damage, Log};
use iotrace_render::units::counted;

use crate::input::{self, Logs, shown};
use crate::output;

/// Join logs into one file. A process that is in several is counted once, and jobs stay apart
#[derive(clap::Args)]
#[command(after_help = "The inputs stay as they are.\n\nExample:\n  iotrace merge logs/ -o job.iotrace")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// The log to write
    #[arg(short, long, value_name = "LOG")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.output.extension().is_some_and(|end| end == iotrace_darshan::EXTENSION) {
        bail!("merge writes .iotrace logs: `iotrace export --to darshan` writes Darshan's");
    }
    let jobs = input::jobs(&args.logs.paths, &Selection::everything())?;
    if jobs.iter().any(|job| job.damage().contains(&Damage::Overlap)) {
        bail!("logs that overlap in part can't be joined without loss: merge those that they were made from");
    }
    if let Ok(existing) = fs::metadata(&args.output) {
        refuse_to_lose(&existing, &args, &jobs)?;
    }
    let (count, log) = (jobs.len(), Log::join(jobs.into_iter().map(Job::into_log)));
    output::write_log(&args.output, &log)?;
    let (runs, jobs) = (counted(log.runs.len() as i64, "run"), counted(count as i64, "job"));
    output::note(format_args!("wrote {runs} of {jobs} to {}", shown(&args.output)));
    Ok(ExitCode::SUCCESS)
}

/// An input may be replaced only by a log that holds all of it.
fn refuse_to_lose(existing: &fs::Metadata, args: &Args, jobs: &[Job]) -> anyhow::Result<()> {
    let is_it = |file: &PathBuf| {
        fs::metadata(file).is_ok_and(|file| (file.dev(), file.ino()) == (existing.dev(), existing.ino()))
    };
    let mut inputs = args.logs.paths.iter().flat_map(|path| input::files_of(path).unwrap_or_default());
    let is_input = inputs.any(|file| is_it(&file));
    if is_input && !(is_intact(&args.output) && jobs.iter().all(|job| job.damage().is_empty())) {
        bail!("{} would be replaced by a log that may lack some of it: give another -o", shown(&args.output));
    }
    Ok(())
}

fn is_intact(path: &Path) -> bool {
    Log::open(path).is_ok_and(|log| log.damage.is_empty())
}
