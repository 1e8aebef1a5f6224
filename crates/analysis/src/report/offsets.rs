//! Where in a file the traced calls went, and when.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use iotrace_counters::trace::Event;
use iotrace_counters::{Direction, Text};

use crate::{Folding, Job};

const MOST_FILES: usize = 4;
const COLUMNS: f64 = 120.0;
const ROWS: f64 = 60.0;

#[derive(Debug)]
pub struct Offsets {
    /// From the working directory.
    pub name: Text,
    pub calls: i64,
    /// From the start of its first call to the end of its last.
    pub nanos: f64,
    /// The end of the furthest call.
    pub bytes: f64,
    first: f64,
    /// For reads and for writes: the cells of the grid that any call touched.
    cells: [BTreeSet<(u8, u8)>; 2],
}

/// The bounds of one file's calls.
struct Extent {
    calls: i64,
    first: f64,
    last: f64,
    bytes: f64,
}

impl Offsets {
    pub(super) fn all(job: &Job) -> Vec<Self> {
        let mut extents = HashMap::<u64, Extent>::new();
        for (event, offset) in calls_with_offsets(job) {
            let new = Extent { calls: 0, first: f64::MAX, last: f64::MIN, bytes: 1.0 };
            let extent = extents.entry(event.record).or_insert(new);
            extent.calls += 1;
            extent.first = extent.first.min(event.start as f64);
            extent.last = extent.last.max(event.end as f64);
            extent.bytes = extent.bytes.max(offset + event.length as f64);
        }
        let mut busiest: Vec<_> = extents.into_iter().collect();
        busiest.sort_by_key(|(id, extent)| (Reverse(extent.calls), *id));
        let mut files: Vec<_> =
            busiest.iter().take(MOST_FILES).map(|(id, extent)| (*id, Self::new(extent))).collect();
        if files.is_empty() {
            return Vec::new();
        }

        for (event, offset) in calls_with_offsets(job) {
            files
                .iter_mut()
                .filter(|(id, _)| *id == event.record)
                .for_each(|(_, file)| file.add(&event, offset));
        }
        let folding = Folding::of(job.runs());
        for record in job.records() {
            let named = files.iter_mut().filter(|(id, _)| *id == record.id);
            named.for_each(|(_, file)| file.name = folding.relative(&record.name).into());
        }
        files.into_iter().map(|(_, file)| file).collect()
    }

    /// The middle of each cell that was touched: nanoseconds since the file's first call, and the offset.
    pub fn points(&self, direction: Direction) -> impl Iterator<Item = (f64, f64)> {
        self.cells[direction as usize].iter().map(|&(column, row)| {
            ((f64::from(column) + 0.5) / COLUMNS * self.nanos, (f64::from(row) + 0.5) / ROWS * self.bytes)
        })
    }

    fn new(&Extent { calls, first, last, bytes }: &Extent) -> Self {
        Self {
            name: Text::default(),
            calls,
            nanos: (last - first).max(1.0),
            bytes,
            first,
            cells: Default::default(),
        }
    }

    /// A call that spans several rows is drawn from its start to its end.
    fn add(&mut self, event: &Event, offset: f64) {
        let cell = |share: f64, cells: f64| (share * cells).min(cells - 1.0) as u8;
        let [low, high] =
            [offset, offset + event.length as f64 - 1.0].map(|byte| cell(byte / self.bytes, ROWS));
        for row in low..=high {
            let progress = f64::from(row - low) / f64::from(high - low).max(1.0);
            let time = event.start as f64 + progress * (event.end as f64 - event.start as f64);
            self.cells[event.direction as usize]
                .insert((cell((time - self.first) / self.nanos, COLUMNS), row));
        }
    }
}

/// The calls of the lowest layers that moved bytes at a known offset.
fn calls_with_offsets(job: &Job) -> impl Iterator<Item = (Event, f64)> {
    let events = job.traced_runs().flat_map(|run| job.events_of(run)).map(|traced| traced.event);
    events
        .filter(|event| event.layer.is_lowest() && event.length > 0)
        .filter_map(|event| Some((event, event.offset? as f64)))
}
