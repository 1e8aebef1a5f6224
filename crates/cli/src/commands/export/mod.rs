//! `iotrace export`: logs for Darshan's tools, a timeline for Perfetto, and tables for everything else.

mod darshan;
mod data_set;
mod folded;
mod log;
mod sources;
mod stats;
mod tables;
mod timeline;

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use iotrace_analysis::anonymize::Anonymizer;
use iotrace_analysis::{Job, logs};
use iotrace_render::export::Table;

use crate::input::{Filters, Logs};
use crate::output::{STDOUT, progress, refuse_stdout};
use crate::paths::{has_extension, is_same_file, shown};

const EXAMPLES: &str = "\
Examples:
  iotrace export --to darshan job.iotrace -o job.darshan   For PyDarshan and Drishti
  iotrace export --to perfetto job.iotrace -o trace.json   A job that ran with --trace
  iotrace export --to folded job.iotrace -o job.folded     For flame graph tools
  iotrace export --to csv job.iotrace -o records.csv       Every counter of every file
  iotrace export --to parquet /var/log/jobs -o fleet       All jobs, for DuckDB
  iotrace export --anonymize job.iotrace -o bug.iotrace    For a public bug report";

/// Convert logs to Darshan's format, JSON, CSV, Parquet, a Perfetto timeline or folded stacks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What to write [default with --anonymize: a log]
    #[arg(long, value_name = "FORMAT", ignore_case = true, required_unless_present = "anonymize")]
    to: Option<Format>,
    /// Leave out all paths, command lines and names, so that the result can be made public
    #[arg(long)]
    anonymize: bool,
    #[command(flatten)]
    logs: Logs,
    /// The file to write, or a folder for several: Darshan logs, CSV tables or a Parquet data set. `-` is standard output
    #[arg(short, long, value_name = "PATH", default_value = STDOUT)]
    output: PathBuf,
    /// For csv and parquet: write this table alone, as one file [default for a file: records]
    #[arg(long, ignore_case = true, value_parser = table())]
    table: Option<Table>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Iotrace,
    Darshan,
    Json,
    Csv,
    Parquet,
    Perfetto,
    Folded,
}

fn table() -> impl TypedValueParser<Value = Table> {
    PossibleValuesParser::new(Table::ALL.map(Table::name)).map(|typed| {
        let found = Table::ALL.into_iter().find(|table| typed.eq_ignore_ascii_case(table.name()));
        found.expect("it is one of the possible values")
    })
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check()?;
    let table = args.table.unwrap_or(Table::Records);
    match args.format() {
        Format::Iotrace => log::write(&args)?,
        Format::Darshan if args.wants_darshan_folder() => darshan::folder(&args)?,
        Format::Darshan => darshan::file(&args)?,
        Format::Folded => folded::write(&args)?,
        Format::Perfetto => timeline::write(&args)?,
        Format::Parquet if args.wants_data_set() => data_set::write(&args)?,
        Format::Parquet => tables::parquet(&args, table)?,
        Format::Csv if args.output_is_folder() && args.table.is_none() => tables::csv_folder(&args)?,
        Format::Csv => tables::csv_file(&args, table)?,
        Format::Json => tables::json(&args)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn format(&self) -> Format {
        self.to.unwrap_or(if logs::is_named_as_darshans(&self.output) {
            Format::Darshan
        } else {
            Format::Iotrace
        })
    }

    fn jobs(&self) -> anyhow::Result<Vec<Job>> {
        let (jobs, mut anonymizer) = (self.logs.jobs(&self.filters)?, Anonymizer::default());
        let _spinner = self.anonymize.then(|| progress::spinner("anonymizing"));
        Ok(jobs.into_iter().map(|job| if self.anonymize { anonymizer.job(&job) } else { job }).collect())
    }

    fn one_job(&self) -> anyhow::Result<Job> {
        let job = self.logs.one_job(&self.filters)?;
        let _spinner = self.anonymize.then(|| progress::spinner("anonymizing"));
        Ok(if self.anonymize { Anonymizer::default().job(&job) } else { job })
    }

    fn check(&self) -> anyhow::Result<()> {
        if self.table.is_some() && !matches!(self.format(), Format::Csv | Format::Parquet) {
            bail!("--table goes only with --to csv and --to parquet");
        }
        match (self.format(), self.anonymize) {
            (Format::Iotrace, false) => {
                bail!("--to iotrace goes with --anonymize; `iotrace merge` writes a log as it is")
            }
            (Format::Darshan, true) if self.wants_darshan_folder() => {
                bail!(
                    "--anonymize writes Darshan's format for one job at a time: name its logs, and a .darshan file"
                )
            }
            _ => {}
        }
        if matches!(self.format(), Format::Iotrace | Format::Darshan | Format::Parquet) {
            refuse_stdout(&self.output)?;
        }
        let is_empty = |path: &&PathBuf| path.is_dir() && logs::under(path).next().is_none();
        if let Some(folder) = self.logs.paths.iter().find(is_empty) {
            return Err(logs::LoadError::no_log_in(folder).into());
        }
        let is_output = |log: &&PathBuf| log.is_file() && is_same_file(log, &self.output);
        if let Some(log) = self.logs.paths.iter().find(is_output) {
            bail!("{}: the output would replace the log that it is made from", shown(log));
        }
        Ok(())
    }

    fn output_is_folder(&self) -> bool {
        self.output.is_dir() || self.output.as_os_str().as_bytes().ends_with(b"/")
    }

    /// Whether all jobs of a folder are asked for.
    fn reads_folder(&self) -> bool {
        self.logs.ids.is_empty() && self.logs.paths.iter().any(|path| path.is_dir())
    }

    fn wants_darshan_folder(&self) -> bool {
        let many = self.reads_folder() || self.logs.paths.len() > 1 && self.logs.ids.is_empty();
        self.output_is_folder() || many && !logs::is_named_as_darshans(&self.output)
    }

    fn wants_data_set(&self) -> bool {
        self.table.is_none()
            && (self.output_is_folder() || self.reads_folder() || !has_extension(&self.output, "parquet"))
    }
}
