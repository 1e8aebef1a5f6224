//! What running processes are doing: the difference between two looks at their states.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Layer, Record, Text, Totals};
use serde::Serialize;

use crate::{Moved, seconds};

/// One look at one process.
pub struct Sample {
    /// No other process has it, as one may have the pid.
    pub process_id: u64,
    pub pid: u32,
    /// `None` without MPI.
    pub rank: Option<u32>,
    pub job_id: Text,
    pub program: Text,
    /// When the process started, and when it was looked at, as Unix time in nanoseconds.
    pub start: i64,
    pub time: i64,
    pub files: TotalsByFile,
    pub calls: Vec<UnfinishedCall>,
}

#[derive(Default)]
pub struct TotalsByFile(HashMap<Text, Vec<Totals>>);

pub struct UnfinishedCall {
    pub tid: u32,
    pub layer: Layer,
    pub call: &'static str,
    pub file: Option<Text>,
    /// Unix time in nanoseconds.
    pub start: i64,
}

#[derive(Clone, Copy)]
struct Counts {
    read: i64,
    written: i64,
    calls: i64,
}

#[derive(Debug, Default, Serialize)]
pub struct Activity {
    pub processes: Vec<ActivityRow>,
    /// A file that several processes of a job use is one row.
    pub files: Vec<ActivityRow>,
    /// Longest first.
    pub blocked: Vec<Blocked>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ActivityRow {
    pub job_id: Text,
    /// Only in a process's row.
    pub pid: Option<u32>,
    pub rank: Option<u32>,
    /// The program, or the file.
    pub name: Text,
    pub read_bytes_per_second: f64,
    pub written_bytes_per_second: f64,
    /// Reads, writes and metadata calls.
    pub calls_per_second: f64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Blocked {
    pub job_id: Text,
    pub pid: u32,
    pub rank: Option<u32>,
    pub tid: u32,
    pub layer: &'static str,
    pub call: &'static str,
    pub file: Option<Text>,
    #[serde(rename = "seconds", with = "seconds")]
    pub nanos: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Bytes per second, read and written.
    Rate,
    Read,
    Write,
    Calls,
    /// Bytes since the start.
    Total,
    Name,
}

impl TotalsByFile {
    pub fn add(&mut self, record: &Record) {
        Totals::of(record).add_to(self.0.entry(record.file_name().into()).or_default());
    }
}

impl Counts {
    fn of(totals: &[Totals]) -> Self {
        let moved = Moved::nearest_storage(totals);
        let meta = totals.iter().map(|totals| totals.meta_calls).max().unwrap_or(0);
        let calls = moved.reads.saturating_add(moved.writes).saturating_add(meta);
        Self { read: moved.bytes_read, written: moved.bytes_written, calls }
    }
}

impl Activity {
    /// A process that is not in `before` has its rates since it started. Calls count as blocked from `long` ns on.
    pub fn between(before: &[Sample], now: &[Sample], long: i64) -> Self {
        let before: HashMap<_, _> = before.iter().map(|sample| (sample.process_id, sample)).collect();
        let (mut activity, mut files) = (Self::default(), BTreeMap::new());
        for sample in now {
            let earlier = before.get(&sample.process_id);
            let elapsed = seconds::of(
                sample.time.saturating_sub(earlier.map_or(sample.start, |earlier| earlier.time)).max(1),
            );
            let row =
                |name: Text| ActivityRow { job_id: sample.job_id.clone(), name, ..ActivityRow::default() };
            let mut process =
                ActivityRow { pid: Some(sample.pid), rank: sample.rank, ..row(sample.program.clone()) };
            for (name, totals) in &sample.files.0 {
                let old = earlier.and_then(|earlier| earlier.files.0.get(name));
                let (old, counts) = (Counts::of(old.map_or(&[], Vec::as_slice)), Counts::of(totals));
                process.add(old, counts, elapsed);
                files
                    .entry((&sample.job_id, name))
                    .or_insert_with(|| row(name.clone()))
                    .add(old, counts, elapsed);
            }
            activity.processes.push(process);
            let calls = sample.calls.iter().map(|call| Blocked::of(sample, call));
            activity.blocked.extend(calls.filter(|call| call.nanos >= long));
        }
        activity.files = files.into_values().collect();
        activity.blocked.sort_by_key(|call| std::cmp::Reverse(call.nanos));
        activity
    }

    pub fn sort(&mut self, order: Order) {
        self.processes.sort_by(|a, b| order.compare(a, b));
        self.files.sort_by(|a, b| order.compare(a, b));
    }
}

impl ActivityRow {
    fn add(&mut self, before: Counts, now: Counts, seconds: f64) {
        let rate = |before: i64, now: i64| now.saturating_sub(before).max(0) as f64 / seconds;
        self.read_bytes_per_second += rate(before.read, now.read);
        self.written_bytes_per_second += rate(before.written, now.written);
        self.calls_per_second += rate(before.calls, now.calls);
        self.bytes_read = self.bytes_read.saturating_add(now.read);
        self.bytes_written = self.bytes_written.saturating_add(now.written);
    }
}

impl Blocked {
    fn of(sample: &Sample, call: &UnfinishedCall) -> Self {
        Self {
            job_id: sample.job_id.clone(),
            pid: sample.pid,
            rank: sample.rank,
            tid: call.tid,
            layer: call.layer.module(),
            call: call.call,
            file: call.file.clone(),
            nanos: sample.time.saturating_sub(call.start),
        }
    }
}

impl Order {
    /// The greatest first; ties go by total bytes, then by name.
    fn compare(self, a: &ActivityRow, b: &ActivityRow) -> Ordering {
        let total = |row: &ActivityRow| row.bytes_read as f64 + row.bytes_written as f64;
        let key = |row: &ActivityRow| match self {
            Self::Rate => (row.read_bytes_per_second + row.written_bytes_per_second, total(row)),
            Self::Read => (row.read_bytes_per_second, row.bytes_read as f64),
            Self::Write => (row.written_bytes_per_second, row.bytes_written as f64),
            Self::Calls => (row.calls_per_second, total(row)),
            Self::Total => (total(row), 0.0),
            Self::Name => (0.0, 0.0),
        };
        key(b)
            .partial_cmp(&key(a))
            .unwrap_or(Ordering::Equal)
            .then_with(|| (&a.name, a.pid).cmp(&(&b.name, b.pid)))
    }
}
