//! `iotrace summary`: a job on one screen.

use std::io::{self, Write};
use std::process::ExitCode;
use std::slice;

use iotrace_analysis::diagnosis::{Diagnosis, Thresholds};
use iotrace_analysis::mounts::MountStats;
use iotrace_analysis::regions::RegionTotals;
use iotrace_analysis::steps::Workflow;
use iotrace_analysis::summary::Summary;
use iotrace_analysis::{FileGroups, Job, WorkerTotals};
use iotrace_render::table::Table;
use iotrace_render::{mounts, regions, sites, steps, workers};
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::{Filters, Logs};
use crate::output::{self, Format, progress};

/// As many names as leave room for the rest on one screen.
const DEFAULT_TOP: usize = 8;
const NO_TOTALS: &str =
    "the log has no such totals for what was selected; Darshan's logs have none by thread";

/// Show a job on one screen: time, bytes and rates by layer, top files and findings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace summary job.iotrace --path '*.h5'")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// How many single files and datasets to list [default: up to 8 that matter, with families folded]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show the totals of each host, rank, thread, mount, step of a script, call site or region instead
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
    Mount,
    Step,
    Site,
    Region,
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
        Self::with(job, |files| Summary::brief(files, DEFAULT_TOP))
    }

    fn with(job: &Job, summary: impl FnOnce(&FileGroups) -> Summary) -> Self {
        let files = FileGroups::by_series(job);
        Self { summary: summary(&files), diagnosis: Diagnosis::of(&files, &Thresholds::default()) }
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        iotrace_render::summary::text(&self.summary, &self.diagnosis.verdict, out)?;
        iotrace_render::findings::brief(&self.diagnosis, out)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(unit) = args.by {
        let job = args.logs.one_job(&args.filters)?;
        return match unit {
            Unit::Host => show_workers(&job, Job::by_host, &args.format),
            Unit::Rank => show_workers(&job, Job::by_rank, &args.format),
            Unit::Thread => show_workers(&job, Job::by_thread, &args.format),
            Unit::Step => show_steps(&job, &args.format),
            Unit::Mount => {
                show_rows(&MountStats::all(&job), mounts::json, mounts::table, NO_TOTALS, &args.format)
            }
            Unit::Site => show_sites(&job, &args.format),
            Unit::Region => show_regions(&job, &args.format),
        };
    }
    let jobs = args.logs.jobs(&args.filters)?;
    let screen = |job| match args.top {
        None if !args.format.json => Screen::brief(job),
        top => Screen::with(job, |files| Summary::of(files, top.unwrap_or(DEFAULT_TOP))),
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

fn show_steps(job: &Job, format: &Format) -> anyhow::Result<ExitCode> {
    let workflow = progress::passes("adding up", slice::from_ref(job), 4, || {
        let files = FileGroups::by_series(job);
        Workflow::of(&files, &Diagnosis::without_sites(&files, &Thresholds::default()))
    });
    if format.json {
        output::json(&steps::json(&workflow))?;
    } else {
        output::print(|out| steps::text(&workflow, out))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show_workers(
    job: &Job,
    totals: fn(&Job) -> Vec<WorkerTotals>,
    format: &Format,
) -> anyhow::Result<ExitCode> {
    refuse_paths(job)?;
    show_rows(&totals(job), workers::json, workers::table, NO_TOTALS, format)
}

fn show_sites(job: &Job, format: &Format) -> anyhow::Result<ExitCode> {
    let table = |rows: &[_]| sites::table(rows, &job.runs()[0].info.directory);
    show_rows(&job.stacks().sites(), |row| json!(row), table, sites::NO_STACKS, format)
}

fn show_regions(job: &Job, format: &Format) -> anyhow::Result<ExitCode> {
    refuse_paths(job)?;
    let why =
        "the log has no regions: a program names them with iotrace_region_begin, or iotrace.region in Python";
    show_rows(&RegionTotals::all(job), |row| json!(row), regions::table, why, format)
}

fn refuse_paths(job: &Job) -> anyhow::Result<()> {
    anyhow::ensure!(
        !job.selection().is_by_path(),
        "--by can't be narrowed by --path: its totals cover all files"
    );
    Ok(())
}

fn show_rows<T>(
    rows: &[T],
    json: fn(&T) -> Value,
    table: impl Fn(&[T]) -> Table,
    why_none: &str,
    format: &Format,
) -> anyhow::Result<ExitCode> {
    if format.json {
        output::json(&Vec::from_iter(rows.iter().map(json)))?;
    } else if !rows.is_empty() {
        output::print(|out| write!(out, "{}", table(rows)))?;
    }
    if rows.is_empty() {
        output::note(why_none);
    }
    Ok(ExitCode::SUCCESS)
}
