//! Decides which series a file belongs to, and keeps the number of series in bounds.

use std::collections::HashMap;

use iotrace_counters::{Kind, Layer, Record};

use super::FileGroupStats;
use crate::{Folding, Job};

/// Past this many series, new light files are pooled by folder; past twice as many, all together.
pub(super) const ORDINARY_SERIES: usize = 5_000;
/// Heavy files get series of their own up to here.
const MOST_SERIES: usize = 4 * ORDINARY_SERIES;
const HEAVY_NANOS: i64 = 10_000_000;
pub(super) const HEAVY_BYTES: i64 = 16 << 20;
pub(super) const ALL_OTHERS: &str = "<other files>";

pub(super) struct SeriesGrouper {
    pub(super) folding: Folding,
    /// By pattern, layer and step.
    series: HashMap<(String, Layer, u32), usize>,
    /// For each layer: the name that was folded last, and its series. Folding is what a pass spends most on.
    latest: [Option<(Vec<u8>, usize)>; Layer::LIMIT],
}

impl SeriesGrouper {
    pub(super) fn new(job: &Job) -> Self {
        Self { folding: Folding::of(job.runs()), series: HashMap::new(), latest: [const { None }; _] }
    }

    /// The index of the record's series in `groups`, to which a new one is added.
    pub(super) fn series_of(
        &mut self,
        record: &Record,
        step: u32,
        groups: &mut Vec<FileGroupStats>,
    ) -> usize {
        let latest = &mut self.latest[record.layer.index()];
        if let Some((name, index)) = latest
            && groups[*index].step == step
            && differ_only_in_numbers(name, &record.name)
        {
            return *index;
        }
        let mut key = (self.folding.series(record), record.layer, step);
        let is_heavy = || record.io_time() >= HEAVY_NANOS || record.bytes() >= HEAVY_BYTES;
        let count = groups.len();
        let has_room =
            count < ORDINARY_SERIES || record.kind != Kind::File || (count < MOST_SERIES && is_heavy());
        let known = self.series.get(&key).copied();
        if known.is_some() || has_room {
            *latest = Some((record.name.to_vec(), known.unwrap_or(count)));
        } else {
            key.0.truncate(key.0.rfind('/').map_or(0, |slash| slash + 1));
            key.0.push('*');
            if count >= 2 * ORDINARY_SERIES && !self.series.contains_key(&key) {
                key.0 = ALL_OTHERS.to_owned();
            }
        }
        known.or_else(|| self.series.get(&key).copied()).unwrap_or_else(|| {
            let index = self.add_series(record, key.0, step, groups);
            groups[index].is_left_over = !has_room;
            index
        })
    }

    fn add_series(
        &mut self,
        first: &Record,
        pattern: String,
        step: u32,
        groups: &mut Vec<FileGroupStats>,
    ) -> usize {
        let of_files = match first.member_name() {
            Some(_) => self.folding.series(&Record::new(first.layer, first.rank, first.file_name())),
            None => pattern.clone(),
        };
        self.series.insert((pattern.clone(), first.layer, step), groups.len());
        groups.push(FileGroupStats::of_series(first, pattern, Record::id_of(of_files.as_bytes()), step));
        groups.len() - 1
    }
}

/// A lone digit does not count, since it may belong to a word, as in `h5` and `3d`.
fn differ_only_in_numbers(one: &[u8], other: &[u8]) -> bool {
    let is_digit = |at: usize| one.get(at).is_some_and(u8::is_ascii_digit) && other[at].is_ascii_digit();
    let is_in_number = |at: usize| is_digit(at) && (is_digit(at.wrapping_sub(1)) || is_digit(at + 1));
    one.len() == other.len() && (0..one.len()).all(|at| one[at] == other[at] || is_in_number(at))
}
