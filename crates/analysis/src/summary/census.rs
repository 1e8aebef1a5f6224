//! The first pass over a job's records. It keeps a few words for each name, and not the name.

use iotrace_counters::{Counter, Layer, Record, Totals};

use crate::layers::has_datasets;
use crate::{Job, failures};

/// Only for ranking, so single precision will do.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub(super) key: u64,
    pub(super) nanos: f32,
    pub(super) bytes: f32,
    /// A bit for each layer, by its number.
    layers: u8,
}

/// One weight for each key. Sorting now and then is several times faster than a hash table that no cache holds.
#[derive(Default)]
pub(super) struct Weights {
    pub(super) list: Vec<Weight>,
    /// How long the list was when it last had no key twice.
    settled: usize,
}

#[derive(Default)]
pub(super) struct Census {
    /// By [`file_key`].
    pub(super) files: Weights,
    /// By record id.
    pub(super) datasets: Weights,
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
        census.files.settle();
        census.datasets.settle();
        job.remember_totals(totals);
        census
    }

    pub(super) fn names_in(&self, layer: Layer) -> usize {
        let names = if has_datasets(layer) { &self.datasets } else { &self.files };
        names.list.iter().filter(|weight| weight.layers & 1 << layer as u8 != 0).count()
    }

    fn add(&mut self, record: &Record, totals: &Totals) {
        let layer = record.layer as usize;
        self.failed_calls[layer] = self.failed_calls[layer].saturating_add(record.sum(failures::counters()));
        self.mapped_bytes = self.mapped_bytes.saturating_add(record.get(Counter::MAPPED_BYTES));

        let (nanos, bytes) =
            (totals.outermost_nanos() as f32, totals.bytes_read as f32 + totals.bytes_written as f32);
        let weight = Weight { key: file_key(record), nanos, bytes, layers: 1 << layer };
        self.files.add(weight);
        if has_datasets(record.layer) {
            self.datasets.add(Weight { key: record.id, ..weight });
        }
    }
}

impl Weights {
    fn add(&mut self, weight: Weight) {
        const FEW: usize = 1 << 20;
        if self.list.len() >= FEW.max(2 * self.settled) {
            self.settle();
        }
        self.list.push(weight);
    }

    fn settle(&mut self) {
        self.list.sort_unstable_by_key(|weight| weight.key);
        self.list.dedup_by(|later, kept| {
            let same = later.key == kept.key;
            if same {
                kept.nanos += later.nanos;
                kept.bytes += later.bytes;
                kept.layers |= later.layers;
            }
            same
        });
        self.settled = self.list.len();
    }
}

/// The same for a file in all layers and for the datasets in it, whichever tracer wrote the log.
pub(super) fn file_key(record: &Record) -> u64 {
    Record::id_of(record.file_name())
}
