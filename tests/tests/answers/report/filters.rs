//! One figure for one thing, under every filter.

use serde_json::Value;

use super::logs::{as_darshans, saved, shared_and_own_files};
use super::{figure, open, tips};
use crate::browser::Browser;

/// Each with the words by which the page names it.
const FILTERS: &[(&[&str], &[&str])] = &[
    (&[], &[]),
    (&["--path", "*.log"], &["--path '*.log'"]),
    (&["--layer", "stdio"], &["--layer (stdio)"]),
    (&["--rank", "1,3"], &["--rank 1,3", "rank -1"]),
    (&["--rank", "16-31"], &["--rank 16-31"]),
    (&["--rank", "-1"], &["--rank -1"]),
    (&["--rank", "0-3", "--path", "*.log", "--layer", "posix"], &["--rank 0-3", "--path", "(POSIX)"]),
    (&["--runtime-files"], &["--runtime-files"]),
];

pub(super) fn the_figures_are_those_of_summary(page: &mut dyn Browser) {
    let sandbox = as_darshans(shared_and_own_files());
    for (log, (filter, names)) in
        FILTERS.iter().flat_map(|filter| [("7.iotrace", filter), ("job.darshan", filter)])
    {
        let arguments = [&[log], *filter].concat();
        let summary = sandbox.cli([&["summary", "--json"], &arguments[..]].concat()).succeeds().json();
        open(page, &sandbox, &arguments);
        assert_eq!(page.texts("header .notice").len(), names.len().min(1));
        page.assert_shows("header .notice", names);

        let number = |value: &Value| value.as_f64().unwrap();
        let io = Some(&summary["with_shared_files"]).filter(|all| !all.is_null()).unwrap_or(&summary);
        let (run, in_io) = (number(&summary["run_seconds"]), number(&io["io_seconds"]));
        let [read, written, files] =
            [&io["bytes_read"], &io["bytes_written"], &summary["data_file_count"]].map(number);
        let tiles = page.each(".tiles [data-value]", "(tile) => +tile.dataset.value");
        for (tile, expected) in tiles.iter().zip([run, in_io, in_io / run, read, written, files, 32.0]) {
            assert!((number(tile) - expected).abs() < 1e-9, "{filter:?}: {tiles:?} against {summary:#}");
        }
        assert_eq!(tiles.len(), 7);

        let layers = summary["layers"].as_array().unwrap();
        let columns: [(u32, &[&str], f64); 7] = [
            (3, &["names"], 1.0),
            (5, &["reads"], 1.0),
            (6, &["bytes_read"], 1.0),
            (7, &["writes"], 1.0),
            (8, &["bytes_written"], 1.0),
            (9, &["meta_calls", "failed_calls"], 1.0),
            (10, &["seconds"], 1e9),
        ];
        for (column, keys, scale) in columns {
            let cells = page.each(&format!("#files td:nth-child({column})"), "(cell) => +cell.dataset.value");
            let values = layers.iter().flat_map(|layer| keys.iter().map(move |key| &layer[key]));
            let expected: f64 = values.map(|value| (number(value) * scale).round()).sum();
            assert_eq!(cells.iter().map(number).sum::<f64>(), expected, "{arguments:?}: {keys:?}");
        }
    }
}

pub(super) fn each_chart_follows_a_filter_or_says_that_it_cannot(page: &mut dyn Browser) {
    let sandbox = saved([shared_and_own_files()]);
    open(page, &sandbox, &["7.iotrace"]);
    assert_eq!(page.texts(".tiles > :nth-child(6) > *"), ["Files with data", "18", "of 19 names used"]);

    open(page, &sandbox, &["7.iotrace", "--rank", "1,3"]);
    assert_eq!(
        page.texts(".tiles > :nth-child(5) > *"),
        ["Written, with shared files", "6.00 MiB", "0 B in files of their own"]
    );
    let bytes = ["rank 1: write 2.00 MiB (2,097,152 B)", "rank 3: write 4.00 MiB (4,194,304 B)"];
    assert_eq!(tips(page, "Bytes by rank in POSIX"), bytes);

    open(page, &sandbox, &["7.iotrace", "--rank", "16-31"]);
    let ticks = ["16", "18", "20", "22", "24", "26", "28", "30"];
    let ranks = figure(page, "Bytes by rank in POSIX");
    assert_eq!(page.texts(&format!("{ranks} .x")), ticks);
    assert_eq!(page.texts("#activity .y"), ticks);

    open(page, &sandbox, &["7.iotrace", "--path", "rank2.log"]);
    assert_eq!(
        tips(page, "Bytes by rank in POSIX")[1..3],
        ["rank 1: 0 B", "rank 2: write 1.00 KiB (1,024 B)"]
    );
    page.assert_shows("#time p", &["can't follow --path"]);
    page.assert_shows("#activity .note", &["can't follow --path"]);
}
