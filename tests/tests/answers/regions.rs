//! Regions that programs name, with counts known by construction.

use iotrace_tests::{Job, Sandbox, Stack, Traced};
use serde_json::Value;

fn include_folder() -> String {
    // The same for all sandboxes, since it lies beside the library.
    Sandbox::new().cli(["config", "--include-dir"]).succeeds().stdout.trim_end().into()
}

fn in_c() -> Traced {
    Traced::program("sites/regions.c").flags(["-O2", "-Wall", "-Werror", "-I", &include_folder()])
}

fn regions(job: &Job) -> Vec<Value> {
    job.cli(["summary", "--by", "region", "--json"]).succeeds().json().as_array().unwrap().clone()
}

/// Name, entries, writes and bytes written.
fn counts(job: &Job) -> Vec<String> {
    let row = |row: &Value| {
        format!(
            "{} {} {} {}",
            row["region"].as_str().unwrap(),
            row["entries"],
            row["writes"],
            row["bytes_written"]
        )
    };
    regions(job).iter().map(row).collect()
}

#[test]
fn a_region_has_the_calls_of_those_inside_it_and_of_threads_that_work_for_it() {
    for flags in [&[][..], &["-no-pie", "-fno-pic"], &["-masm=intel"]] {
        let traced = in_c().flags(flags.iter().copied());
        traced.clone().bare().run();
        let job = traced.run();
        assert_eq!(counts(&job), ["last 1 1 7", "step 3 9 6030", "step/check\"point\\n 3 6 6000"]);
        let seconds = |row: &Value| ["io_seconds", "seconds"].map(|key| row[key].as_f64().unwrap());
        let [last, step, checkpoint] = [0, 1, 2].map(|row| seconds(&regions(&job)[row]));
        assert!(last[1] >= 0.019 && last[0] > 0.0 && step[0] > checkpoint[0] && step[1] > checkpoint[1]);
    }
}

#[test]
fn regions_past_the_limit_count_for_the_one_around_them() {
    let all = counts(&in_c().arg("many").run());
    assert_eq!((all.len(), &all[0][..], &all[1][..]), (1024, "last 1 5001 5007", "last/0 1 1 1"));
}

#[test]
fn fortran_names_regions_and_ranks_add_up() {
    let sandbox = Sandbox::new();
    let source = iotrace_tests::repository().join("tests/programs/sites/regions.f90");
    let module = format!("{}/iotrace.f90", include_folder());
    sandbox
        .tool("gfortran", ["-std=f2008", "-O2", &module, source.to_str().unwrap(), "-o", "app"])
        .succeeds();
    sandbox.tool(sandbox.path("app"), [""; 0]).succeeds();
    let job = Traced::command(sandbox.path("app")).mpi(&Stack::mpich(), 2).run();
    assert_eq!(counts(&job), ["restart 2 2 800"]);
}

#[test]
fn the_timeline_shows_each_visit() {
    let job = in_c().env("IOTRACE_TRACE", "1").run();
    let timeline = job.cli(["export", "--to", "perfetto"]).succeeds().json();
    let events = timeline["traceEvents"].as_array().unwrap();
    let visits = Vec::from_iter(events.iter().filter(|event| event["cat"] == "region"));
    let names = Vec::from_iter(visits.iter().map(|visit| visit["name"].as_str().unwrap()));
    assert_eq!(names, [["step", "check\"point\\n"].repeat(3), vec!["last"]].concat());
    let span = |event: &Value| ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
    let [start, length] = span(visits[1]);
    let within = events
        .iter()
        .filter(|event| event["cat"] == "POSIX" && (start..start + length).contains(&span(event)[0]));
    assert_eq!(within.count(), 2);
}

#[test]
fn a_log_without_regions_says_how_to_get_them() {
    let job = Traced::shell("echo > out.dat").run();
    assert!(job.cli(["summary", "--by", "region"]).succeeds().stderr.contains("iotrace_region_begin"));
}
