//! `--job ID` in place of a LOG.

use iotrace_counters::{Counter, Record};
use iotrace_tests::{Outcome, Sandbox, Traced, cli_path};
use serde_json::json;

use crate::jobs::on_day;
use crate::made::{launch, save, write};

fn opened(bytes_written: i64) -> Record {
    let mut record = write(0, "/work/a", bytes_written, 1);
    record.set(Counter::OPENS, 1);
    record
}

fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, day, id, bytes) in [
        ("alice/2023/11/14/app_41_20231114T221320Z_0123456789abcdef", 0, "41", 1),
        ("alice/2023/11/15/renamed", 1, "41", 10),
        ("alice/2023/11/15/app_411_20231115T221320Z_0123456789abcdef", 1, "411", 100),
        ("bob/2024/01/02/app_42.0_20240102T000000Z_0123456789abcdef", 49, "42.0", 1000),
        ("bob/2024/01/02/app_42.1_20240102T000000Z_0123456789abcdef", 50, "42.1", 2000),
    ] {
        save(&sandbox, &format!("site/{path}.iotrace"), on_day(day, id, "app", &[opened(bytes)]));
    }
    save(&sandbox, "43.iotrace", launch("43", 43, 2, &[opened(7)]));
    sandbox
        .cli(["export", "--to", "darshan", "43.iotrace", "-o", "site/bob/2024/01/02/x.darshan"])
        .succeeds();
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    let command = Traced::command(cli_path()).args(line.split(' ')).bare().inside(sandbox);
    command.env("IOTRACE_LOGDIR", sandbox.path("site/%u/%Y/%m/%d")).run_to_any_end().outcome
}

#[test]
fn all_logs_of_the_job_are_found_on_any_date() {
    let sandbox = site();
    let written = |options: &str| {
        run(&sandbox, &format!("summary --json {options}")).succeeds().json()["bytes_written"].take()
    };
    let found =
        ["--job 41", "--job 411", "--job 42.1", "--job 43", "--job 41 site/alice/2023/11/15"].map(written);
    assert_eq!(json!(found), json!([11, 100, 2000, 7, 10]));
    assert!(run(&sandbox, "summary --job 4").exits(2).stderr.contains("no log of the job 4 in"));
}

#[test]
fn a_schedulers_id_stands_for_its_steps() {
    let sandbox = site();
    let steps = run(&sandbox, "summary --json --job 42").succeeds().json();
    assert_eq!(json!([steps[0]["job_id"], steps[1]["job_id"]]), json!(["42.0", "42.1"]));
    assert!(run(&sandbox, "summary --by rank --job 42").exits(2).stderr.contains("name one of 42.0, 42.1"));
}

#[test]
fn of_jobs_with_one_id_the_latest_is_taken() {
    let sandbox = site();
    save(
        &sandbox,
        "site/alice/2024/11/14/new.iotrace",
        on_day(366, "41", "app", &[write(0, "/work/a", 5, 1)]),
    );
    let outcome = run(&sandbox, "summary --json --job 41").succeeds();
    assert!(
        outcome.json()["bytes_written"] == 5 && outcome.stderr.contains("2 jobs have had the id 41"),
        "{outcome}"
    );
}

#[test]
fn every_command_that_takes_a_log_takes_it() {
    let sandbox = site();
    for (line, status, shown) in [
        ("diagnose --json --job 411", 0, r#""job_id": "411""#),
        ("parse --total --job 411", 0, "total_POSIX_BYTES_WRITTEN: 100\n"),
        ("report --job 411 -o -", 0, "411"),
        ("export --to csv --job 411 site", 0, ",411,"),
        ("export --to darshan --job 411 site -o 411.darshan", 0, ""),
        ("merge --job 41 -o 41.iotrace", 0, ""),
        ("parse --total 41.iotrace", 0, "total_POSIX_BYTES_WRITTEN: 11\n"),
        ("baseline --job 411 -o io.toml", 0, ""),
        ("check --job 411 --baseline io.toml", 0, "I/O"),
        ("diff --job 42.0 --job 42.1", 1, "1.95 KiB"),
        ("diff 41.iotrace --job 41", 0, ""),
        ("diff --job 41", 2, ""),
        ("scale --job 411 --job 43", 0, "rank"),
    ] {
        let outcome = run(&sandbox, line).exits(status);
        assert!(outcome.stdout.contains(shown), "{line}: {outcome}");
    }
}

#[test]
fn a_running_job_is_found_too() {
    let line = format!("sh -c 'echo 12345 > out'; {} summary --json --job mine; true", cli_path().display());
    let job = Traced::shell(line).env("IOTRACE_JOB_ID", "mine").run();
    assert_eq!(job.outcome.json()["bytes_written"], 6);
}
