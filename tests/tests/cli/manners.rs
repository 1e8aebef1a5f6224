//! What holds for every command that writes results.

use std::fs;

use iotrace_tests::{Outcome, Sandbox, cli_path, repository};

use crate::made::{holding, launch, save, write, writing_files};

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.cli(line.split(' '))
}

#[test]
fn an_empty_result_explains_itself() {
    let (some, none) = (holding(writing_files(1)), holding(writing_files(0)));
    for command in [
        "parse job.iotrace",
        "report job.iotrace -o page.html",
        "export --to csv job.iotrace",
        "export --to json .",
        "export --to parquet . -o set",
        "export --to darshan job.iotrace -o ../job.darshan",
        "export --to darshan . -o ../converted",
    ] {
        let filtered = run(&some, &format!("{command} --path other")).succeeds();
        assert!(filtered.stderr.contains("no record matches the filters"), "{filtered}");
        let idle = run(&none, command).succeeds();
        assert!(idle.stderr.contains("used no tracked file"), "{idle}");
        assert!(!run(&some, command).succeeds().stderr.contains("no "), "{command}");
    }
}

#[test]
fn an_empty_trace_explains_itself() {
    let sandbox = holding(writing_files(1));
    sandbox.write("traced.iotrace", fs::read(repository().join("tests/fixtures/log-v1.iotrace")).unwrap());
    for command in ["parse --trace", "export --to csv --table events", "export --to perfetto"] {
        let untraced = run(&sandbox, &format!("{command} job.iotrace"));
        assert!(untraced.stderr.contains("no per-call trace"), "{untraced}");
        let filtered = run(&sandbox, &format!("{command} traced.iotrace --path other")).succeeds();
        assert!(filtered.stderr.contains("no call in the trace matches"), "{filtered}");
    }
}

#[test]
fn no_result_takes_the_place_of_a_log() {
    let sandbox = holding(writing_files(1));
    save(&sandbox, "wider.iotrace", launch("2", 2, 2, &[write(0, "/work/out", 5, 1)]));
    let log = fs::read(sandbox.path("job.iotrace")).unwrap();
    for command in [
        "check job.iotrace --baseline job.iotrace --junit",
        "check job.iotrace --baseline job.iotrace --markdown",
        "scale job.iotrace wider.iotrace -o",
        "baseline job.iotrace -o",
        "baseline job.iotrace --force -o",
        "report job.iotrace -o",
        "export --to json job.iotrace -o",
    ] {
        for name in ["../precious.iotrace", "../precious"] {
            let path = sandbox.write(name, &log);
            let outcome = run(&sandbox, &format!("{command} {name}")).exits(2);
            assert!(outcome.stderr.contains("it is a log") && fs::read(path).unwrap() == log, "{outcome}");
        }
    }
}

#[test]
fn a_dash_is_standard_output_and_takes_only_text() {
    let sandbox = holding(writing_files(1));
    for (command, expected) in [("report", "<html"), ("baseline", "[job]"), ("export --to csv", "job_key,")] {
        assert!(run(&sandbox, &format!("{command} job.iotrace -o -")).succeeds().stdout.contains(expected));
    }
    for command in ["merge job.iotrace -o -", "export --to parquet job.iotrace -o -", "run -o - true"] {
        assert!(run(&sandbox, command).exits(2).stderr.contains("binary"));
    }
    assert!(!sandbox.path("-").exists());
}

#[test]
fn a_pipe_that_nobody_reads_is_no_error() {
    let sandbox = holding(writing_files(1));
    sandbox.tool("mkfifo", ["pipe"]).succeeds();
    for command in [
        "summary",
        "diagnose",
        "parse",
        "baseline",
        "report -o -",
        "diff job.iotrace",
        "check --baseline job.iotrace --junit - --markdown -",
        "export --to json",
        "export --to csv",
    ] {
        let line = format!(r#"exec 3<>pipe >pipe 3<&-; "$0" {command} job.iotrace"#);
        assert_eq!(sandbox.tool("sh", ["-c", &line, cli_path().to_str().unwrap()]).succeeds().stderr, "");
    }
}

#[test]
fn the_three_csv_tables_take_one_reading_of_the_logs() {
    let sandbox = holding(writing_files(1));
    sandbox.write("bad.iotrace", "rubbish");
    let notes = run(&sandbox, "export --to csv . -o tables/").succeeds().stderr;
    assert_eq!(notes.lines().count(), 2, "{notes}");
    let rows = ["jobs", "records", "events"]
        .map(|table| sandbox.read(format!("tables/{table}.csv")).lines().count());
    assert_eq!(rows, [2, 2, 1]);
}
