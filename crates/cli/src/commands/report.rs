//! `iotrace report`: one offline page about a job, or about two.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use iotrace_analysis::Job;
use iotrace_analysis::logs;
use iotrace_analysis::report::{Comparison, Report};
use iotrace_render::report::{comparison, page};

use crate::input::{self, Filters, Logs, Subject, ThresholdOptions};
use crate::output::{self, progress};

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
    thresholds: ThresholdOptions,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let thresholds = args.thresholds.parse()?;

    let mut jobs = args.logs.jobs(&args.filters)?;
    if matches!(&jobs[..], [_, newer] if is_named_first(newer, &args.logs)) {
        jobs.reverse();
    }
    match &jobs[..] {
        [job] => {
            let page = progress::passes("adding up", &jobs, 4, || page(&Report::of(job, &thresholds)));
            output::write_page(&args.output, page)?;
        }
        [old, new] => {
            let compare = || comparison(&Comparison::of(old, new, &thresholds));
            output::write_page(&args.output, progress::passes("comparing", &jobs, 2, compare))?;
        }
        _ => bail!("these are {} jobs; name the logs of one, or of two to compare them", jobs.len()),
    }
    Subject::Records.explain_if_missing(&jobs);
    Ok(ExitCode::SUCCESS)
}

/// Of two arguments the first is the old job, whichever ran first.
fn is_named_first(job: &Job, logs: &Logs) -> bool {
    let ([first, _, ..], []) = (&logs.paths[..], &logs.ids[..]) else { return false };
    let log = logs::named_by(first).ok().and_then(|files| input::read(files.first()?).ok());
    log.is_some_and(|log| log.runs.iter().any(|run| run.info.job_id == *job.id()))
}
