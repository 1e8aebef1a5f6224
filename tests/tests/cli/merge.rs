//! `iotrace merge`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use iotrace_logfmt::{Log, Run};
use iotrace_tests::Sandbox;

use crate::made::{bytes_of, holding, launch, save, write};

/// Some ranks of a launch of three, each with a file.
fn part(ranks: &[u32]) -> Run {
    let records: Vec<_> = ranks.iter().map(|&rank| write(rank, &format!("/work/{rank}"), 10, 1)).collect();
    let mut run = launch("1", 1, 3, &records);
    run.processes.retain(|process| ranks.contains(&process.rank));
    run
}

#[test]
fn parts_of_a_launch_join_and_each_counts_once() {
    let sandbox = Sandbox::new();
    save(&sandbox, "a.iotrace", part(&[0, 1]));
    save(&sandbox, "b.iotrace", part(&[2]));
    // The second time, the output is among the inputs.
    for _ in 0..2 {
        sandbox.cli(["merge", ".", "a.iotrace", "-o", "all.iotrace"]).succeeds();
        let summary = sandbox.cli(["summary", "--json", "all.iotrace"]).succeeds().json();
        assert_eq!((&summary["bytes_written"], &summary["incomplete"]), (&30.into(), &serde_json::json!([])));
    }
    assert_eq!(fs::read(sandbox.path("a.iotrace")).unwrap(), bytes_of(part(&[0, 1])));
    assert_eq!(fs::metadata(sandbox.path("all.iotrace")).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn launches_and_jobs_stay_apart() {
    let sandbox = Sandbox::new();
    for (id, job) in [(1, "x"), (2, "x"), (3, "y")] {
        save(&sandbox, &format!("logs/{id}.iotrace"), launch(job, id, 2, &[write(0, "/work/a", 10, 1)]));
    }
    sandbox.cli(["merge", "logs", "-o", "all.iotrace"]).succeeds();
    assert_eq!(Log::open(&sandbox.path("all.iotrace")).unwrap().runs.len(), 3);
    let jobs = sandbox.cli(["summary", "--json", "all.iotrace"]).succeeds().json();
    assert_eq!(
        (&jobs[0]["launches"], &jobs[1]["launches"]),
        (&serde_json::json!([2, 2]), &serde_json::json!([2]))
    );
}

#[test]
fn damage_stays_known_and_a_damaged_input_is_never_replaced() {
    let (sandbox, mut cut) = (Sandbox::new(), bytes_of(part(&[0, 1, 2])));
    cut.truncate(cut.len() - 5);
    sandbox.write("cut.iotrace", &cut);
    sandbox.cli(["merge", "cut.iotrace", "-o", "cut.iotrace"]).exits(2);
    assert_eq!(fs::read(sandbox.path("cut.iotrace")).unwrap(), cut);

    sandbox.cli(["merge", "cut.iotrace", "-o", "out.iotrace"]).succeeds();
    assert!(sandbox.cli(["summary", "out.iotrace"]).succeeds().stdout.contains("cut short"));
}

#[test]
fn it_writes_nothing_rather_than_leave_an_input_out() {
    let sandbox = holding(part(&[0, 1]));
    save(&sandbox, "overlapping.iotrace", part(&[1, 2]));
    for other in ["missing.iotrace", "overlapping.iotrace"] {
        sandbox.cli(["merge", "job.iotrace", other, "-o", "out.iotrace"]).exits(2);
        assert!(!sandbox.path("out.iotrace").exists());
    }
}
