//! `scale`, on logs with times known by construction and on real runs.

use iotrace_counters::{Counter, Layer, Rank, Record, Totals};
use iotrace_logfmt::{Ending, Log, Process, Run, RunInfo, Schema};
use iotrace_tests::{Sandbox, Stack, Traced};
use serde_json::json;

use crate::support::assert_has;

const SECOND: i64 = 1_000_000_000;

/// 8 GiB in all. Computing and `part_N.dat` scale perfectly, but MPI-IO spends a second per rank on `shared.dat`.
fn write_log(sandbox: &Sandbox, name: &str, ranks: u32, slowdown: i64) {
    let (share, waiting) = (8 * SECOND / i64::from(ranks), i64::from(ranks) * SECOND * slowdown);
    let id = Record::id_of(name.as_bytes());
    let directory = format!("/scratch/{name}");
    let (command, job_id) = (vec!["solver".into()], "one-batch-script".into());
    let info = RunInfo {
        id,
        job_id,
        command,
        directory: directory.clone().into(),
        mpi: true,
        ranks,
        ..RunInfo::default()
    };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    for rank in 0..ranks {
        let mut totals = Vec::new();
        for (layer, file, time, nested) in [
            (Layer::POSIX, format!("part_{rank}.dat"), share, 0),
            (Layer::POSIX, "shared.dat".to_owned(), share, share),
            (Layer::MPI_IO, "shared.dat".to_owned(), share + waiting, 0),
        ] {
            let mut record = Record::new(layer, Rank::One(rank), format!("{directory}/{file}"));
            record.set(Counter::WRITES, 1);
            record.set(Counter::BYTES_WRITTEN, (4 << 30) / i64::from(ranks));
            record.set(Counter::F_WRITE_TIME, time);
            record.set(Counter::F_NESTED_TIME, nested);
            Totals::of(&record).add_to(&mut totals);
            run.push_record(&record);
        }
        let (start, end, ending) = (SECOND, SECOND + 12 * share + waiting, Ending::Finalized);
        run.processes.push(Process {
            id: rank.into(),
            rank,
            start,
            end,
            ending,
            totals,
            ..Process::default()
        });
    }
    let mut bytes = Vec::new();
    Log::from(run).write(&mut bytes).unwrap();
    sandbox.write(format!("{name}.iotrace"), bytes);
}

#[test]
fn it_names_the_layer_and_file_that_stop_scaling() {
    let sandbox = Sandbox::new();
    for (name, ranks, slowdown) in [("a", 1, 1), ("b", 2, 1), ("c", 8, 1), ("again", 8, 1), ("outlier", 8, 9)]
    {
        write_log(&sandbox, name, ranks, slowdown);
    }
    insta::assert_snapshot!(sandbox.cli(["scale", ".", "-o", "scaling.html"]).succeeds().stdout);
    let page = sandbox.read("scaling.html");
    assert_eq!(page.matches("<figure").count(), 6);
    assert_has(&page, "The MPI-IO layer stops scaling at 2 ranks");

    let weak = sandbox.cli(["scale", ".", "--weak", "--json"]).succeeds().json();
    assert!((weak["points"][2]["io_efficiency"].as_f64().unwrap() - 17.0 / 10.0).abs() < 1e-6);
    assert_eq!((&weak["layers"][0]["name"], &weak["layers"][0]["stops_at"]), (&json!("MPI-IO"), &json!(2)));
    assert_has(
        &sandbox.cli(["scale", "c.iotrace", "again.iotrace"]).exits(2).stderr,
        "two or more rank counts",
    );
}

#[test]
fn real_runs_show_their_bytes_and_that_they_scale_weakly() {
    let sandbox = Sandbox::new();
    for ranks in [1, 3] {
        Traced::program("gate/weak.c").mpi(&Stack::all()[0], ranks).inside(&sandbox).run();
    }
    let scaling = sandbox.cli(["scale", "../logs", "--json"]).succeeds().json();
    assert_eq!(scaling["mode"], "weak");
    assert_eq!(scaling["points"].as_array().unwrap().len(), 2);
    for (point, ranks) in scaling["points"].as_array().unwrap().iter().zip([1, 3]) {
        assert_eq!((&point["ranks"], &point["bytes"]), (&json!(ranks), &json!(ranks * ((2 << 20) + 100))));
    }
    assert!(scaling["files"].as_array().unwrap().iter().any(|file| file["name"] == "rank-*.dat"));
}
