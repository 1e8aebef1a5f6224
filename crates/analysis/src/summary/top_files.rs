//! The few files and datasets that took the most time or moved the most data, with their names and exact figures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use iotrace_counters::{Counter, Direction, Record, Text};
use serde::Serialize;

use super::rows::{Rows, Weight};
use crate::files::file_id;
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
    /// If the row stands for several names.
    #[serde(skip)]
    pub family: Option<Family>,
}

#[derive(Debug)]
pub struct Family {
    /// Escaped, and relative to the working directory.
    pub pattern: String,
    /// Without those that have rows of their own.
    pub names: i64,
}

/// The top files and the top datasets, each with the most time first. Their records are aggregated anew, since `all`
/// has exact figures only for whole series.
pub(super) fn of(
    all: &FileGroups,
    [files, datasets]: [&[Weight]; 2],
    top: usize,
    folds: bool,
) -> [Vec<TopFile>; 2] {
    if top == 0 {
        return Default::default();
    }
    let datasets = Rows::choose(datasets, top / 2, folds);
    let files = Rows::choose(files, top - datasets.len(), folds);
    let of_datasets = all.entries.iter().filter(|entry| datasets.singles.contains_key(&entry.record_id));
    let wanted: BTreeSet<_> =
        of_datasets.map(|entry| entry.file_id).chain(files.singles.keys().copied()).collect();
    let is_top_dataset =
        |record: &Record| record.layer.has_members() && datasets.singles.contains_key(&record.id);
    let groups = FileGroups::by_key(
        all.job,
        |record| wanted.contains(&file_id(record)),
        |first| (file_id(first), is_top_dataset(first).then_some(first.id)),
    );

    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for group in groups.iter().filter(|group| files.singles.contains_key(&file_id(&group.merged))) {
        by_file.entry(group.merged.file_name()).or_default().push(group);
    }
    let top_files = by_file
        .iter()
        .map(|(name, groups)| (files.singles[&Record::id_of(name)], TopFile::of(all.job, name, groups)));
    let top_datasets = groups.iter().filter(|group| is_top_dataset(&group.merged));
    let top_datasets =
        top_datasets.map(|group| (datasets.singles[&group.merged.id], TopFile::of_dataset(all.job, group)));
    let of_series = |id| {
        let mut groups = Vec::from_iter(all.groups.iter().filter(|group| group.series_ids[0] == id));
        groups.sort_by_key(|group| (group.layer().has_members(), Reverse(group.files)));
        (TopFile::of(all.job, b"", &groups), groups[0].name())
    };
    let of_group = |index| {
        let group = &all.groups[index as usize];
        (TopFile::of_dataset(all.job, group), group.name())
    };
    [
        with_families(top_files.collect(), &files, of_series),
        with_families(top_datasets.collect(), &datasets, of_group),
    ]
}

/// `singles` come with their families. `whole` gives the figures of all of a family's members, and its pattern.
fn with_families<'a>(
    singles: Vec<(u64, TopFile)>,
    rows: &Rows,
    whole: impl Fn(u64) -> (TopFile, &'a str),
) -> Vec<TopFile> {
    let row = |(&family, &members): (&u64, &i64)| {
        let ((mut row, pattern), mut names) = (whole(family), members);
        for (_, single) in singles.iter().filter(|single| single.0 == family) {
            let parts = [single.reads, single.writes, single.bytes_read, single.bytes_written, single.nanos];
            let sums = [
                &mut row.reads,
                &mut row.writes,
                &mut row.bytes_read,
                &mut row.bytes_written,
                &mut row.nanos,
            ];
            sums.into_iter().zip(parts).for_each(|(sum, part)| *sum = sum.saturating_sub(part).max(0));
            names -= 1;
        }
        TopFile { family: Some(Family { pattern: pattern.to_owned(), names }), ..row }
    };
    let mut list = Vec::from_iter(rows.families.iter().map(row));
    list.extend(singles.into_iter().map(|(_, single)| single));
    list.sort_by(|a, b| (Reverse(a.nanos), &a.name).cmp(&(Reverse(b.nanos), &b.name)));
    list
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
            family: None,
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
