//! `iotrace run`: traces a command, gathers its logs into one, and shows the summary.

mod child;
mod gather;
mod plan;
mod preload;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use iotrace_analysis::Gap;

use self::child::Child;
use self::plan::Plan;
use super::summary::Screen;
use crate::output::{self, progress};
use crate::paths::shown;

/// What can keep a program that does I/O from leaving a log.
const LIMITING_SETTINGS: [&str; 4] =
    ["IOTRACE_DISABLE", "IOTRACE_ONLY_MPI", "IOTRACE_SKIP_PROGRAMS", "IOTRACE_EXCLUDE"];

/// Trace a command, recover what died, and show the summary on stderr
#[derive(clap::Args)]
#[command(after_help = "\
It ends as COMMAND did, and passes signals on to it.

Examples:
  iotrace run -- mpirun -np 4 ./app
  iotrace run -o job.iotrace --trace -- python train.py")]
pub(crate) struct Args {
    /// Write the log here, replacing any file of that name. A name that ends in .darshan gets that format
    /// [default: a new name in the log folder]
    #[arg(short, long, value_name = "LOG")]
    output: Option<PathBuf>,
    /// Also record each call
    #[arg(long)]
    trace: bool,
    /// Show no summary
    #[arg(short, long)]
    quiet: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let plan = Plan::new(&args)?;
    let status = match Child::start(plan.command()?) {
        Ok(child) => child.wait()?,
        Err(error) => {
            output::error(format_args!("can't run {}: {error}", shown(args.command[0].as_ref())));
            return Ok(child::failure_to_start(&error));
        }
    };
    match finish(&plan, status.success(), args.quiet) {
        Ok(()) => Ok(child::end_like(status)),
        // A failure of the command says more than ours, but its success must not hide ours.
        Err(error) if status.success() => Err(error),
        Err(error) => {
            output::error(format_args!("{error:#}"));
            Ok(child::end_like(status))
        }
    }
}

fn finish(plan: &Plan, succeeded: bool, quiet: bool) -> anyhow::Result<()> {
    let Some((job, path)) = gather::job(plan, succeeded)? else {
        if !quiet {
            let setting = LIMITING_SETTINGS.into_iter().find(|name| crate::settings::path(name).is_some());
            let setting = setting.map(|name| format!(" Note that {name} is set.")).unwrap_or_default();
            output::note(format_args!("there is no log. {}{setting}", gather::NOTHING_SEEN));
        }
        return Ok(());
    };
    if job.gaps().iter().any(|gap| matches!(gap, Gap::MissingRanks { .. })) {
        output::warn("ranks are missing; if they died on other hosts, run `iotrace recover` on each");
    }
    if !quiet {
        let screen = progress::passes("adding up", slice::from_ref(&job), 2, || Screen::brief(&job));
        output::print_aside(|out| {
            writeln!(out).and_then(|()| screen.write(out)).and_then(|()| writeln!(out))
        });
        let here = std::env::current_dir().unwrap_or_default();
        output::note(format_args!("the log is {}", shown(path.strip_prefix(here).unwrap_or(&path))));
    }
    Ok(())
}
