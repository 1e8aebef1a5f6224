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

mod events;
mod jobs;
mod records;

use std::borrow::Cow;
use std::io;

use iotrace_analysis::{Job, seconds};
use iotrace_counters::{Record, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Jobs,
    Records,
    Events,
}

impl Table {
    pub const ALL: [Table; 3] = [Self::Jobs, Self::Records, Self::Events];

    pub fn name(self) -> &'static str {
        ["jobs", "records", "events"][self as usize]
    }

    /// How many of a job's records or events its rows are made from.
    pub fn items(self, job: &Job) -> usize {
        match self {
            Self::Jobs | Self::Records => job.record_count(),
            Self::Events => job.event_count(),
        }
    }

    pub(super) fn columns(self) -> Vec<(&'static str, Type)> {
        match self {
            Self::Jobs => jobs::COLUMNS.to_vec(),
            Self::Records => records::columns(),
            Self::Events => events::COLUMNS.to_vec(),
        }
    }

    pub(super) fn rows(
        self,
        source: &Source,
        mut each: impl FnMut(&[Cell]) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Jobs => jobs::rows(source, &mut each),
            Self::Records => records::rows(source, &mut each),
            Self::Events => events::rows(source, &mut each),
        }
    }
}

type EachRow<'a> = &'a mut dyn FnMut(&[Cell]) -> io::Result<()>;

/// A job, and where it was read from.
pub struct Source<'a> {
    job: &'a Job,
    log: Option<Text>,
    /// What ties the rows of the three tables together. Schedulers reuse job ids.
    key: u64,
    job_id: String,
    start: i64,
}

impl<'a> Source<'a> {
    /// `log` is the path of the job's log, unless it was joined from several.
    pub fn new(job: &'a Job, log: Option<Text>) -> Self {
        let key = Record::id_of(
            &[log.as_deref().unwrap_or_default(), &job.main_run().info.id.to_le_bytes()].concat(),
        );
        Self { job, log, key, job_id: job.id().to_string(), start: job.start() }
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
