//! `iotrace summary`.

use iotrace_counters::{Counter, Kind, Layer, Rank, Record};
use iotrace_logfmt::{Ending, Fact, Run, Traffic, topic};
use iotrace_tests::{Stack, Traced, repository};

use crate::made::{MILLISECOND, holding, launch, record, write};

/// Two ranks spend 100 ms each in HDF5, of which POSIX takes 60, and rank 0 writes a file of its own.
fn checkpoint() -> Run {
    let layer = |layer, millis: i64, nested: i64| {
        let times =
            [(Counter::F_WRITE_TIME, millis * MILLISECOND), (Counter::F_NESTED_TIME, nested * MILLISECOND)];
        let values = [&[(Counter::WRITES, 1), (Counter::BYTES_WRITTEN, 1 << 20)], &times[..]].concat();
        [0, 1].map(|rank| record(layer, Rank::One(rank), "/work/out.h5", &values))
    };
    let datasets = layer(Layer::H5D, 100, 0).map(|counts| {
        let mut dataset = Record::of_member(Layer::H5D, counts.rank, b"/work/out.h5", b"/grid");
        dataset.merge(&counts);
        dataset.set(Counter::COLL_BYTES_WRITTEN, 1 << 20);
        dataset
    });
    let mut lock = write(0, "/tmp/session/lock", 7, 0);
    lock.kind = Kind::Runtime;
    let own = [write(0, "/work/odd\x1b[2J\nname", 100, 10), lock];
    launch("4711", 1, 2, &[datasets, layer(Layer::MPI_IO, 80, 80), layer(Layer::POSIX, 60, 60), own].concat())
}

