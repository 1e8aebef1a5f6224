//! `iotrace run`: traces a command, gathers its logs into one, and shows the summary.

mod child;
mod gather;
mod plan;
mod preload;
mod task;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::slice;

use iotrace_analysis::{Gap, Job};
use iotrace_live::SpoolFile;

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
  iotrace run -o job.iotrace --trace -- python train.py
  srun iotrace run -o job.iotrace -- ./app    One log of all tasks")]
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
    let mut plan = Plan::new(&args)?;
    let child = match Child::start(plan.begin()?) {
        Ok(child) => child,
        Err(error) => {
            output::error(format_args!("can't run {}: {error}", shown(args.command[0].as_ref())));
            plan.abandon();
            return Ok(child::failure_to_start(&error));
        }
    };
    let (pid, status) = (child.pid(), child.wait()?);
    plan.restore_spool();
    if let Some(spool) = &plan.spool {
        spool.measure_untraced(pid);
        if status.signal().is_some() {
            spool.note(SpoolFile::Death, pid);
        }
        if !status.success() {
            spool.note(SpoolFile::Failure, child::status_number(status) as u32);
        }
    }
    let finish = if plan.tasks.is_some() { finish_task } else { finish };
    match finish(&plan, status, args.quiet) {
        Ok(()) => Ok(child::end_like(status)),
        // A failure of the command says more than ours, but its success must not hide ours.
        Err(error) if status.success() => Err(error),
        Err(error) => {
            output::error(format_args!("{error:#}"));
            Ok(child::end_like(status))
        }
    }
}

fn finish(plan: &Plan, status: ExitStatus, quiet: bool) -> anyhow::Result<()> {
    let Some((job, path)) = gather::job(plan, status)? else {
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
        show(&job, &path);
    }
    Ok(())
}

/// With tasks on several hosts, none knows when the log is whole, so none shows a summary.
fn finish_task(plan: &Plan, _: ExitStatus, quiet: bool) -> anyhow::Result<()> {
    let path = task::add_to_log(plan)?;
    let is_whole = plan.tasks.is_some_and(|tasks| tasks.all_on_this_host);
    if let Some(path) = path.filter(|_| is_whole && !quiet) {
        task::job_in(&path).inspect(|job| show(job, plan.output.as_ref().unwrap_or(&path)));
    }
    Ok(())
}

fn show(job: &Job, path: &Path) {
    let screen = progress::passes("adding up", slice::from_ref(job), 1, || Screen::brief(job));
    output::print_aside(|out| writeln!(out).and_then(|()| screen.write(out)).and_then(|()| writeln!(out)));
    let here = std::env::current_dir().unwrap_or_default();
    output::note(format_args!("the log is {}", shown(path.strip_prefix(here).unwrap_or(path))));
}
