//! `iotrace summary`: a job on one screen.

use std::io::{self, Write};
use std::process::ExitCode;

use iotrace_analysis::diagnosis::{Diagnosis, Thresholds};
use iotrace_analysis::summary::Summary;
use iotrace_analysis::{FileGroups, Job};
use serde::Serialize;

use crate::input::{Filters, Logs};
use crate::output::{self, Format, progress};

/// As many names as leave room for the rest on one screen.
const DEFAULT_TOP: usize = 8;

/// Show a job on one screen: time, bytes and rates by layer, top files and findings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace summary job.iotrace --path '*.h5'")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// How many files and datasets to list [default: up to 8 that matter]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show the totals of each host, rank or thread instead
    #[arg(long, value_name = "UNIT", conflicts_with = "top")]
    by: Option<Unit>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    Host,
    Rank,
    Thread,
}

/// All that is shown of one job.
#[derive(Serialize)]
pub(super) struct Screen {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    diagnosis: Diagnosis,
}

impl Screen {
    /// With only the names that matter.
    pub(super) fn brief(job: &Job) -> Self {
        let mut screen = Self::of(job, DEFAULT_TOP);
        screen.summary.drop_minor_lookups(job);
        screen
    }

    fn of(job: &Job, top: usize) -> Self {
        let files = FileGroups::by_series(job);
        Self { summary: Summary::of(&files, top), diagnosis: Diagnosis::of(&files, &Thresholds::default()) }
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        iotrace_render::summary::text(&self.summary, out)?;
        iotrace_render::findings::brief(&self.diagnosis, out)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(unit) = args.by {
        return show_workers(&args.logs.one_job(&args.filters)?, unit, &args.format);
    }
    let jobs = args.logs.jobs(&args.filters)?;
    let screen = |job| match args.top {
        None if !args.format.json => Screen::brief(job),
        top => Screen::of(job, top.unwrap_or(DEFAULT_TOP)),
    };
    let screens: Vec<_> = progress::passes("adding up", &jobs, 1, || jobs.iter().map(screen).collect());
    if args.format.json {
        output::json_each(&screens)?;
    } else {
        output::print(|out| {
            screens.iter().enumerate().try_for_each(|(index, screen)| {
                write!(out, "{}", if index > 0 { "\n\n" } else { "" })?;
                screen.write(out)
            })
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show_workers(job: &Job, unit: Unit, format: &Format) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        !job.selection().is_by_path(),
        "--by can't be narrowed by --path: its totals cover all files"
    );
    let workers = match unit {
        Unit::Host => job.by_host(),
        Unit::Rank => job.by_rank(),
        Unit::Thread => job.by_thread(),
    };
    if format.json {
        output::json(&workers.iter().map(iotrace_render::workers::json).collect::<Vec<_>>())?;
    } else if !workers.is_empty() {
        output::print(|out| write!(out, "{}", iotrace_render::workers::table(&workers)))?;
    }
    if workers.is_empty() {
        output::note("the log has no such totals for what was selected; Darshan's logs have none by thread");
    }
    Ok(ExitCode::SUCCESS)
}
