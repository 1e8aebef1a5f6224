//! `iotrace summary`: a job on one screen.

use std::process::ExitCode;

use crate::input::{Filters, Logs};
use crate::output::{self, Format};

/// Show a job on one screen: time, bytes and rates by layer, top files and findings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace summary job.iotrace --path '*.h5'")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    for job in args.logs.jobs(&args.filters)? {
        if args.format.json {
            output::json(&job.totals())?;
        } else {
            output::print(|out| writeln!(out, "{:#?}", job.totals()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
