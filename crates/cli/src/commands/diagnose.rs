//! `iotrace diagnose`: what made a job's I/O slow, and what to do about it.

use std::process::ExitCode;

use iotrace_analysis::diagnosis::{Diagnosis, diagnose};
use iotrace_analysis::units;
use iotrace_counters::Text;
use iotrace_render::style::{HEADING, paint};
use iotrace_render::{findings, rules};

use crate::input::{Filters, Logs, ThresholdOptions};
use crate::output::{self, Format, progress};

/// Name what made a job's I/O slow, the time at stake, and the fix
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace diagnose job.iotrace --threshold small-size=100K")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    thresholds: ThresholdOptions,
    /// Describe the rules and their thresholds, in Markdown
    #[arg(long, exclusive = true)]
    rules: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(serde::Serialize)]
struct JobDiagnosis<'a> {
    job_id: &'a Text,
    user: Text,
    program: Option<Text>,
    #[serde(flatten)]
    diagnosis: &'a Diagnosis,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.rules {
        output::print_plain(rules::markdown)?;
        return Ok(ExitCode::SUCCESS);
    }
    let thresholds = args.thresholds.parse()?;
    let jobs = args.logs.jobs(&args.filters)?;
    let diagnoses: Vec<_> = progress::passes("diagnosing", &jobs, 1, || {
        jobs.iter().map(|job| diagnose(job, &thresholds)).collect()
    });
    if args.format.json {
        output::json_each(&Vec::from_iter(jobs.iter().zip(&diagnoses).map(|(job, diagnosis)| {
            JobDiagnosis {
                job_id: job.id(),
                user: crate::users::name_of(job.main_run().info.uid),
                program: units::program(&job.main_run().info.command),
                diagnosis,
            }
        })))?;
        return Ok(ExitCode::SUCCESS);
    }
    output::print(|out| {
        for (index, (job, diagnosis)) in jobs.iter().zip(&diagnoses).enumerate() {
            if jobs.len() > 1 {
                let title = format!("Job {}: {}", job.id(), units::command(&job.main_run().info.command));
                writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, paint(HEADING, title))?;
            }
            findings::text(diagnosis, out)?;
        }
        Ok(())
    })?;
    Ok(ExitCode::SUCCESS)
}
