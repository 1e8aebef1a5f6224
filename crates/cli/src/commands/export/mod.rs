//! `iotrace export`: logs for Darshan's tools, a timeline for Perfetto, and tables for everything else.

mod darshan;
mod data_set;
mod sources;

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use iotrace_analysis::units;
use iotrace_render::export::{Csv, Json, Parquet, Table, perfetto};

pub(super) use self::darshan::write_job as write_darshan;
use self::sources::Sources;
use crate::input::{Filters, Logs, logs_under, shown};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  iotrace export --to darshan job.iotrace -o job.darshan   For PyDarshan and Drishti
  iotrace export --to perfetto job.iotrace -o trace.json   A job that ran with --trace
  iotrace export --to csv job.iotrace -o records.csv       Every counter of every file
  iotrace export --to parquet /var/log/jobs -o fleet       All jobs, for DuckDB";

/// Convert logs to Darshan's format, JSON, CSV, Parquet or a Perfetto timeline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    #[command(flatten)]
    logs: Logs,
    /// The file to write, or a folder for several: Darshan logs, CSV tables or a Parquet data set. `-` is standard output
    #[arg(short, long, value_name = "PATH", default_value = STDOUT)]
    output: PathBuf,
    /// For csv and parquet: write this table alone, as one file [default for a file: records]
    #[arg(long, ignore_case = true)]
    table: Option<TableName>,
    #[command(flatten)]
    filters: Filters,
}

const STDOUT: &str = "-";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Darshan,
    Json,
    Csv,
    Parquet,
    Perfetto,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TableName {
    Jobs,
    Records,
    Events,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check()?;
    let table = args.table.map_or(Table::Records, |name| Table::ALL[name as usize]);
    let sources = || Sources::new(&args.logs.paths, args.filters.selection()?);
    match args.to {
        Format::Darshan if args.wants_folder(iotrace_darshan::EXTENSION) => darshan::folder(&args)?,
        Format::Darshan => darshan::write_job(&args.logs.one_job(&args.filters)?, &args.output)?,
        Format::Perfetto => timeline(&args)?,
        Format::Parquet if args.wants_data_set() => data_set::write(&sources()?, &args.output)?,
        Format::Parquet => sources()?.fill(&args.output, |out, jobs| {
            let mut parquet = Parquet::new(table, out)?;
            jobs.each(|source| parquet.add(source))?;
            parquet.finish()
        })?,
        Format::Csv if args.output_is_folder() && args.table.is_none() => {
            make_folder(&args.output)?;
            for table in Table::ALL {
                csv(&sources()?, table, &args.output.join(table.name()).with_extension("csv"))?;
            }
        }
        Format::Csv => csv(&sources()?, table, &args.output)?,
        Format::Json => sources()?.fill(&args.output, |out, jobs| {
            let mut json = Json::new(out)?;
            jobs.each(|source| json.add(source))?;
            json.finish()
        })?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn check(&self) -> anyhow::Result<()> {
        if self.table.is_some() && !matches!(self.to, Format::Csv | Format::Parquet) {
            bail!("--table goes only with --to csv and --to parquet");
        }
        if self.output == Path::new(STDOUT) && matches!(self.to, Format::Darshan | Format::Parquet) {
            bail!("this format is binary: say with -o where it should go");
        }
        let is_empty = |path: &&PathBuf| path.is_dir() && logs_under(path).next().is_none();
        if let Some(folder) = self.logs.paths.iter().find(is_empty) {
            bail!("{}: the folder holds no .iotrace or .darshan log", shown(folder));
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

    fn output_ends_in(&self, extension: &str) -> bool {
        self.output.extension().is_some_and(|found| found == extension)
    }

    fn reads_folder(&self) -> bool {
        self.logs.paths.iter().any(|path| path.is_dir())
    }

    fn wants_folder(&self, extension: &str) -> bool {
        let many = self.reads_folder() || self.logs.paths.len() > 1;
        self.output_is_folder() || many && !self.output_ends_in(extension)
    }

    fn wants_data_set(&self) -> bool {
        self.table.is_none()
            && (self.output_is_folder() || self.reads_folder() || !self.output_ends_in("parquet"))
    }
}

fn csv(sources: &Sources, table: Table, path: &Path) -> anyhow::Result<()> {
    sources.fill(path, |out, jobs| {
        let mut csv = Csv::new(table, out)?;
        jobs.each(|source| csv.add(source))?;
        csv.finish()
    })
}

fn timeline(args: &Args) -> anyhow::Result<()> {
    let job = args.logs.one_job(&args.filters)?;
    if job.runs().iter().all(|run| run.events().next().is_none()) {
        bail!("the log has no per-call trace: record one with `iotrace run --trace` or IOTRACE_TRACE=1");
    }
    let dropped = job.processes().map(|(_, process)| process.dropped_events).fold(0, i64::saturating_add);
    if dropped > 0 {
        output::warn(format_args!(
            "the trace lacks {}: raise IOTRACE_MEMORY",
            units::counted(dropped, "call")
        ));
    }
    write_to(&args.output, |out| perfetto(&job, out))
}

fn write_to(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> anyhow::Result<()> {
    if path != Path::new(STDOUT) {
        return output::write_file(path, write);
    }
    output::print_plain(|_| {
        let mut out = io::BufWriter::new(io::stdout());
        write(&mut out).and_then(|()| out.flush())
    })
}

fn make_folder(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", shown(path)))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    identity(one).is_some() && identity(one) == identity(other)
}
