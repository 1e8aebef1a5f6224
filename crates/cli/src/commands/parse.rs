//! `iotrace parse`: every counter, for scripts.

use std::process::ExitCode;

use iotrace_analysis::Job;
use iotrace_render::parse::{self, Json, Parts};

use crate::input::{Filters, Logs, Subject};
use crate::output::{self, Format, progress};

/// Print every counter, as darshan-parser does
#[derive(clap::Args)]
#[command(after_help = "\
A row has module, rank, record id, counter, value, name, mount point and file system type, with
tabs between them. A value of -1 was not measured.

Examples:
  iotrace parse job.iotrace | grep POSIX_BYTES_WRITTEN
  iotrace parse job.iotrace --perf --layer posix")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Print each record's counters [the default]
    #[arg(long)]
    base: bool,
    /// Print each layer's counters, merged over all records
    #[arg(long)]
    total: bool,
    /// Print how many files were read, written, or shared
    #[arg(long)]
    file: bool,
    /// Print each layer's time and rate, by the slowest rank
    #[arg(long)]
    perf: bool,
    /// The same as --base --total --file --perf
    #[arg(long)]
    all: bool,
    /// Print each call of a job that ran with IOTRACE_TRACE=1 or `run --trace`
    #[arg(long)]
    trace: bool,
    /// Print the 140 CP_* counters of each file, as Darshan 1 did
    #[arg(long, conflicts_with_all = ["base", "total", "file", "perf", "all", "trace"])]
    classic: bool,
    /// Accepted for darshan-parser's scripts: incomplete logs are always shown
    #[arg(long, hide = true)]
    show_incomplete: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    fn parts(&self) -> Parts {
        let Self { base, total, file, perf, all, trace, classic, .. } = *self;
        let records = base || all || !(total || file || perf || trace || classic);
        Parts { records, classic, total: total || all, file: file || all, perf: perf || all, trace }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (jobs, parts) = (args.logs.jobs(&args.filters)?, args.parts());
    progress::make_way_for_stdout();
    progress::through("writing", &jobs, |job| parts.items(job), || print(&jobs, parts, &args.format))?;
    let subject = if parts.trace { Subject::Events } else { Subject::Records };
    subject.explain_if_missing(&jobs);
    Ok(ExitCode::SUCCESS)
}

fn print(jobs: &[Job], parts: Parts, format: &Format) -> anyhow::Result<()> {
    if format.json {
        output::json_each(&jobs.iter().map(|job| Json { job, parts }).collect::<Vec<_>>())
    } else {
        output::print_plain(|out| jobs.iter().try_for_each(|job| parse::text(job, parts, out)))
    }
}
