//! When bytes moved: exactly, from each file's first and last access, or bin by bin, from the heatmaps.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Direction, Heatmap, Record, Totals};
use iotrace_logfmt::Run;

use super::Burst;
use super::rhythm::{FEWEST_BURSTS, SMALLEST_BURST_BYTES};
use crate::files::file_id;
use crate::{FileGroupStats, FileGroups, Job};

/// A series with less of a direction's bytes is not looked at.
const NOTABLE_SHARE: f64 = 0.05;
/// A series with this much of them is taken to be what the heatmaps show.
const MAIN_SHARE: f64 = 0.9;
/// For a series of more files, the pass over its records would double the time of a summary.
const MOST_FILES: i64 = 200_000;
const MOST_BINS: i64 = 4096;
/// A bin is idle with less than the fullest divided by this.
const IDLE_RATIO: i64 = 1000;
/// It is idle too with less than this many times the background, which is what the emptiest quarter stay under.
const BACKGROUND_RATIO: i64 = 3;

pub(super) struct Source {
    pub(super) direction: Direction,
    pub(super) files: Vec<String>,
    /// Sorted by their starts, which count from the start of the job.
    pub(super) spans: Vec<Burst>,
    pub(super) resolution_nanos: i64,
}

/// For each large series and direction, a span for each record.
pub(super) fn of_series(file_groups: &FileGroups) -> Vec<Source> {
    let (job, mut sources) = (file_groups.job, BTreeMap::new());
    for direction in Direction::BOTH {
        for (index, group) in with_share(file_groups, direction, NOTABLE_SHARE) {
            if group.uses >= FEWEST_BURSTS as f64 && group.files <= MOST_FILES {
                let files = vec![group.name().to_owned()];
                sources.insert(
                    (index, direction),
                    Source { direction, files, spans: Vec::new(), resolution_nanos: 0 },
                );
            }
        }
    }
    if sources.is_empty() {
        return Vec::new();
    }
    let is_wanted =
        |group: u32| Direction::BOTH.iter().any(|&way| sources.contains_key(&(group as usize, way)));
    let entries = file_groups.entries.iter().filter(|entry| is_wanted(entry.group));
    let groups = foldhash::HashMap::from_iter(entries.map(|entry| {
        ((entry.file_id, file_groups.groups[entry.group as usize].layer()), entry.group as usize)
    }));
    let (group_of, origin) = (|record: &Record| groups.get(&(file_id(record), record.layer)), job.start());
    for record in
        job.runs().iter().flat_map(|run| job.records_where(run, |record| group_of(record).is_some()))
    {
        for direction in Direction::BOTH {
            if let Some(source) = group_of(&record).and_then(|&group| sources.get_mut(&(group, direction))) {
                source.spans.extend(span(&record, direction, origin));
            }
        }
    }
    sources.values_mut().for_each(|source| source.spans.sort_unstable_by_key(|span| span.start));
    sources.into_values().collect()
}

/// The groups in POSIX and stdio that have at least this share of a direction's bytes, with their indexes.
fn with_share<'a>(
    file_groups: &'a FileGroups,
    direction: Direction,
    share: f64,
) -> impl Iterator<Item = (usize, &'a FileGroupStats)> {
    let lowest = file_groups.groups.iter().enumerate().filter(|(_, group)| group.layer().is_lowest());
    let all: f64 = lowest.clone().map(|(_, group)| group.get(direction.bytes())).sum();
    let least = (share * all).max(SMALLEST_BURST_BYTES as f64);
    lowest.filter(move |(_, group)| group.get(direction.bytes()) >= least)
}

fn span(record: &Record, direction: Direction, origin: i64) -> Option<Burst> {
    let (start, mut end) = (record.get(direction.start()), record.get(direction.end()));
    if direction == Direction::Write {
        // The data may reach the storage only in a sync or the close, which follow the last write.
        let totals = Totals::of(record);
        let flushed = end.saturating_add(totals.sync_nanos).saturating_add(totals.meta_nanos);
        end = end.max(flushed.min(record.get(Counter::F_CLOSE_END_TIMESTAMP)));
    }
    let bytes = record.get(direction.bytes());
    (bytes > 0 && start > 0)
        .then(|| Burst::new(start.saturating_sub(origin), end.saturating_sub(origin), bytes))
}

