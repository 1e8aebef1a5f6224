//! Decides which row of the table each name goes into.

use std::collections::HashMap;

use iotrace_counters::Layer;

use super::outstanding;
use crate::FileGroups;
use crate::summary::rows::weights;

/// More rows than this, or longer names, make a page slow to load.
const MOST_ROWS: usize = 2000;
const MOST_NAME_BYTES: usize = 150_000;
/// Of all series together.
const MOST_MEMBERS: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum RowId {
    /// An index into [`FileGroups::entries`].
    File(usize),
    /// An index into [`FileGroups::groups`].
    Series(usize),
    LeftOver(Layer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Placement {
    pub(super) row: RowId,
    /// The index of its entry, if the name keeps figures of its own.
    pub(super) entry: Option<usize>,
}

/// By record id and layer.
pub(super) fn of(all: &FileGroups) -> foldhash::HashMap<(u64, Layer), Placement> {
    let weights = weights(all);
    let outstanding = weights.each_ref().map(|weights| outstanding::among(weights));
    // For each row that there could be: its time, the length of its name, and its entries with their times.
    let mut rows = HashMap::<RowId, (f32, usize, Vec<(f32, usize)>)>::new();
    for (index, entry) in all.entries.iter().enumerate() {
        let group = &all.groups[entry.group as usize];
        let (kind, id) = if group.layer().has_members() { (1, entry.record_id) } else { (0, entry.file_id) };
        let found = weights[kind].binary_search_by_key(&id, |weight| weight.id);
        let nanos = found.map_or(0.0, |at| weights[kind][at].nanos);
        let is_apart = group.files == 1 || group.is_left_over || outstanding[kind].contains(&id);
        let id = if is_apart { RowId::File(index) } else { RowId::Series(entry.group as usize) };
        let row = rows.entry(id).or_insert((0.0, group.merged.name.len(), Vec::new()));
        row.0 += nanos;
        row.2.push((nanos, index));
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| b.1.0.total_cmp(&a.1.0).then(a.0.cmp(&b.0)));
    let name_bytes = rows.iter().take(MOST_ROWS).scan(0, |bytes, (_, row)| {
        *bytes += row.1;
        Some(*bytes)
    });
    let shown = name_bytes.take_while(|&bytes| bytes <= MOST_NAME_BYTES).count();
    let sizes = Vec::from_iter(rows[..shown].iter().map(|(_, row)| row.2.len()).filter(|&size| size > 1));
    let fits = |each: &usize| sizes.iter().map(|size| size.min(each)).sum::<usize>() <= MOST_MEMBERS;
    let members_each = (1..=MOST_MEMBERS).take_while(fits).last().unwrap_or(1);

    let mut placements = foldhash::HashMap::default();
    for (position, (row, (.., mut entries))) in rows.into_iter().enumerate() {
        entries.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (place, (_, index)) in entries.into_iter().enumerate() {
            let entry = &all.entries[index];
            let layer = all.groups[entry.group as usize].layer();
            let placement = match position < shown {
                true => Placement { row, entry: (place < members_each).then_some(index) },
                false => Placement { row: RowId::LeftOver(layer), entry: None },
            };
            placements.insert((entry.record_id, layer), placement);
        }
    }
    placements
}
