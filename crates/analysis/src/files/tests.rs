//! How files are grouped, and that all commands get the same figures for a file.

use super::series::{ALL_OTHERS, HEAVY_BYTES, ORDINARY_SERIES};
use super::*;
use crate::diagnosis::Thresholds;
use crate::fixtures::{job, record};
use crate::profile::{Metric, Profile};
use crate::report::Report;
use crate::summary::Summary;

#[test]
fn a_series_counts_files_once_and_tells_own_files_from_shared_ones() {
    let wrote = |rank, name| record(Layer::POSIX, Rank::One(rank), name, &[(Counter::BYTES_WRITTEN, 10)]);
    let records =
        [wrote(0, "/w/a1"), wrote(0, "/w/a1"), wrote(1, "/w/a2"), wrote(0, "/w/b"), wrote(1, "/w/b")];
    let groups = FileGroups::by_series(&job(2, records)).groups;
    let facts = groups.iter().map(|group| (group.name(), group.files, group.ranks_per_file()));
    assert_eq!(facts.collect::<Vec<_>>(), [("a*", 2, 1.0), ("b", 1, 2.0)]);
}

#[test]
fn only_the_parts_of_a_path_that_vary_are_folded() {
    let names = ["/fs1/run7/a1.h5", "/fs1/run8/a1.h5", "/w/step3/b1", "/w/step3/b2"];
    let groups =
        FileGroups::by_series(&job(1, names.map(|name| record(Layer::POSIX, Rank::One(0), name, &[]))))
            .groups;
    assert_eq!(Vec::from_iter(groups.iter().map(FileGroupStats::name)), ["/fs1/run*/a1.h5", "step3/b*"]);
}

#[test]
fn names_that_do_not_fold_are_capped_but_a_heavy_file_keeps_its_own() {
    let letters =
        |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 55)).collect::<String>();
    let wrote =
        |name: &str, bytes| record(Layer::POSIX, Rank::One(0), name, &[(Counter::BYTES_WRITTEN, bytes)]);
    let light = (0..12_000).map(|number| wrote(&format!("/w/{}/x", letters(number)), 1));
    let groups = FileGroups::by_series(&job(1, light.chain([wrote("/w/heavy", HEAVY_BYTES)]))).groups;
    let names: Vec<_> = groups.iter().map(FileGroupStats::name).collect();
    assert_eq!(names[2 * ORDINARY_SERIES..], [ALL_OTHERS, "heavy"]);
    assert_eq!(groups.iter().map(|group| group.merged.bytes()).sum::<i64>(), 12_000 + HEAVY_BYTES);
}

#[test]
fn summary_report_and_gate_show_the_same_figures() {
    let wrote = |rank, name, bytes| {
        let counters = [(Counter::OPENS, 1), (Counter::WRITES, 2), (Counter::BYTES_WRITTEN, bytes)];
        record(Layer::POSIX, Rank::One(rank), name, &counters)
    };
    let job = job(2, [wrote(0, "/w/a1", 100), wrote(1, "/w/a1", 20), wrote(1, "/w/a2", 3)]);

    let summary = Summary::of(&FileGroups::by_series(&job), 8);
    let top_files = summary.top_files.iter().map(|file| (file.writes, file.bytes_written));
    assert_eq!(Vec::from_iter(top_files), [(4, 120), (2, 3)]);
    let layer = &summary.layers[0];
    assert_eq!((layer.names, layer.writes, layer.bytes_written), (2, 6, 123));

    let series = &Report::of(&job, &Thresholds::default()).files.rows[0];
    assert_eq!((series.names, series.totals.writes, series.totals.bytes_written), (2, 6, 123));

    let amounts =
        Profile::of(&job, crate::fold::TemporaryNames::All).by_pattern().into_values().next().unwrap();
    let values = [Metric::Files, Metric::Writes, Metric::BytesWritten].map(|metric| amounts.value(metric));
    assert_eq!(values, [2.0, 6.0, 123.0].map(Some));
}
