//! `iotrace parse`.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Heatmap, Layer, NOT_MEASURED, Rank};
use iotrace_tests::{Sandbox, Traced};

use crate::made::{MILLISECOND, START, holding, launch, record, write};

#[track_caller]
fn rows(sandbox: &Sandbox, options: &[&str]) -> Vec<Vec<String>> {
    let text = sandbox.cli([&["parse"], options].concat()).succeeds().stdout;
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|line| line.split('\t').map(String::from).collect()).collect()
}

#[test]
fn rows_have_eight_fields_with_darshans_counters_first() {
    let mut file = write(0, "/work/a\tb\\", 4096, 2);
    file.set(Counter::F_WRITE_START_TIMESTAMP, START + 1500 * MILLISECOND / 1000);
    file.set(Counter::MMAPS, NOT_MEASURED);
    let rows = rows(&holding(launch("1", 1, 1, &[file.clone()])), &["job.iotrace"]);
    assert_eq!(
        rows[0],
        ["POSIX", "0", &file.id.to_string(), "POSIX_OPENS", "0", r"/work/a\tb\\", "/work", "lustre"]
    );
    assert!(rows.iter().all(|row| row.len() == 8));
    assert_eq!(rows[85][3], "POSIX_F_VARIANCE_RANK_BYTES");
    let values: BTreeMap<_, _> = rows.iter().map(|row| (&row[3][6..], &row[4][..])).collect();
    let shown = ["BYTES_WRITTEN", "F_WRITE_TIME", "F_WRITE_START_TIMESTAMP", "MMAPS", "FAILED_OPENS"]
        .map(|name| values[name]);
    assert_eq!(shown, ["4096", "0.002000", "0.001500", "-1", "0"]);
}

#[test]
fn derived_figures_follow_darshans_formulas() {
    let shared = [
        (Counter::BYTES_READ, 3 << 20),
        (Counter::RANKS, 2),
        (Counter::F_SLOWEST_RANK_TIME, 200 * MILLISECOND),
    ];
    let records = [
        write(0, "/work/a", 1 << 19, 100),
        write(1, "/work/b", 1 << 18, 200),
        write(1, "/work/a", 1 << 18, 100),
        record(Layer::POSIX, Rank::All, "/work/input", &shared),
    ];
    let sandbox = holding(launch("1", 1, 2, &records));
    let text = sandbox.cli(["parse", "--total", "--file", "--perf", "job.iotrace"]).succeeds().stdout;
    let expected = [
        "# nprocs: 2",
        "total_POSIX_BYTES_WRITTEN: 1048576",
        "total_POSIX_SLOWEST_RANK: -1",
        "# total: 3 4194304 524287",
        "# read_only: 1 3145728 0",
        "# unique: 1 262144 262143",
        "# unique files: slowest_rank_io_time: 0.300000",
        "# unique files: slowest_rank: 1",
        "# agg_time_by_slowest: 0.500000 # seconds",
        "# agg_perf_by_slowest: 8.000000 # MiB/s",
    ];
    for line in expected {
        assert!(text.lines().any(|printed| printed == line), "no {line:?} in\n{text}");
    }
    let json = sandbox.cli(["parse", "--all", "--json", "job.iotrace"]).succeeds().json();
    assert_eq!(json["modules"]["POSIX"]["perf"]["agg_perf_by_slowest"], 8.0);
    assert_eq!(json["runs"][0]["records"][1]["counters"]["POSIX_F_WRITE_TIME"], 0.2);
}

#[test]
fn heatmaps_move_to_darshans_grid_without_losing_a_byte() {
    let mut run = launch("1", 1, 1, &[write(0, "/work/a", 70, 1)]);
    let (start, bin_nanos) = (START + 50 * MILLISECOND, 100 * MILLISECOND);
    run.processes[0].heatmaps.push(Heatmap {
        layer: Layer::POSIX,
        start,
        bin_nanos,
        read: vec![],
        written: vec![20, 50],
    });
    let mut rows = rows(&holding(run), &["job.iotrace"]);
    rows.retain(|row| row[0] == "HEATMAP");
    assert_eq!(
        rows[0][2..6],
        ["16592106915301738621", "HEATMAP_F_BIN_WIDTH_SECONDS", "0.100000", "heatmap:POSIX"]
    );
    assert_eq!(
        rows[11..].iter().map(|row| &row[4]).collect::<Vec<_>>(),
        ["10", "35", "25", "0", "0", "0", "0", "0", "0", "0"]
    );
}

#[test]
fn the_classic_dump_adds_streams_to_descriptors_and_measures_all_140() {
    let job = Traced::program("cli/mixed.c").run();
    let rows = rows(&job, &["--classic", "--path", "a-long-name.dat"]);
    assert!(
        rows.len() == 140 && rows.iter().all(|row| row[3] != "-1" && row[4] == "...ng-name.dat"),
        "{rows:?}"
    );
    let values: BTreeMap<_, _> = rows.iter().map(|row| (&row[2][3..], &row[3][..])).collect();
    let names = [
        "POSIX_OPENS",
        "POSIX_WRITES",
        "POSIX_FOPENS",
        "POSIX_FWRITES",
        "BYTES_WRITTEN",
        "SIZE_WRITE_100_1K",
    ];
    assert_eq!(names.map(|name| values[name]), ["1", "2", "1", "3", "1000", "5"]);
    assert_eq!(
        ["ACCESS1_ACCESS", "ACCESS1_COUNT", "MAX_BYTE_WRITTEN"].map(|name| values[name]),
        ["200", "5", "999"]
    );
}

#[test]
fn the_trace_lists_each_call_or_says_how_to_get_one() {
    let job = Traced::program("cli/mixed.c").through_run_with(["--trace"]).run();
    let calls = rows(&job, &["--trace", "--path", "*.dat", "--layer", "posix"]);
    let calls: Vec<_> = calls.iter().map(|row| row[3..6].join(" ")).collect();
    assert_eq!(calls, ["write 0 200", "write 200 200"]);
    let json = job.cli(["parse", "--trace", "--json", "--path", "*.dat"]).succeeds().json();
    assert_eq!(json["runs"][0]["events"].as_array().unwrap().len(), 5);

    let untraced =
        holding(launch("1", 1, 1, &[write(0, "/work/a", 1, 1)])).cli(["parse", "--trace", "."]).succeeds();
    assert!(untraced.stderr.contains("IOTRACE_TRACE=1"), "{untraced}");
}
