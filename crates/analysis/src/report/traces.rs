//! The traced calls on single files: who made them when, and where in the file.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use iotrace_counters::trace::Event;
use iotrace_counters::{Layer, Text};

use super::{TimeBins, Workers};
use crate::{Folding, Job};

const MOST_FILES: usize = 4;
/// A file gets no chart if it took less than this share of the first one's time.
const LEAST_SHARE: f64 = 0.02;
const COLUMNS: i64 = 80;
const ROWS: usize = 32;

#[derive(Debug)]
pub struct FileTrace {
    /// From the working directory.
    pub name: Text,
    pub layers: BTreeSet<Layer>,
    pub calls: i64,
    /// The time in them, added up.
    pub nanos: i64,
    pub bins: TimeBins,
    /// The [workers](Workers) of each row, and a cell for each bin.
    pub by_rank: Vec<(Range<usize>, Vec<TraceCell>)>,
    /// The same for each `row_bytes` of the file. It is empty if no call has an offset.
    pub by_offset: Vec<Vec<TraceCell>>,
    pub row_bytes: i64,
}

/// The calls that touch a cell. A long or large call touches several.
#[derive(Clone, Debug, Default)]
pub struct TraceCell {
    /// Reads, then writes.
    pub calls: [i64; 2],
    /// From the first to the last worker that made any.
    pub workers: Range<usize>,
}

#[derive(Default)]
struct Extent {
    nanos: i64,
    /// The end of the furthest call.
    bytes: i64,
}

impl FileTrace {
    pub(super) fn all(job: &Job, workers: &Workers) -> Vec<Self> {
        let mut extents = HashMap::<(u8, u64), Extent>::new();
        for (_, event) in calls(job, workers) {
            let extent = extents.entry((event.layer.level(), event.record)).or_default();
            extent.nanos = extent.nanos.saturating_add(event.end.saturating_sub(event.start).max(0));
            extent.bytes = extent.bytes.max(event.offset.map_or(0, |at| at.saturating_add(event.length)));
        }
        // The same bytes pass through several layers, so only the lowest is drawn.
        let Some(level) = extents.keys().map(|&(level, _)| level).min() else { return Vec::new() };
        let mut slowest = Vec::from_iter(extents.into_iter().filter(|((of_key, _), _)| *of_key == level));
        slowest.sort_by_key(|(key, extent)| (Reverse(extent.nanos), *key));
        let least = LEAST_SHARE * slowest[0].1.nanos as f64;
        let chosen = slowest.iter().take(MOST_FILES).filter(|(_, extent)| extent.nanos as f64 >= least);
        let mut files =
            Vec::from_iter(chosen.map(|((_, id), extent)| (*id, Self::new(job, workers, extent))));

        let start = job.start();
        for (worker, event) in calls(job, workers).filter(|(_, event)| event.layer.level() == level) {
            if let Some((_, file)) = files.iter_mut().find(|(id, _)| *id == event.record) {
                file.add(worker, &event, start);
            }
        }
        let folding = Folding::of(job.runs());
        for (id, file) in &mut files {
            let mut named = job.traced_runs().flat_map(|run| run.records_where(|record| record.id == *id));
            file.name = named.next().map(|record| folding.relative(&record.name).into()).unwrap_or_default();
        }
        files.into_iter().map(|(_, file)| file).collect()
    }

    fn new(job: &Job, workers: &Workers, extent: &Extent) -> Self {
        let row = vec![TraceCell::default(); COLUMNS as usize];
        let row_bytes = (extent.bytes as u64).div_ceil(ROWS as u64).max(1);
        Self {
            name: Text::default(),
            layers: BTreeSet::new(),
            calls: 0,
            nanos: extent.nanos,
            bins: TimeBins::over(job.wall_nanos(), COLUMNS),
            by_rank: workers.grouped(ROWS).into_iter().map(|workers| (workers, row.clone())).collect(),
            by_offset: vec![row; (extent.bytes as u64).div_ceil(row_bytes) as usize],
            row_bytes: row_bytes as i64,
        }
    }

    fn add(&mut self, worker: usize, event: &Event, job_start: i64) {
        self.calls += 1;
        self.layers.insert(event.layer);
        let column =
            |time: i64| (time.saturating_sub(job_start) / self.bins.nanos).clamp(0, COLUMNS - 1) as usize;
        let (first, last) = (column(event.start), column(event.end.max(event.start)));
        let per_row = self.by_rank[0].0.len();
        self.by_rank[worker / per_row].1[first..=last].iter_mut().for_each(|cell| cell.add(worker, event));

        let Some(offset) = event.offset.filter(|&offset| offset >= 0) else { return };
        let rows = offset / self.row_bytes..=offset.saturating_add(event.length - 1) / self.row_bytes;
        for row in self.by_offset.iter_mut().take(*rows.end() as usize + 1).skip(*rows.start() as usize) {
            row[first..=last].iter_mut().for_each(|cell| cell.add(worker, event));
        }
    }
}

impl TraceCell {
    fn add(&mut self, worker: usize, event: &Event) {
        self.calls[event.direction as usize] += 1;
        let first = if self.workers.is_empty() { worker } else { self.workers.start.min(worker) };
        self.workers = first..self.workers.end.max(worker + 1);
    }
}

/// The selected calls that moved bytes, each with its worker.
fn calls<'a>(job: &'a Job, workers: &'a Workers) -> impl Iterator<Item = (usize, Event)> {
    job.traced_runs().flat_map(move |run| {
        let moving = job.events_of(run).filter(|traced| traced.event.length > 0);
        moving.filter_map(move |traced| Some((workers.index_of(run, traced.rank)?, traced.event)))
    })
}
