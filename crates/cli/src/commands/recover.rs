//! `iotrace recover`: logs for processes that died.

use std::path::PathBuf;
use std::process::ExitCode;

use iotrace_analysis::units::counted;

use crate::output::{self, Format};
use crate::paths::{shown, text_of};
use crate::state::{self, Recovered, Recovery};

/// Write the logs of jobs that were killed, in the place where each would have
#[derive(clap::Args)]
#[command(after_help = "\
It prints the path of each log. Live processes are left alone, and it is safe to run at any time.

Examples:
  iotrace recover
  IOTRACE_STATEDIR=/scratch/me/state iotrace recover --ended 4711    From a login node")]
pub(crate) struct Args {
    /// Only this job. A scheduler's id covers all of its steps
    #[arg(long = "job", value_name = "ID")]
    jobs: Vec<String>,
    /// Like --job, and take your word that it has ended on the other hosts that share the state folder
    #[arg(long, value_name = "ID")]
    ended: Vec<String>,
    /// The job was killed just now, as in an epilog. Its log then shows how long it ran
    #[arg(long)]
    just_ended: bool,
    /// Look in this folder [default: IOTRACE_STATEDIR, or your folder in /dev/shm]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Write the logs into this folder instead
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(missing) = args.state_dir.as_ref().filter(|folder| !folder.is_dir()) {
        anyhow::bail!("{}: no such folder", shown(missing));
    }
    let folder = args.state_dir.unwrap_or_else(state::folder);
    let recovery = Recovery {
        jobs: args.jobs,
        ended: args.ended,
        log_folder: args.log_dir.map(std::path::absolute).transpose()?.as_deref().map(text_of),
        killed_at: args.just_ended.then(iotrace_live::system::now),
    };
    let report = recovery.run(&folder)?;
    if args.format.json {
        output::json(&report)?;
    } else {
        output::print(|out| {
            report.recovered.iter().try_for_each(|recovered| writeln!(out, "{}", recovered.log))
        })?;
    }
    report.recovered.iter().for_each(describe);
    if report.recovered.is_empty() && report.failures.is_empty() {
        let running = match report.running {
            0 => String::new(),
            running => format!("; {} still running", counted(running as i64, "process")),
        };
        output::note(format_args!("nothing to recover in {}{running}", shown(&folder)));
    }
    report.explain_leftovers();
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(output::TROUBLE) })
}

fn describe(Recovered { job_id, processes, incomplete, .. }: &Recovered) {
    let gaps: Vec<_> = incomplete.iter().map(ToString::to_string).collect();
    let gaps = if gaps.is_empty() { String::new() } else { format!(", incomplete: {}", gaps.join("; ")) };
    output::note(format_args!("recovered {} of job {job_id}{gaps}", counted(*processes as i64, "process")));
}
