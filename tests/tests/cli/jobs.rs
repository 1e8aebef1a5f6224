//! `iotrace jobs`, on logs with known figures.

use std::fs;

use iotrace_counters::{Counter, Layer, NANOS_PER_SECOND, Rank, Record};
use iotrace_logfmt::Run;
use iotrace_tests::{Sandbox, Traced, repository};
use serde_json::{Value, json};

use crate::made::{bytes_of, launch, record, save, write};

const MIB: i64 = 1 << 20;

/// A launch of one second, so many days after 2023-11-14T22:13:20Z.
pub(crate) fn on_day(day: i64, job_id: &str, program: &str, records: &[Record]) -> Run {
    let mut run =
        launch(job_id, Record::id_of(format!("{day} {job_id} {program}").as_bytes()) >> 32, 1, records);
    run.info.command = vec![program.into()];
    for time in run.processes.iter_mut().flat_map(|process| [&mut process.start, &mut process.end]) {
        *time += day * 86_400 * NANOS_PER_SECOND;
    }
    run
}

fn of_user(uid: u32, mut run: Run) -> Run {
    run.info.uid = uid;
    run
}

fn stats(calls: i64) -> Record {
    record(Layer::POSIX, Rank::One(0), "/work/in", &[(Counter::STATS, calls), (Counter::META_CALLS, calls)])
}

/// `bulk` moves the most, `slow` takes the longest, and `lookups`, whose log is Darshan's, asks the most.
fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    save(
        &sandbox,
        "logs/a/1.iotrace",
        of_user(0, on_day(0, "1", "bulk", &[write(0, "/work/a", 900 * MIB, 300)])),
    );
    save(
        &sandbox,
        "logs/b/2.iotrace",
        of_user(77_001, on_day(1, "2", "slow", &[write(0, "/work/a", MIB, 800)])),
    );
    save(&sandbox, "3.iotrace", of_user(77_001, on_day(2, "3", "lookups", &[stats(5000)])));
    sandbox.cli(["export", "--to", "darshan", "3.iotrace", "-o", "logs/b/3.darshan"]).succeeds();
    sandbox
}

