//! `iotrace merge`: several logs in one file.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::units::counted;
use iotrace_analysis::{Job, Selection, logs};
use iotrace_logfmt::{Damage, Log};

use crate::input::Logs;
use crate::output;
use crate::paths::{is_same_file, shown};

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
    if logs::is_named_as_darshans(&args.output) {
        bail!("merge writes .iotrace logs: `iotrace export --to darshan` writes Darshan's");
    }
    output::refuse_stdout(&args.output)?;
    let jobs = args.logs.selected(&Selection::everything())?;
    if jobs.iter().any(|job| job.damage().contains(&Damage::Overlap)) {
        bail!("logs that overlap in part can't be joined without loss: merge those that they were made from");
    }
    if args.output.exists() {
        refuse_to_lose(&args, &jobs)?;
    }
    let (count, log) = (jobs.len(), Log::join(jobs.into_iter().map(Job::into_log)));
    output::write_log(&args.output, &log)?;
    let (runs, jobs) = (counted(log.runs.len() as i64, "run"), counted(count as i64, "job"));
    output::note(format_args!("wrote {runs} of {jobs} to {}", shown(&args.output)));
    Ok(ExitCode::SUCCESS)
}

/// An input may be replaced only by a log that holds all of it.
fn refuse_to_lose(args: &Args, jobs: &[Job]) -> anyhow::Result<()> {
    let mut inputs = args.logs.paths.iter().flat_map(|path| logs::named_by(path).unwrap_or_default());
    let all_are_intact =
        || logs::read_intact(&args.output).is_some() && jobs.iter().all(|job| job.damage().is_empty());
    let is_input = |log: Log| log.runs.iter().any(|run| jobs.iter().any(|job| *job.id() == run.info.job_id));
    // With --job, only some of a log's jobs may have been taken.
    if let (false, Ok(log)) = (args.logs.ids.is_empty(), logs::read(&args.output))
        && log.runs.iter().any(|run| jobs.iter().all(|job| *job.id() != run.info.job_id))
        && is_input(log)
    {
        bail!("{} holds other jobs too, which would be lost: give another -o", shown(&args.output));
    }
    if inputs.any(|file| is_same_file(&file, &args.output)) && !all_are_intact() {
        bail!("{} would be replaced by a log that may lack some of it: give another -o", shown(&args.output));
    }
    Ok(())
}
