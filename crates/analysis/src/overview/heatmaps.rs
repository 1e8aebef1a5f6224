//! A run's heatmaps on the grid that Darshan uses.

use std::collections::BTreeMap;

use iotrace_counters::{Heatmap, NANOS_PER_SECOND};
use iotrace_logfmt::Run;

const NARROWEST_BIN: i64 = NANOS_PER_SECOND / 10;
const MAX_BINS: u64 = 200;

/// One for each layer and rank that moved data, in that order. All start with the run and have the same bins:
/// at most 200, of 0.1 s times a power of two. They are made as they are asked for.
pub fn heatmaps(run: &Run) -> impl Iterator<Item = (u32, Heatmap)> {
    let mut parts = BTreeMap::<_, Vec<&Heatmap>>::new();
    for process in &run.processes {
        for map in
            process.heatmaps.iter().filter(|map| map.read.iter().chain(&map.written).any(|&bytes| bytes != 0))
        {
            parts.entry((map.layer, process.rank)).or_default().push(map);
        }
    }
    let start = run.start();
    let (width, bins) = match parts.values().flatten().next() {
        // Darshan's own logs are on its grid already.
        Some(first) if parts.values().flatten().all(|map| is_on_grid(map, first, start)) => {
            (first.bin_nanos, first.read.len())
        }
        _ => grid(run.end().saturating_sub(start)),
    };
    parts.into_iter().map(move |((layer, rank), maps)| {
        let mut sum = Heatmap::grid(layer, start, width, bins);
        maps.into_iter().for_each(|map| sum.add(map));
        (rank, sum)
    })
}

fn is_on_grid(map: &Heatmap, first: &Heatmap, start: i64) -> bool {
    (map.start, map.bin_nanos, map.read.len(), map.written.len())
        == (start, first.bin_nanos, first.read.len(), first.read.len())
        && map.bin_nanos % NARROWEST_BIN == 0
        && ((map.bin_nanos / NARROWEST_BIN) as u64).is_power_of_two()
}

/// The width and number of bins for a run of this length.
fn grid(nanos: i64) -> (i64, usize) {
    let nanos = nanos.max(1) as u64;
    let width = nanos.div_ceil(MAX_BINS * NARROWEST_BIN as u64).next_power_of_two() * NARROWEST_BIN as u64;
    (width as i64, nanos.div_ceil(width) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_double_in_width_when_200_are_too_few() {
        assert_eq!(grid(0), (NARROWEST_BIN, 1));
        assert_eq!(grid(20 * NANOS_PER_SECOND), (NARROWEST_BIN, 200));
        assert_eq!(grid(20 * NANOS_PER_SECOND + 1), (2 * NARROWEST_BIN, 101));
        assert_eq!(grid(3600 * NANOS_PER_SECOND), (256 * NARROWEST_BIN, 141));
        assert!(grid(i64::MAX).1 <= 200);
    }
}
