//! The second pass: names and exact figures of the few files and datasets that lead the census.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use iotrace_counters::{Counter, Direction, Record, Text, Totals};
use serde::Serialize;

use super::census::{Census, Weight, file_key};
use crate::layers::has_datasets;
use crate::{Job, Moved, io_nanos, seconds};

/// A file or dataset. Calls and bytes are those of the lowest layers that moved its data.
#[derive(Debug, Serialize)]
pub struct TopFile {
    pub name: Text,
    /// Darshan's names of the layers that it was used through.
    pub layers: Vec<&'static str>,
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
    /// Added up over ranks and threads, with no nested call counted twice.
    #[serde(rename = "seconds", with = "seconds")]
    pub nanos: i64,
    /// Of a dataset's bytes in an MPI job, the share that really moved collectively.
    pub collective_share: Option<f64>,
}

#[derive(Default)]
struct TopFileSums {
    name: Text,
    totals: Vec<Totals>,
    collective_bytes: Option<i64>,
}

/// The files and the datasets, each with the most time first.
pub(super) fn of(job: &Job, census: &Census, top: usize) -> (Vec<TopFile>, Vec<TopFile>) {
    let mut datasets = choose(&census.datasets.list, top / 2);
    let mut files = choose(&census.files.list, top - datasets.len());
    let chosen: BTreeSet<u64> = files.keys().chain(datasets.keys()).copied().collect();
    let wanted = |record: &Record| {
        chosen.contains(&file_key(record)) || has_datasets(record.layer) && chosen.contains(&record.id)
    };
    for run in job.runs() {
        for record in job.records_where(run, wanted) {
            if let Some(file) = files.get_mut(&file_key(&record)) {
                file.add(record.file_name(), &record);
            }
            if let Some(dataset) = datasets.get_mut(&record.id).filter(|_| has_datasets(record.layer)) {
                dataset.add(&record.name, &record);
                if run.info.mpi && run.measured(&record, Counter::COLL_BYTES_WRITTEN).is_some() {
                    let bytes = record.sum(Direction::BOTH.map(Direction::collective_bytes));
                    dataset.collective_bytes =
                        Some(bytes.saturating_add(dataset.collective_bytes.unwrap_or(0)));
                }
            }
        }
    }
    let ranked = |sums: BTreeMap<u64, TopFileSums>| {
        let mut top_files: Vec<_> = sums.into_values().map(|sums| sums.finish(job)).collect();
        top_files.sort_by(|a, b| (Reverse(a.nanos), &a.name).cmp(&(Reverse(b.nanos), &b.name)));
        top_files
    };
    (ranked(files), ranked(datasets))
}

/// Half of the places go by bytes, so that a large file is named even where small ones took longer.
fn choose(weights: &[Weight], top: usize) -> BTreeMap<u64, TopFileSums> {
    let by_bytes = greatest(weights, top / 2, |weight| weight.bytes).filter(|weight| weight.bytes > 0.0);
    let mut chosen = BTreeMap::new();
    for weight in by_bytes.chain(greatest(weights, top, |weight| weight.nanos)) {
        if chosen.len() < top {
            chosen.insert(weight.key, TopFileSums::default());
        }
    }
    chosen
}

fn greatest(weights: &[Weight], count: usize, by: fn(&Weight) -> f32) -> impl Iterator<Item = &Weight> {
    let mut kept = BinaryHeap::new();
    for (index, weight) in weights.iter().enumerate() {
        // The bits of floats that are not negative sort as the floats do.
        let entry = Reverse((by(weight).max(0.0).to_bits(), index));
        if kept.len() < count {
            kept.push(entry);
        } else if let Some(mut least) = kept.peek_mut().filter(|least| entry < **least) {
            *least = entry;
        }
    }
    kept.into_sorted_vec().into_iter().map(|Reverse((_, index))| &weights[index])
}

impl TopFileSums {
    fn add(&mut self, name: &[u8], record: &Record) {
        if self.totals.is_empty() {
            self.name = name.into();
        }
        Totals::of(record).add_to(&mut self.totals);
    }

    fn finish(self, job: &Job) -> TopFile {
        let Moved { reads, writes, bytes_read, bytes_written } = Moved::nearest_storage(&self.totals);
        let bytes = bytes_read.saturating_add(bytes_written);
        TopFile {
            layers: self.totals.iter().map(|totals| totals.layer.module()).collect(),
            reads,
            writes,
            bytes_read,
            bytes_written,
            nanos: io_nanos(job, &self.totals),
            collective_share: self
                .collective_bytes
                .filter(|_| bytes > 0)
                .map(|part| part as f64 / bytes as f64),
            name: self.name,
        }
    }
}
