//! `iotrace report`: one offline page about a job, or about two.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::Job;
use iotrace_analysis::diff::Diff;
use iotrace_analysis::report::Report;
use iotrace_render::report::{comparison, page};

use super::diagnose::Settings;
use crate::input::{self, Filters, Logs};
use crate::output;

/// Write one offline HTML page about a job, or one that compares two
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  iotrace report job.iotrace -o job.html\n  \
                        iotrace report old.iotrace new.iotrace -o changes.html")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let thresholds = args.settings.thresholds()?;
    if args.output.is_file() && input::read(&args.output).is_ok() {
        bail!("{}: this is a log, and the page would replace it", input::shown(&args.output));
    }
    let mut jobs = args.logs.jobs(&args.filters)?;
    if matches!(&jobs[..], [_, newer] if is_named_first(newer, &args.logs)) {
        jobs.reverse();
    }
    let bar = output::progress("adding up", jobs.len() as u64);
    let report = |job| {
        let report = Report::of(job, &thresholds);
        bar.inc(1);
        report
    };
    let page = match &jobs[..] {
        [job] => page(&report(job)),
        [old, new] => comparison(&report(old), &report(new), &Diff::of(old, new)),
        _ => bail!("these are {} jobs; name the logs of one, or of two to compare them", jobs.len()),
    };
    drop(bar);
    output::write_file(&args.output, |out| write!(out, "{page}"))?;
    output::note(format_args!("wrote {}", input::shown(&args.output)));
    Ok(ExitCode::SUCCESS)
}

/// Of two arguments the first is the old job, whichever ran first.
fn is_named_first(job: &Job, logs: &Logs) -> bool {
    let [first, _, ..] = &logs.paths[..] else { return false };
    let log = input::files_of(first).ok().and_then(|files| input::read(files.first()?).ok());
    log.is_some_and(|log| log.runs.iter().any(|run| run.info.job_id == *job.id()))
}
