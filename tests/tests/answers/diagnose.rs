//! The command itself: its text, its options, and its lines in `summary` and `run`.

use crate::findings::{Findings, serial};

const CAUSE: &str = "small-writes in out.dat: 16,384 writes of 1.00 KiB on average";

#[test]
fn it_opens_with_the_verdict_and_then_names_the_cause_and_what_to_do() {
    let job = serial("write_in", 1024).run();
    let text = job.cli(["diagnose", "--threshold", "stall-time=1h"]).succeeds().stdout;
    assert!(text.lines().next().unwrap().contains("of the run went on"), "{text}");
    assert!(text.lines().find(|line| line.starts_with('[')).unwrap().ends_with(CAUSE), "{text}");
    for phrase in
        ["At stake  An estimated", "Evidence  16,384 of 16,384 writes in POSIX", "Fix       Collect"]
    {
        assert!(text.contains(phrase), "{text}");
    }
}

#[test]
fn summary_and_run_end_with_the_top_findings() {
    let job = serial("write_in", 1024).through_run().run();
    for text in [&job.outcome.stderr, &job.cli(["summary"]).succeeds().stdout] {
        assert!(text.lines().rev().take(4).any(|line| line.contains(CAUSE)), "{text}");
    }
    let findings = |command| job.cli([command, "--json"]).succeeds().json()["findings"].clone();
    assert_eq!(findings("summary"), findings("diagnose"));
}

#[test]
fn json_says_whose_findings_they_are() {
    let job = serial("write_in", 1024).env("IOTRACE_JOB_ID", "4711").run();
    let (json, user) = (job.cli(["diagnose", "--json"]).succeeds().json(), job.tool("id", ["-un"]).stdout);
    assert_eq!([&json["job_id"], &json["program"], &json["user"]], ["4711", "serial", user.trim()]);
}

#[test]
fn thresholds_change_what_fires_and_how_severe_it_is() {
    let job = serial("write_in", 16 << 10).run();
    let with = |settings| Findings::in_sandbox(&job, &["--threshold", settings]);
    assert_eq!(
        with("small-size=100K,high-share=0%").starts_with("small-writes", "", &[])["severity"],
        "high"
    );
    with("small-size=100K,small-calls=2000").lack("small-writes");

    let refused = job.cli(["diagnose", "--threshold", "smal-size=1"]).exits(2).stderr;
    assert!(refused.contains("the nearest is small-size") && refused.lines().count() == 1, "{refused}");
}

#[test]
fn filters_narrow_the_diagnosis_and_an_empty_one_explains_itself() {
    let job = serial("write_in", 1024).run();
    Findings::in_sandbox(&job, &["--path", "out.dat"]).starts_with("small-writes", "/out.dat", &[]);
    let text = job.cli(["diagnose", "--path", "other.dat"]).succeeds().stdout;
    assert!(text.starts_with("No findings") && text.contains("filters"), "{text}");
}
