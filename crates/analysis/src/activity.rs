//! What running processes are doing: the difference between two looks at their states.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use iotrace_counters::state::{Activity as Doing, InProgress};
use iotrace_counters::{Rank, Text, Totals};
use iotrace_live::{Identity, Snapshot};
use serde::Serialize;

use crate::{Moved, Selection, seconds, units};

/// One look at one process.
pub struct Sample {
    identity: Identity,
    /// Unix time in nanoseconds.
    time: i64,
    start: i64,
    files: HashMap<Text, Counts>,
    calls: Vec<InProgress>,
}

#[derive(Clone, Copy, Default)]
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

impl Sample {
    /// `path_at` reads the path that a blocked call was given, from an address in the process.
    pub fn of(
        snapshot: &Snapshot,
        time: i64,
        selection: &Selection,
        path_at: impl Fn(u64) -> Option<Text>,
    ) -> Option<Self> {
        let identity = snapshot.identity.clone();
        if !selection.has_rank(Rank::One(identity.rank)) {
            return None;
        }
        let mut totals = HashMap::<Text, Vec<Totals>>::new();
        snapshot.read(|_, record| {
            if selection.has(record) {
                Totals::of(record).add_to(totals.entry(record.file_name().into()).or_default());
            }
        });
        let mut calls = snapshot.in_progress();
        for call in &mut calls {
            call.file = call.file.take().or_else(|| path_at(call.path_address?));
        }
        calls.retain(|call| {
            selection.has_layer(call.layer) && selection.has_path(call.file.as_deref().unwrap_or_default())
        });
        let files: HashMap<_, _> =
            totals.into_iter().map(|(name, totals)| (name, Counts::of(&totals))).collect();
        // Launchers and idle shells would only crowd the list.
        let shown = snapshot.is_active() || identity.run.mpi || !calls.is_empty();
        shown.then(|| Self { identity, time, start: snapshot.start(), files, calls })
    }

    fn rank(&self) -> Option<u32> {
        self.identity.run.mpi.then_some(self.identity.rank)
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
        let before: HashMap<_, _> = before.iter().map(|sample| (sample.identity.id, sample)).collect();
        let (mut activity, mut files) = (Self::default(), BTreeMap::new());
        for sample in now {
            let Identity { run, pid, id, .. } = &sample.identity;
            let earlier = before.get(id);
            let elapsed = seconds::of(
                sample.time.saturating_sub(earlier.map_or(sample.start, |earlier| earlier.time)).max(1),
            );
            let row = |name: Text| ActivityRow { job_id: run.job_id.clone(), name, ..ActivityRow::default() };
            let program = units::program(&run.command).unwrap_or_default();
            let mut process = ActivityRow { pid: Some(*pid), rank: sample.rank(), ..row(program) };
            for (name, &counts) in &sample.files {
                let old = earlier.and_then(|earlier| earlier.files.get(name)).copied().unwrap_or_default();
                process.add(old, counts, elapsed);
                files
                    .entry((&run.job_id, name))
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
    fn of(sample: &Sample, call: &InProgress) -> Self {
        Self {
            job_id: sample.identity.run.job_id.clone(),
            pid: sample.identity.pid,
            rank: sample.rank(),
            tid: call.tid,
            layer: call.layer.module(),
            call: match call.activity {
                Doing::Read => "read",
                Doing::Write => "write",
                Doing::Sync => "sync",
                Doing::Metadata => "metadata",
                Doing::Path => "open or lookup",
                Doing::Library => "call",
            },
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