#[test]
fn it_counts_nested_time_once_and_names_files_and_datasets() {
    let screen = holding(checkpoint()).cli(["summary", "job.iotrace"]).succeeds().stdout;
    let mut lines: Vec<_> = screen.lines().take(18).collect();
    assert!(lines.remove(1).starts_with("Job 4711: 2 ranks on node1, started 2023-11-1"), "{screen}");
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn filters_narrow_every_figure() {
    let sandbox = holding(checkpoint());
    let written = |filter: &[&str]| {
        sandbox.cli([&["summary", "--json", "job.iotrace"], filter].concat()).succeeds().json()["bytes_written"].clone()
    };
    assert_eq!(written(&[]), (2 << 20) + 100);
    assert_eq!(written(&["--runtime-files"]), (2 << 20) + 107);
    assert_eq!(written(&["--path", "odd*"]), 100);
    assert_eq!(written(&["--rank", "1"]), 1 << 20);
    assert_eq!(written(&["--layer", "HDF5", "--rank", "-1,0-1"]), 2 << 20);
    let empty = sandbox.cli(["summary", "job.iotrace", "--path", "*.nc"]).succeeds();
    assert!(empty.stdout.contains("No record matches the filters"), "{empty}");
}

#[test]
fn it_says_what_it_can_not_show() {
    let mut run = launch(
        "1",
        1,
        4,
        &[record(Layer::POSIX, Rank::One(0), "/work/db", &[(Counter::MAPPED_BYTES, 1 << 30)])],
    );
    run.processes.truncate(2);
    run.processes[0].ending = Ending::Died;
    run.processes[1].kernel = Some(Traffic { bytes_written: 50 << 20, ..Traffic::default() });
    run.facts.insert(Fact::new(topic::BLIND_SPOT, "io-uring", "io_uring was used"));
    let screen = holding(run).cli(["summary", "job.iotrace"]).succeeds().stdout;
    let caveats = [
        "ranks 2-3 of 4 are missing",
        "1 process was killed",
        "50.0 MiB more written",
        "1.00 GiB",
        "io_uring was used",
    ];
    for caveat in caveats {
        assert!(screen.contains(caveat), "no {caveat:?} in\n{screen}");
    }
}

#[test]
fn many_files_still_fit_one_screen_and_the_largest_is_named() {
    let mut records: Vec<_> =
        (0..500).map(|file| write(0, &format!("/work/{}{file}", "deep/".repeat(40)), 1, 1)).collect();
    records.push(write(0, "/work/large", 1 << 30, 0));
    let screen = holding(launch("1", 1, 1, &records)).cli(["summary", "job.iotrace"]).succeeds().stdout;
    assert!(
        screen.contains("\nlarge ") && screen.contains("(500 names)") && screen.lines().count() <= 30,
        "{screen}"
    );
}

#[test]
fn a_family_is_one_row_and_a_member_that_stands_out_keeps_its_own() {
    let sample =
        |number| write(0, &format!("/work/sample_{number:05}.dat"), 10, if number == 77 { 180 } else { 1 });
    let sandbox = holding(launch("1", 1, 1, &Vec::from_iter((0..600).map(sample))));
    let screen = sandbox.cli(["summary", "job.iotrace"]).succeeds().stdout;
    let rows = screen.lines().filter(|line| line.starts_with("sample_") || line.starts_with("and "));
    let rows = Vec::from_iter(rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")));
    assert_eq!(
        rows,
        ["sample_*.dat (599 names) - - 599 5.85 KiB 599 ms", "sample_00077.dat - - 1 10 B 180 ms"]
    );
    assert!(sandbox.cli(["summary", "job.iotrace", "--top", "3"]).succeeds().stdout.contains("and 597 more"));
}

#[test]
fn each_mount_has_its_bytes_and_rates() {
    let mut run =
        launch("1", 1, 1, &[write(0, "/work/out", 100 << 20, 500), write(0, "/tmp/a", 100 << 20, 100)]);
    run.info.mounts.push(iotrace_logfmt::Mount { point: "/tmp".into(), fs_type: "tmpfs".into() });
    let sandbox = holding(run);
    let mounts = sandbox.cli(["summary", "job.iotrace", "--by", "mount", "--json"]).succeeds().json();
    let rate = |at: usize| {
        (
            mounts[at]["mount"].clone(),
            mounts[at]["write_bytes_per_second"].as_f64().unwrap().round() as i64 >> 20,
        )
    };
    assert_eq!([rate(0), rate(1)], [("/work".into(), 200), ("/tmp".into(), 1000)]);
    let table = sandbox.cli(["summary", "job.iotrace", "--by", "mount", "--path", "out"]).succeeds().stdout;
    assert!(table.contains("lustre") && table.contains("200 MiB/s") && !table.contains("tmpfs"), "{table}");
}

#[test]
fn names_that_were_only_looked_up_are_listed_if_they_took_time_or_are_asked_for() {
    let lookup = |name, millis: i64| {
        record(
            Layer::POSIX,
            Rank::One(0),
            name,
            &[(Counter::STATS, 1), (Counter::F_META_TIME, millis * MILLISECOND)],
        )
    };
    let records = [write(0, "/work/out", 5, 50), lookup("/work/slow", 49), lookup("/work/quick", 1)];
    let sandbox = holding(launch("1", 1, 1, &records));
    let listed = |options: &[&str]| {
        let screen = sandbox.cli([&["summary", "job.iotrace"], options].concat()).succeeds().stdout;
        ["\nout ", "\nslow ", "\nquick "].map(|row| screen.contains(row))
    };
    assert_eq!([listed(&[]), listed(&["--top", "3"])], [[true, true, false], [true; 3]]);
}

#[test]
fn raw_system_calls_show_as_unseen_and_ordinary_ones_do_not() {
    let unseen = |way| {
        Traced::program("cli/unseen.c")
            .arg(way)
            .run()
            .cli(["summary"])
            .succeeds()
            .stdout
            .contains("Unseen I/O")
    };
    assert!(unseen("raw"));
    assert!(!unseen("libc"));
}

#[test]
fn the_example_job_shows_all_four_layers() {
    let example = Traced::program(repository().join("examples/mpitest/mpitest.c")).hdf5();
    let screen = example.mpi(&Stack::open_mpi(), 4).run().cli(["summary"]).succeeds().stdout;
    for word in ["4 ranks", "HDF5 datasets", "MPI-IO", "POSIX", "stdio", "\nexample.h5 ", "\nexample.h5:/"] {
        assert!(screen.contains(word), "no {word:?} in\n{screen}");
    }
    assert!(
        !screen.contains("Incomplete") && !screen.contains("Unseen") && screen.lines().count() <= 30,
        "{screen}"
    );
}

#[test]
fn totals_are_shown_by_host_rank_and_thread() {
    let job = Traced::program("library/timed.c").run();
    let written = |unit| {
        let shares = job.cli(["summary", "--json", "--layer", "posix", "--by", unit]).succeeds().json();
        shares
            .as_array()
            .unwrap()
            .iter()
            .map(|share| share["bytes_written"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(written("host"), [601]);
    assert_eq!(written("rank"), [600, 1]);
    assert_eq!(written("thread"), [0, 100, 200, 300, 1]);
    assert!(job.cli(["summary", "--by", "thread"]).succeeds().stdout.contains(" 300 B "));
    job.cli(["summary", "--by", "rank", "--path", "fifo"]).exits(2);
}

#[test]
fn names_cannot_change_the_direction_of_text() {
    let sandbox = holding(launch("1", 1, 1, &[write(0, "/work/photo\u{202e}gnp.sh", 100, 1)]));
    for command in [&["summary"][..], &["parse"], &["report", "-o", "-"]] {
        let shown = sandbox.cli([command, &["job.iotrace"]].concat()).succeeds().stdout;
        assert!(shown.contains(r"photo\xe2\x80\xaegnp.sh") && !shown.contains('\u{202e}'), "{command:?}");
    }
}
