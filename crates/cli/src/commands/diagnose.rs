//! `iotrace diagnose`: what made a job's I/O slow, and what to do about it.

use std::process::ExitCode;

use anyhow::Context;
use iotrace_analysis::diagnosis::{Thresholds, diagnose};
use iotrace_counters::Text;
use iotrace_render::style::{HEADING, paint};
use iotrace_render::{findings, rules, units};

use crate::input::{Filters, Logs};
use crate::output::{self, Format};

/// Name what made a job's I/O slow, the time at stake, and the fix
#[derive(clap::Args)]
#[command(after_help = "Example:\n  iotrace diagnose job.iotrace --threshold small-size=100K")]
pub(crate) struct Args {
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    settings: Settings,
    /// Describe the rules and their thresholds, in Markdown
    #[arg(long, exclusive = true)]
    rules: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
pub(super) struct Settings {
    /// Change a threshold of the rules. `iotrace diagnose --rules` lists them
    #[arg(long = "threshold", value_name = "NAME=VALUE", value_delimiter = ',')]
    thresholds: Vec<String>,
}

impl Settings {
    pub(super) fn thresholds(&self) -> anyhow::Result<Thresholds> {
        let mut thresholds = Thresholds::default();
        for setting in &self.thresholds {
            thresholds
                .set(setting)
                .with_context(|| format!("--threshold {}", Text::from(setting.as_str())))?;
        }
        Ok(thresholds)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.rules {
        output::print_plain(rules::markdown)?;
        return Ok(ExitCode::SUCCESS);
    }
    let thresholds = args.settings.thresholds()?;
    let jobs = args.logs.jobs(&args.filters)?;
    let bar = output::progress("diagnosing", jobs.len() as u64);
    let diagnoses: Vec<_> = bar.wrap_iter(jobs.iter()).map(|job| diagnose(job, &thresholds)).collect();
    drop(bar);
    if args.format.json {
        output::json_each(&diagnoses)?;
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
