//! The few files and datasets that took the most time or moved the most data, with their names and exact figures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use iotrace_counters::{Counter, Direction, Record, Text};
use serde::Serialize;

use crate::files::{FileEntry, file_id};
use crate::{FileGroupStats, FileGroups, Job, Moved, io_nanos, seconds};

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

/// What a file or dataset is ranked by, over all its layers.
pub(super) struct Weight {
    id: u64,
    nanos: f32,
    pub(super) bytes: f32,
}

/// A weight for each file, its datasets included, and one for each dataset.
pub(super) fn weights(all: &FileGroups) -> [Vec<Weight>; 2] {
    let weight = |id, entry: &FileEntry| Weight { id, nanos: entry.nanos, bytes: entry.bytes };
    let is_dataset = |entry: &&FileEntry| all.groups[entry.group as usize].layer().has_members();
    let files = all.entries.iter().map(|entry| weight(entry.file_id, entry));
    let datasets = all.entries.iter().filter(is_dataset).map(|entry| weight(entry.record_id, entry));
    [files.collect(), datasets.collect()].map(|mut weights: Vec<Weight>| {
        weights.sort_unstable_by_key(|weight| weight.id);
        weights.dedup_by(|later, kept| {
            let same = later.id == kept.id;
            if same {
                kept.nanos += later.nanos;
                kept.bytes += later.bytes;
            }
            same
        });
        weights
    })
}

/// The top files and the top datasets, each with the most time first. Their records are aggregated anew, since `all`
/// has exact figures only for whole series.
pub(super) fn of(all: &FileGroups, [files, datasets]: [&[Weight]; 2], top: usize) -> [Vec<TopFile>; 2] {
    if top == 0 {
        return Default::default();
    }
    let datasets = choose(datasets, top / 2);
    let files = choose(files, top - datasets.len());
    let of_datasets = all.entries.iter().filter(|entry| datasets.contains(&entry.record_id));
    let wanted: BTreeSet<_> = of_datasets.map(|entry| entry.file_id).chain(files.iter().copied()).collect();
    let is_top_dataset = |record: &Record| record.layer.has_members() && datasets.contains(&record.id);
    let groups = FileGroups::by_key(
        all.job,
        |record| wanted.contains(&file_id(record)),
        |first| (file_id(first), is_top_dataset(first).then_some(first.id)),
    );

    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for group in groups.iter().filter(|group| files.contains(&file_id(&group.merged))) {
        by_file.entry(group.merged.file_name()).or_default().push(group);
    }
    let top_files = by_file.iter().map(|(name, groups)| TopFile::of(all.job, name, groups));
    let top_datasets = groups.iter().filter(|group| is_top_dataset(&group.merged));
    let top_datasets = top_datasets.map(|group| TopFile::of_dataset(all.job, group));
    [top_files.collect(), top_datasets.collect()].map(|mut list: Vec<TopFile>| {
        list.sort_by(|a, b| (Reverse(a.nanos), &a.name).cmp(&(Reverse(b.nanos), &b.name)));
        list
    })
}

/// Half of the ids are chosen by bytes, so that a large file is named even where small ones took longer.
fn choose(weights: &[Weight], top: usize) -> BTreeSet<u64> {
    let by_bytes = greatest(weights, top / 2, |weight| weight.bytes).filter(|weight| weight.bytes > 0.0);
    let mut chosen = BTreeSet::new();
    for weight in by_bytes.chain(greatest(weights, top, |weight| weight.nanos)) {
        if chosen.len() < top {
            chosen.insert(weight.id);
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

impl TopFile {
    fn of(job: &Job, name: &[u8], groups: &[&FileGroupStats]) -> Self {
        let mut totals = Vec::new();
        groups.iter().for_each(|group| group.totals().add_to(&mut totals));
        let Moved { reads, writes, bytes_read, bytes_written } = Moved::nearest_storage(&totals);
        Self {
            name: name.into(),
            layers: totals.iter().map(|totals| totals.layer.module()).collect(),
            reads,
            writes,
            bytes_read,
            bytes_written,
            nanos: io_nanos(job, &totals),
            collective_share: None,
        }
    }

    fn of_dataset(job: &Job, group: &FileGroupStats) -> Self {
        let dataset = Self::of(job, &group.merged.name, &[group]);
        let bytes = dataset.bytes_read.saturating_add(dataset.bytes_written);
        let is_known = group.runs(job).any(|run| run.info.mpi)
            && group.measured(job, Counter::COLL_BYTES_WRITTEN).is_some();
        let share = (is_known && bytes > 0).then(|| group.both(Direction::collective_bytes) / bytes as f64);
        Self { collective_share: share, ..dataset }
    }
}
