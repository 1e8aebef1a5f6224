//! The tables that JSON, CSV and Parquet share. `docs/export.md` promises that no column is renamed, retyped or removed.

/// Declares each column of a row once: its name, its type and its value.
macro_rules! columns {
    ($type:ty, |$row:ident| $($name:ident: $kind:ident = $value:expr;)*) => {
        pub(super) const COLUMNS: &[(&str, super::Type)] = &[$((stringify!($name), super::Type::$kind)),*];

        fn cells<'a>($row: &'a $type) -> Vec<super::Cell<'a>> {
            vec![$(Option::from($value).map_or(super::Cell::Null, super::Cell::$kind)),*]
        }
    };
}

/// Declares each table once. Its name is that of the module that has its `COLUMNS` and its `rows`.
macro_rules! tables {
    ($($table:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Table {
            $($table,)*
        }

        impl Table {
            pub const ALL: [Table; [$(Self::$table),*].len()] = [$(Self::$table),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($module)),*][self as usize]
            }

            fn definition(self) -> (&'static [(&'static str, Type)], fn(&Source, EachRow) -> io::Result<()>) {
                match self {
                    $(Self::$table => ($module::COLUMNS, $module::rows),)*
                }
            }
        }
    };
}

mod activity;
mod events;
mod findings;
mod jobs;
mod records;
mod regions;
mod sites;
mod steps;
mod verdicts;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io;

use iotrace_analysis::diagnosis::{Diagnosis, Thresholds};
use iotrace_analysis::fleet::JobOrigin;
use iotrace_analysis::{FileGroups, Job, seconds};
use iotrace_counters::Text;

pub(super) use jobs::job_cells;

tables! {
    Jobs => jobs,
    Records => records,
    Events => events,
    Activity => activity,
    Findings => findings,
    Verdicts => verdicts,
    Steps => steps,
    Sites => sites,
    Regions => regions,
}

impl Table {
    /// How many of a job's records or events its rows are made from, besides those of the `jobs` table.
    pub fn items(self, job: &Job) -> usize {
        match self {
            Self::Jobs | Self::Records => job.record_count(),
            Self::Events => job.event_count(),
            _ => 0,
        }
    }

    pub(super) fn columns(self) -> Vec<(&'static str, Type)> {
        if self == Self::Records { records::columns() } else { self.definition().0.to_vec() }
    }

    pub(super) fn rows(
        self,
        source: &Source,
        mut each: impl FnMut(&[Cell]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.definition().1(source, &mut each)
    }
}

type EachRow<'a> = &'a mut dyn FnMut(&[Cell]) -> io::Result<()>;

/// A job, where it was read from, and the results that several of its tables are made of.
pub struct Source<'a> {
    job: &'a Job,
    origin: JobOrigin,
    key: u64,
    job_id: String,
    start: i64,
    files: OnceCell<FileGroups<'a>>,
    diagnosis: OnceCell<Diagnosis>,
}

impl<'a> Source<'a> {
    pub fn new(job: &'a Job, origin: JobOrigin) -> Self {
        let (key, (files, diagnosis)) = (origin.key(job), Default::default());
        Self { job, origin, key, job_id: job.id().to_string(), start: job.start(), files, diagnosis }
    }

    fn files(&self) -> &FileGroups<'a> {
        self.files.get_or_init(|| FileGroups::by_series(self.job))
    }

    fn diagnosis(&self) -> &Diagnosis {
        self.diagnosis.get_or_init(|| Diagnosis::of(self.files(), &Thresholds::default()))
    }

    fn since_start(&self, timestamp: i64) -> f64 {
        seconds::of(timestamp.saturating_sub(self.start))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Text,
    Integer,
    Id,
    Real,
    Flag,
    Time,
}

#[derive(Clone, Debug)]
pub(super) enum Cell<'a> {
    /// The record's layer has no such counter.
    Absent,
    /// Not measured, or not known.
    Null,
    /// Escaped as [`Text`] prints.
    Text(Cow<'a, str>),
    Integer(i64),
    Id(u64),
    Real(f64),
    Flag(bool),
    /// Unix time in nanoseconds.
    Time(i64),
}

/// RFC 3339, in UTC.
pub(super) fn time_text(unix_nanos: i64) -> String {
    let time = jiff::Timestamp::from_nanosecond(unix_nanos.into()).unwrap_or_default();
    format!("{time:.6}")
}

fn text(bytes: &[u8]) -> Cow<'static, str> {
    Text::from(bytes).to_string().into()
}
