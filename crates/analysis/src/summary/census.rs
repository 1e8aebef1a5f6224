//! The first pass over a job's records. It keeps a few words for each name, and not the name.

use std::collections::HashMap;

use iotrace_counters::{Counter, Layer, Layers, Record, Totals};

use crate::Job;

/// The counters of failed calls, by kind.
pub(crate) const FAILURES: [Counter; 6] = [
    Counter::FAILED_OPENS,
    Counter::FAILED_READS,
    Counter::FAILED_WRITES,
    Counter::FAILED_STATS,
    Counter::FAILED_SYNCS,
    Counter::FAILED_OTHERS,
];

/// Only for ranking, so single precision will do.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    pub(super) nanos: f32,
    pub(super) bytes: f32,
    layers: Layers,
}

#[derive(Default)]
pub(super) struct Census {
    /// By [`file_key`].
    pub(super) files: HashMap<u64, Weight>,
    /// By record id.
    pub(super) datasets: HashMap<u64, Weight>,
    names: [usize; Layer::ALL.len()],
    pub(super) failed_calls: [i64; Layer::ALL.len()],
    pub(super) mapped_bytes: i64,
}

impl Census {
    pub(super) fn of(job: &Job) -> Self {
        let (mut census, mut totals) = (Self::default(), Vec::new());
        for record in job.records() {
            let own = Totals::of(&record);
            census.add(&record, &own);
            own.add_to(&mut totals);
        }
        job.remember_totals(totals);
        census
    }

    pub(super) fn names_in(&self, layer: Layer) -> usize {
        self.names[layer as usize]
    }

    fn add(&mut self, record: &Record, totals: &Totals) {
        let layer = record.layer as usize;
        self.failed_calls[layer] = self.failed_calls[layer].saturating_add(record.sum(FAILURES));
        self.mapped_bytes = self.mapped_bytes.saturating_add(record.get(Counter::MAPPED_BYTES));

        let mut is_new = self.files.entry(file_key(record)).or_default().add(record, totals);
        if is_dataset(record) {
            is_new = self.datasets.entry(record.id).or_default().add(record, totals);
        }
        self.names[layer] += usize::from(is_new);
    }
}

impl Weight {
    /// Whether it is the first record of its layer.
    fn add(&mut self, record: &Record, totals: &Totals) -> bool {
        self.nanos += totals.outermost_nanos() as f32;
        self.bytes += record.bytes() as f32;
        let before = self.layers;
        self.layers = before.with(record.layer);
        self.layers != before
    }
}

/// The same for a file in all layers and for the datasets in it, whichever tracer wrote the log.
pub(super) fn file_key(record: &Record) -> u64 {
    Record::id_of(record.file_name())
}

pub(super) fn is_dataset(record: &Record) -> bool {
    matches!(record.layer, Layer::H5d | Layer::PnetcdfVar)
}
