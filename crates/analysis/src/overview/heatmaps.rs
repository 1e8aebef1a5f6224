//! A run's heatmaps on the grid that Darshan uses.

use std::collections::BTreeMap;

use iotrace_counters::Heatmap;
use iotrace_logfmt::Run;

use crate::Job;

/// One for each selected layer and rank that moved data, in that order, on the grid of the whole run. They are made
/// as they are asked for. Those of a Darshan log come as it has them. A filter by path leaves none.
pub fn heatmaps<'a>(job: &'a Job, run: &'a Run) -> impl Iterator<Item = (u32, Heatmap)> {
    let all = || {
        let maps =
            run.processes.iter().flat_map(|process| process.heatmaps.iter().map(|map| (process.rank, map)));
        maps.filter(|(rank, map)| job.selection().has_heatmap(*rank, map))
    };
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
