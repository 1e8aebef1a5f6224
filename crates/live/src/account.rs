//! Adds a state's records up into the totals of its process and threads.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Kind, Layers, Record, Totals};
use iotrace_logfmt::{Ending, Process, Traffic};

use crate::state::Decoded;

const ENDS: [Counter; 4] = [
    Counter::F_OPEN_END_TIMESTAMP,
    Counter::F_CLOSE_END_TIMESTAMP,
    Counter::F_READ_END_TIMESTAMP,
    Counter::F_WRITE_END_TIMESTAMP,
];

pub(crate) struct Account<'a> {
    process: &'a mut Process,
    /// `None` if there is only one thread, whose totals are the process's.
    by_thread: Option<BTreeMap<u32, Vec<Totals>>>,
    layers: Layers,
}

impl<'a> Account<'a> {
    pub(crate) fn of(process: &'a mut Process) -> Self {
        Self {
            by_thread: (process.threads.len() > 1).then(BTreeMap::new),
            process,
            layers: Layers::default(),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, decoded: &Decoded) {
        match *decoded {
            Decoded::Part(_, Record { kind: Kind::Runtime, .. }) => {}
            Decoded::Part(thread, record) => self.add_part(thread, || Totals::of(record)),
            Decoded::Whole(record) => {
                let end = || ENDS.into_iter().map(|end| record.get(end)).fold(0, i64::max);
                self.add_whole(Totals::of(record), record.kind, record.get(Counter::OPENS), end);
            }
            Decoded::Brief { thread, brief, .. } => {
                self.add_part(thread, || brief.totals());
                self.add_whole(brief.totals(), Kind::File, brief.opens, || brief.end());
            }
        }
    }

    fn add_part(&mut self, thread: u32, totals: impl FnOnce() -> Totals) {
        if let Some(by_thread) = &mut self.by_thread {
            totals().add_to(by_thread.entry(thread).or_default());
        }
    }

    fn add_whole(&mut self, totals: Totals, kind: Kind, opens: i64, end: impl FnOnce() -> i64) {
        let Totals { layer, reads, writes, bytes_read, bytes_written, .. } = totals;
        if kind != Kind::Runtime {
            totals.add_to(&mut self.process.totals);
        }
        if layer.is_lowest() {
            self.process.seen += Traffic { opens, reads, writes, bytes_read, bytes_written };
        }
        if self.process.ending == Ending::Died {
            self.process.end = self.process.end.max(end());
        }
        self.layers = self.layers.with(layer);
    }

    /// Returns the layers that have records.
    pub(crate) fn close(self) -> Layers {
        let Self { process, mut by_thread, layers } = self;
        for thread in &mut process.threads {
            thread.totals = match &mut by_thread {
                Some(by_thread) => by_thread.remove(&thread.number).unwrap_or_default(),
                None => process.totals.clone(),
            };
        }
        process.threads.retain(|thread| !thread.totals.is_empty());
        layers
    }
}