/// That of the whole job, and then that of its main run, whose rhythm the other steps may hide.
pub(super) fn of_heatmaps(file_groups: &FileGroups, direction: Direction) -> impl Iterator<Item = Source> {
    let job = file_groups.job;
    let main_run = (job.runs().len() > 1).then(|| std::slice::from_ref(job.main_run()));
    [job.runs()].into_iter().chain(main_run).filter_map(move |runs| {
        let sum = added_up(job, runs, direction)?;
        let spans = active_spans(bins(&sum, direction), sum.start.saturating_sub(job.start()), sum.bin_nanos);
        let files = with_share(file_groups, direction, MAIN_SHARE).map(|(_, group)| group.name().to_owned());
        Some(Source { direction, files: files.collect(), spans, resolution_nanos: sum.bin_nanos })
    })
}

fn bins(heatmap: &Heatmap, direction: Direction) -> &[i64] {
    direction.pick(&heatmap.read, &heatmap.written)
}

/// On the widest bins among the heatmaps that have many bytes: finer ones would only look more exact.
fn added_up(job: &Job, runs: &[Run], direction: Direction) -> Option<Heatmap> {
    let maps = runs.iter().flat_map(|run| &run.processes).flat_map(|process| {
        process
            .heatmaps
            .iter()
            .filter(|map| map.layer.is_lowest() && job.selection().has_heatmap(process.rank, map))
    });
    let bytes = |map: &Heatmap| bins(map, direction).iter().copied().fold(0, i64::saturating_add);
    let many = maps.clone().map(bytes).max()? / 4;
    let widest = maps.clone().filter(|map| bytes(map) >= many).max_by_key(|map| map.bin_nanos)?;
    let width = widest.bin_nanos.max(job.wall_nanos() / MOST_BINS).max(1);
    let start = job.start().saturating_sub(job.start().saturating_sub(widest.start).rem_euclid(width));
    let mut sum = Heatmap::grid(widest.layer, start, width, (job.wall_nanos() / width) as usize + 2);
    maps.for_each(|map| sum.add(map));
    Some(sum)
}

/// A span for each row of bins that are not idle.
fn active_spans(bins: &[i64], start: i64, width: i64) -> Vec<Burst> {
    let first = bins.iter().position(|&bytes| bytes > 0).unwrap_or(0);
    let mut sorted = bins[first..=bins.iter().rposition(|&bytes| bytes > 0).unwrap_or(0)].to_vec();
    sorted.sort_unstable();
    let background = sorted[sorted.len() / 4].max(0);
    let idle = background.saturating_mul(BACKGROUND_RATIO).max(sorted[sorted.len() - 1] / IDLE_RATIO);
    let (mut spans, mut at) = (Vec::new(), 0.0);
    for row in bins.chunk_by(|&one, &next| (one > idle) == (next > idle)) {
        let (mut from, mut to) = (at, at + row.len() as f64);
        at = to;
        if row[0] <= idle {
            continue;
        }
        // The bins at the ends were in use for as long as their bytes need at the rate of those between.
        if let [head, between @ .., tail] = row
            && !between.is_empty()
        {
            let rate = between.iter().map(|&bytes| bytes as f64).sum::<f64>() / between.len() as f64;
            from += (1.0 - *head as f64 / rate).max(0.0);
            to -= (1.0 - *tail as f64 / rate).max(0.0);
        }
        let time = |bins: f64| start.saturating_add((bins * width as f64) as i64).max(0);
        let bytes = row.iter().map(|bytes| bytes - background).fold(0, i64::saturating_add);
        spans.push(Burst::new(time(from), time(to), bytes));
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(bins: &[i64]) -> Vec<(i64, i64, i64)> {
        active_spans(bins, 1000, 100).iter().map(|span| (span.start, span.nanos, span.bytes)).collect()
    }

    #[test]
    fn a_span_stands_above_the_background_and_ends_within_its_bins() {
        assert_eq!(spans(&[0, 200, 800, 800, 400, 0, 0, 0, 50]), [(1175, 275, 2200), (1800, 100, 50)]);
        assert_eq!(spans(&[5, 6, 905, 5, 7, 5]), [(1200, 100, 900)]);
        assert_eq!(spans(&[0, 90, 100, 110, 100, 0]), []);
        assert_eq!(spans(&[0, 0]), []);
    }
}
