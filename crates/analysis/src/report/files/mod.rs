//! The table of files and datasets. In each layer, every name is in exactly one row, so the rows add up to the layer.

mod outstanding;
mod placement;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iotrace_counters::{Record, Text, Totals};

use crate::{FileGroupStats, FileGroups, Folding};
use placement::{Placement, RowId};

/// No page has room for more.
const MOST_NAMES: usize = 500_000;

#[derive(Debug, Default)]
pub struct FileTable {
    /// Series and single names, with the most time first.
    pub rows: Vec<FileRow>,
    /// For each layer, all that got no row.
    pub left_over: Vec<FileRow>,
}

#[derive(Debug)]
pub struct FileRow {
    /// A name or a pattern: escaped, and relative to the working directory.
    pub name: String,
    /// How many names it stands for.
    pub names: i64,
    pub ranks: i64,
    pub totals: Totals,
    pub other_calls: i64,
    /// Those of its names that took the most time, in that order.
    pub members: Vec<FileRow>,
    /// Its other names, as far as they are kept.
    pub other_names: Vec<String>,
}

impl FileTable {
    pub(super) fn of(all: &FileGroups) -> Self {
        let (placements, folding) = (placement::of(all), Folding::of(all.job.runs()));
        let name_of = |record: &Record| Text::from(folding.relative(&record.name)).to_string();
        let placement_of = |record: &Record| {
            let left_over = Placement { row: RowId::LeftOver(record.layer), entry: None };
            placements.get(&(record.id, record.layer)).copied().unwrap_or(left_over)
        };
        let (mut other_names, mut room) = (BTreeMap::<RowId, Vec<String>>::new(), MOST_NAMES);
        let note_name = |first: &Record| {
            let placement = placement_of(first);
            if placement.entry.is_none() && room > 0 {
                other_names.entry(placement.row).or_default().push(name_of(first));
                room -= 1;
            }
            placement
        };
        let groups = FileGroups::by_key(all.job, |_| true, note_name);
        let mut rows = BTreeMap::<RowId, Vec<&FileGroupStats>>::new();
        for group in &groups {
            rows.entry(placement_of(&group.merged).row).or_default().push(group);
        }

        let mut table = Self::default();
        for (id, parts) in rows {
            let Some(whole) = FileGroupStats::pool(parts.iter().copied()) else { continue };
            let mut row = FileRow::of(name_of(&whole.merged), &whole);
            row.other_names = other_names.remove(&id).unwrap_or_default();
            match id {
                RowId::LeftOver(_) => table.left_over.push(FileRow { name: String::new(), ..row }),
                RowId::Series(index) if row.names > 1 => {
                    let listed = parts.iter().filter(|part| placement_of(&part.merged).entry.is_some());
                    row.members = listed.map(|part| FileRow::of(name_of(&part.merged), part)).collect();
                    sort(&mut row.members);
                    table.rows.push(FileRow { name: all.groups[index].name().to_owned(), ..row });
                }
                _ => table.rows.push(row),
            }
        }
        sort(&mut table.rows);
        table
    }
}

impl FileRow {
    fn of(name: String, group: &FileGroupStats) -> Self {
        Self {
            name,
            names: group.files,
            ranks: group.all_ranks(),
            totals: group.totals(),
            other_calls: group.other_calls() as i64,
            members: Vec::new(),
            other_names: Vec::new(),
        }
    }
}

fn sort(rows: &mut [FileRow]) {
    rows.sort_by_key(|FileRow { totals, .. }| {
        Reverse((totals.nanos(), totals.bytes_read.saturating_add(totals.bytes_written)))
    });
}
