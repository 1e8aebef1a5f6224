//! `iotrace scale`: runs of one program at several rank counts.

use std::path::PathBuf;
use std::process::ExitCode;

use iotrace_analysis::Job;
use iotrace_analysis::scale::{Mode, Scaling};
use iotrace_render::scale;

use crate::input::{Filters, Logs};
use crate::output::{self, Format, progress};

const LOGS_HELP: &str =
    "Logs of one program, or folders of them. Of several runs at one rank count, the median is taken";

/// Compare runs at several rank counts, and say which layer and files stop scaling
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace scale np2.iotrace np4.iotrace np8.iotrace -o scaling.html")]
#[command(mut_arg("paths", |paths| paths.required_unless_present("ids").help(LOGS_HELP)))]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Also write a page with plots
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// The runs did the same work in all [default: told from their bytes]
    #[arg(long, conflicts_with = "weak")]
    strong: bool,
    /// The runs did the same work for each rank
    #[arg(long)]
    weak: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mode = args.strong.then_some(Mode::Strong).or(args.weak.then_some(Mode::Weak));
    let jobs = args.logs.jobs(&args.filters)?;
    let launches: Vec<_> = jobs.into_iter().flat_map(Job::into_launches).collect();
    let scaling = progress::passes("adding up", &launches, 2, || Scaling::of(&launches, mode))?;
    if let Some(path) = &args.output {
        output::write_page(path, scale::page(&scaling))?;
    }
    if args.format.json {
        output::json(&scaling)?;
    } else {
        output::print(|out| scale::text(&scaling, out))?;
    }
    Ok(ExitCode::SUCCESS)
}
