//! A run's heatmaps on the grid that Darshan uses.

use std::collections::BTreeMap;

use iotrace_counters::{Heatmap, Layer};
use iotrace_logfmt::Run;

use crate::Job;

/// One for each selected layer and rank that moved data, in that order, on the grid of the whole run. They are made
/// as they are asked for. Those of a Darshan log come as it has them. A filter by path leaves none.
pub fn heatmaps<'a>(job: &'a Job, run: &'a Run) -> impl Iterator<Item = (u32, Heatmap)> {
    let all = || selected(job, run);
    let as_stored = run.is_from_darshan();
    let mut parts = BTreeMap::<_, Vec<&Heatmap>>::new();
    for (rank, map) in all().filter(|(_, map)| !as_stored && !map.is_idle()) {
        parts.entry((map.layer, rank)).or_default().push(map);
    }
    let (start, end) = (run.start(), run.end());
    let regridded = parts.into_iter().map(move |((layer, rank), maps)| {
        let mut sum = Heatmap::darshan_grid(layer, start, end);
        maps.into_iter().for_each(|map| sum.add(map));
        (rank, sum)
    });
    all().filter(move |_| as_stored).map(|(rank, map)| (rank, map.clone())).chain(regridded)
}

/// What one process moved in one layer from `start` to `end`, which are Unix time in nanoseconds.
pub struct Bin {
    pub layer: Layer,
    pub rank: u32,
    pub start: i64,
    pub end: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

/// The bins of the selected heatmaps that are not empty, as fine as they were recorded.
pub fn bins<'a>(job: &'a Job, run: &'a Run) -> impl Iterator<Item = Bin> {
    selected(job, run).flat_map(|(rank, map)| {
        let edge = |index: usize| map.bin_nanos.saturating_mul(index as i64).saturating_add(map.start);
        let bin = move |index| {
            let [bytes_read, bytes_written] =
                [&map.read, &map.written].map(|bins| *bins.get(index).unwrap_or(&0));
            Bin {
                layer: map.layer,
                rank,
                start: edge(index),
                end: edge(index + 1),
                bytes_read,
                bytes_written,
            }
        };
        (0..map.read.len().max(map.written.len()))
            .map(bin)
            .filter(|bin| bin.bytes_read != 0 || bin.bytes_written != 0)
    })
}

fn selected<'a>(job: &'a Job, run: &'a Run) -> impl Iterator<Item = (u32, &'a Heatmap)> {
    let maps =
        run.processes.iter().flat_map(|process| process.heatmaps.iter().map(|map| (process.rank, map)));
    maps.filter(|(rank, map)| job.selection().has_heatmap(*rank, map))
}