fn listed(sandbox: &Sandbox, options: &str) -> Value {
    let line = format!("TZ=UTC {} jobs logs --json {options}", iotrace_tests::cli_path().display());
    sandbox.tool("sh", ["-c", &line]).succeeds().json()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn jobs_are_ranked_and_chosen_by_time_and_user() {
    let sandbox = site();
    for (options, expected) in [
        ("", json!(["2", "1", "3"])),
        ("--sort bytes", json!(["1", "2", "3"])),
        ("--sort metadata", json!(["3", "2", "1"])),
        ("--sort bytes --top 1", json!(["1"])),
        ("--since 2023-11-15", json!(["2", "3"])),
        ("--until 2023-11-15", json!(["2", "1"])),
        ("--since 2023-11-15T22:13:20.5 --until 2023-11-16T23:00+01:00", json!(["2"])),
        ("--since 1h", json!([])),
        ("--until 7d", json!(["2", "1", "3"])),
        ("--user root", json!(["1"])),
        ("--user 77001", json!(["2", "3"])),
    ] {
        assert_eq!(column(&listed(&sandbox, options), "job_id"), expected, "{options}");
    }
    assert!(sandbox.cli(["jobs", "logs", "--since", "soon"]).exits(2).stderr.contains("expected a date"));
    assert!(sandbox.cli(["jobs", "logs", "--user", "nobody"]).succeeds().stderr.contains("no job matches"));
}

#[test]
fn users_and_programs_add_up_their_jobs() {
    let sandbox = site();
    let users = listed(&sandbox, "--by user");
    let found =
        ["user", "jobs", "bytes_written", "metadata_calls", "top_job_id"].map(|name| column(&users, name));
    assert_eq!(json!(found), json!([["77001", "root"], [2, 1], [MIB, 900 * MIB], [5000, 0], ["2", "1"]]));
    assert_eq!(
        column(&listed(&sandbox, "--by program --sort bytes"), "program"),
        json!(["bulk", "slow", "lookups"])
    );
}

#[test]
fn json_has_the_rows_of_the_jobs_table() {
    let sandbox = site();
    let mut exported = sandbox.cli(["export", "--to", "json", "logs"]).succeeds().json()["jobs"].take();
    for job in exported.as_array_mut().unwrap() {
        job.as_object_mut().unwrap().retain(|_, value| !value.is_array());
    }
    assert_eq!(listed(&sandbox, "--sort bytes"), exported);
}

#[test]
fn node_hours_at_stake_are_the_findings_seconds_on_all_hosts() {
    let sandbox = Sandbox::new();
    let mut wide =
        launch("wide", 1, 4, &[0, 1, 2, 3].map(|rank| write(rank, &format!("/work/{rank}"), MIB, 800)));
    wide.processes.iter_mut().for_each(|process| process.host = format!("node{}", process.rank).into());
    save(&sandbox, "logs/wide.iotrace", wide);
    save(&sandbox, "logs/fast.iotrace", on_day(0, "fast", "app", &[write(0, "/work/a", 9000 * MIB, 990)]));
    let findings =
        sandbox.cli(["diagnose", "--json", "logs/wide.iotrace"]).succeeds().json()["findings"].take();
    let seconds: f64 =
        findings.as_array().unwrap().iter().map(|found| found["seconds"].as_f64().unwrap()).sum();

    let rows = listed(&sandbox, "--sort at-stake");
    assert_eq!(column(&rows, "job_id"), json!(["wide", "fast"]));
    let node_seconds = rows[0]["node_hours_at_stake"].as_f64().unwrap() * 3600.0;
    assert!(seconds > 0.5 && (node_seconds - 4.0 * seconds).abs() < 1e-6, "{rows}");
    assert_eq!(
        (&rows[0]["first_finding"], &rows[1]["node_hours_at_stake"]),
        (&findings[0]["code"], &json!(0.0))
    );
}

#[test]
fn a_job_has_one_row_however_many_logs_it_left() {
    let sandbox = Sandbox::new();
    let part = |day, job_id, program| on_day(day, job_id, program, &[write(0, "/work/a", 100, 1)]);
    save(&sandbox, "logs/monday/a.iotrace", part(0, "7", "first"));
    save(&sandbox, "logs/tuesday/b.iotrace", part(1, "7", "second"));
    save(&sandbox, "logs/copy.iotrace", part(1, "7", "second"));
    // A merged log has another part of that job, behind a job of its own.
    sandbox
        .write("logs/merged.iotrace", [part(0, "8", "other"), part(2, "7", "third")].map(bytes_of).concat());
    // The same id, but another user's job, and one of the next year.
    save(&sandbox, "logs/theirs.iotrace", of_user(5, part(0, "7", "theirs")));
    save(&sandbox, "logs/later.iotrace", part(365, "7", "later"));

    let exported = sandbox.cli(["export", "--to", "json", "logs"]).succeeds().json()["jobs"].take();
    for rows in [listed(&sandbox, ""), exported] {
        let row = |row: &Value| format!("{} {} {}", row["job_id"], row["uid"], row["bytes_written"]);
        let mut rows = Vec::from_iter(rows.as_array().unwrap().iter().map(row));
        rows.sort();
        assert_eq!(rows, [r#""7" 1000 100"#, r#""7" 1000 300"#, r#""7" 5 100"#, r#""8" 1000 100"#]);
    }
}

#[test]
fn a_run_that_got_worse_is_shown_and_one_that_only_grew_is_not() {
    let sandbox = Sandbox::new();
    let run = |day: i64, program: &str, records: &[Record]| {
        let id = format!("{program}{day}");
        save(&sandbox, &format!("logs/{id}.iotrace"), on_day(day, &id, program, records));
    };
    for day in 0..3 {
        for program in ["slower", "asking", "steady"] {
            run(day, program, &[write(0, "/work/a", 10 * MIB, 100 + day), stats(10)]);
        }
        run(day, "larger", &[write(0, "/work/a", MIB, 1), stats(1000)]);
    }
    run(3, "slower", &[write(0, "/work/a", 10 * MIB, 700), stats(10)]);
    run(3, "asking", &[write(0, "/work/a", 10 * MIB, 100), stats(9000)]);
    run(3, "steady", &[write(0, "/work/a", 10 * MIB, 150), stats(10)]);
    run(3, "larger", &[write(0, "/work/a", 10 * MIB, 10), stats(10_000)]);

    // The earlier runs count although they are not listed.
    let rows = listed(&sandbox, "--since 2023-11-17");
    let worse = |measure, value, usual| json!([{"measure": measure, "value": value, "usual": usual, "earlier_runs": 3}]);
    assert_eq!(column(&rows, "job_id"), json!(["slower3", "steady3", "asking3", "larger3"]));
    let expected =
        json!([worse("elapsed_io_seconds", 0.7, 0.101), null, worse("metadata_calls", 9000.0, 10.0), null]);
    assert_eq!(column(&rows, "worse"), expected);
    assert_eq!(column(&listed(&sandbox, "--by program"), "worse_jobs"), json!([1, 0, 1, 0]));
    // The text has them wherever they rank.
    let text = sandbox.cli(["jobs", "logs", "--top", "2", "--sort", "metadata"]).succeeds();
    for change in ["700 ms in I/O, up from 101 ms", "9,000 metadata calls, up from 10"] {
        assert!(text.stdout.contains(change) && text.stderr.contains("2 of 16 jobs"), "{text}");
    }
}

#[test]
fn bad_logs_are_named_and_skipped() {
    let sandbox = site();
    let whole = fs::read(repository().join("tests/fixtures/log-v3.iotrace")).unwrap();
    sandbox.write("logs/cut.iotrace", &whole[..whole.len() - 40]);
    sandbox.write("logs/rubbish.darshan", "rubbish");
    sandbox.write("logs/empty.iotrace", "");
    let outcome = sandbox.cli(["jobs", "logs", "--json"]).succeeds();
    assert_eq!(column(&outcome.json(), "job_id"), json!(["2", "1", "3"]));
    for name in [
        "logs/cut.iotrace: the log is damaged",
        "logs/rubbish.darshan: not",
        "logs/empty.iotrace: the",
        "3 files",
    ] {
        assert!(outcome.stderr.contains(&format!("skipped {name}")), "{outcome}");
    }
    sandbox.write("bad/only.iotrace", "rubbish");
    assert!(sandbox.cli(["jobs", "bad"]).exits(2).stderr.contains("no log could be read"));
    assert!(sandbox.cli(["jobs", "missing"]).exits(2).stderr.contains("missing: No such file"));
}

#[test]
fn the_log_folder_is_the_default_and_names_stay_text() {
    let sandbox = Sandbox::new();
    assert!(sandbox.cli(["jobs"]).exits(2).stderr.contains("there is no log in"));
    Traced::shell("echo 12345 > out").env("IOTRACE_JOB_ID", "a\x1b[2Jb").inside(&sandbox).run();
    let outcome = sandbox.cli(["jobs"]).succeeds();
    assert!(outcome.stdout.contains(r"a\x1b[2Jb") && outcome.stdout.contains(" 6 B "), "{outcome}");
}
