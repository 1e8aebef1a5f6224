//! Chooses the files, datasets and families of them that get a row in a summary.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use crate::FileGroups;
use crate::files::FileEntry;

/// Fewer names than this keep their own rows.
pub(crate) const SMALLEST_FAMILY: f32 = 4.0;
/// A member stands out with this many times the mean of the others, if that is also this share of the family's whole.
pub(crate) const OUTSTANDING_RATIO: f32 = 10.0;
pub(crate) const OUTSTANDING_SHARE: f32 = 0.05;

/// What a file or dataset is ranked by, over all its layers.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    pub(crate) id: u64,
    /// For a file its series id, and for a dataset the index of its group.
    pub(crate) family: u64,
    pub(crate) nanos: f32,
    pub(crate) bytes: f32,
}

/// A weight for each file, its datasets included, and one for each dataset. Both are sorted by id.
pub(crate) fn weights(all: &FileGroups) -> [Vec<Weight>; 2] {
    let weight =
        |id, family, entry: &FileEntry| Weight { id, family, nanos: entry.nanos, bytes: entry.bytes };
    let is_dataset = |entry: &&FileEntry| all.groups[entry.group as usize].layer().has_members();
    let files = all
        .entries
        .iter()
        .map(|entry| weight(entry.file_id, all.groups[entry.group as usize].series_ids[0], entry));
    let datasets =
        all.entries.iter().filter(is_dataset).map(|entry| weight(entry.record_id, entry.group.into(), entry));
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

pub(super) struct Rows {
    /// The ids of the names that have a row of their own, each with its family.
    pub(super) singles: BTreeMap<u64, u64>,
    /// The families that have one, each with the number of its members.
    pub(super) families: BTreeMap<u64, i64>,
}

impl Rows {
    pub(super) fn choose(weights: &[Weight], top: usize, folds: bool) -> Self {
        // By family: its members, and their weights added up.
        let mut sums = HashMap::<u64, (f32, Weight)>::new();
        for weight in weights.iter().filter(|_| folds && weights.len() > top) {
            let (members, sum) = sums
                .entry(weight.family)
                .or_insert((0.0, Weight { id: !weight.family, nanos: 0.0, bytes: 0.0, ..*weight }));
            (*members, sum.nanos, sum.bytes) =
                (*members + 1.0, sum.nanos + weight.nanos, sum.bytes + weight.bytes);
        }
        sums.retain(|_, (members, _)| *members >= SMALLEST_FAMILY);
        let has_own_row = |weight: &&Weight| {
            sums.get(&weight.family).is_none_or(|(members, sum)| {
                let stands_out = |own: f32, all: f32| {
                    own > OUTSTANDING_RATIO * (all - own) / (members - 1.0) && own >= OUTSTANDING_SHARE * all
                };
                stands_out(weight.nanos, sum.nanos) || stands_out(weight.bytes, sum.bytes)
            })
        };
        let candidates = Vec::from_iter(
            weights.iter().filter(has_own_row).chain(sums.values().map(|(_, sum)| sum)).copied(),
        );
        let chosen = choose_ids(&candidates, top);
        Self {
            singles: weights
                .iter()
                .filter(|weight| chosen.contains(&weight.id))
                .map(|weight| (weight.id, weight.family))
                .collect(),
            families: sums
                .iter()
                .filter(|(_, (_, sum))| chosen.contains(&sum.id))
                .map(|(&family, &(members, _))| (family, members as i64))
                .collect(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.singles.len() + self.families.len()
    }
}

/// Half of the ids are chosen by bytes, so that a large file is named even where small ones took longer.
fn choose_ids(weights: &[Weight], top: usize) -> BTreeSet<u64> {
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
