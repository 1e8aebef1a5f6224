//! A check never passes for lack of evidence.

use std::fs;

use iotrace_tests::{Program, Traced};

use crate::support::{BASELINE, Project, WRITE_OUT, assert_has, logs, work};

#[test]
fn a_file_that_vanished_is_no_improvement() {
    let project = Project::of(&[WRITE_OUT, "write c1.dat 5 10", "write c2.dat 5 10"]);
    for rest in [&[][..], &["write c1.dat 5 10"], &["write c1.dat 0 0", "write c2.dat 0 0"]] {
        assert_eq!(project.verdict_on(&[&[WRITE_OUT], rest].concat(), 2).doubts(), ["vanished c*.dat POSIX"]);
    }
}

#[test]
fn a_job_that_failed_or_was_killed_does_not_pass_and_makes_no_baseline() {
    let project = Project::of(&[WRITE_OUT]);
    assert_eq!(project.verdict(&work(&[WRITE_OUT, "exit 3"]).run_to_any_end(), 2).doubts(), ["failed-job"]);
    let killed = work(&[WRITE_OUT, "signal 9"]).run_to_any_end().recovered();
    assert_eq!(project.verdict(&killed, 2).doubts(), ["incomplete-log"]);
    assert_has(&project.cli(["baseline", &logs(&killed)]).exits(2).stderr, "needs a whole log");
}

#[test]
fn a_log_that_is_cut_short_does_not_pass() {
    let job = work(&[WRITE_OUT]).run();
    let bytes = fs::read(job.log_path()).unwrap();
    fs::write(job.log_path(), &bytes[..bytes.len() - 5]).unwrap();
    assert!(Project::of(&[WRITE_OUT]).verdict(&job, 2).doubts().contains(&"incomplete-log".to_owned()));
}

#[test]
fn other_ranks_are_not_comparable() {
    let project = Project::with_text(Project::of(&[WRITE_OUT]).text().replace("ranks = 1", "ranks = 4"));
    assert_eq!(project.verdict_on(&[WRITE_OUT], 2).doubts(), ["other-ranks"]);
}

#[test]
fn a_rule_that_matches_nothing_is_reported_unless_it_is_optional() {
    let (project, job) = (Project::of(&[WRITE_OUT]), work(&[WRITE_OUT]).run());
    for rule in [
        "[[ignore]]\npath = '*.h5'",
        "[[tolerance]]\npath = '*.h5'\nall = '50%'",
        "[[budget]]\npath = '*.h5'\nopens = 5",
        "[[budget]]\npath = 'out.dat'\nindependent_writes = 0",
    ] {
        assert_eq!(project.adding(rule).verdict(&job, 2).doubts(), ["unmatched-rule"], "{rule}");
        project.adding(&format!("{rule}\noptional = true")).verdict(&job, 0);
    }
}

#[test]
fn comparing_nothing_is_no_pass() {
    let (project, job) = (Project::of(&[WRITE_OUT]), work(&[WRITE_OUT]).run());
    assert_eq!(Project::with_text("").verdict(&job, 2).doubts(), ["nothing-compared"]);
    assert_eq!(project.adding("[[ignore]]\npath = '*'").verdict(&job, 2).doubts(), ["nothing-compared"]);
    assert_has(&project.check(&job, &["--layer", "hdf5"]).exits(2).stdout, "nothing was compared");
    assert_has(
        &project.cli(["baseline", &logs(&job), "--layer", "hdf5"]).exits(2).stderr,
        "no I/O to record",
    );
}

#[test]
fn a_darshan_log_is_held_only_to_what_it_measures() {
    let (project, job) = (Project::of(&[WRITE_OUT]), work(&[WRITE_OUT]).run());
    job.cli(["export", "--to", "darshan", &logs(&job), "-o", "job.darshan"]).succeeds();
    let darshan = job.path("job.darshan").display().to_string();
    let lacking = project.cli(["check", &darshan, "--baseline", BASELINE]).exits(2);
    assert_has(&lacking.stdout, "`metadata_calls` in the baseline, which this log did not measure");
    project.cli(["baseline", &darshan, "-o", BASELINE]).succeeds();
    assert_has(&project.text(), "metadata_calls = \"unmeasured\"");
    project.cli(["check", &darshan, "--baseline", BASELINE]).succeeds();
}

#[test]
fn a_script_that_failed_does_not_pass_whichever_process_did_the_io() {
    let script =
        |end: &str| Traced::command("bash").args(["-c", &format!("dd if=/dev/zero of=a count=9; {end}")]);
    let project = Project::learning(&[script("exit 0").run()]);
    for end in ["exit 1", "/bin/false", "exec /bin/false"] {
        for traced in [script(end), script(end).through_run()] {
            assert_eq!(project.verdict(&traced.run_to_any_end(), 2).doubts(), ["failed-job"], "{end}");
        }
    }
}

#[test]
fn io_that_moved_out_of_sight_does_not_pass() {
    let program = Program::new("gate/work.c");
    let (dynamic, unseen) = (program.build(), program.flags(["-static"]).build());
    let script = |program: &std::path::Path, steps: &str| {
        Traced::shell(format!("echo > log; {} {steps}; true", program.display())).run()
    };
    let (big, small) = (format!("'{WRITE_OUT}'"), "'write out.dat 1 1'");
    let doubts = Project::learning(&[script(&dynamic, &big)]).verdict(&script(&unseen, &big), 2).doubts();
    assert!(doubts.contains(&"unseen-io".to_owned()), "{doubts:?}");
    assert_eq!(
        Project::learning(&[script(&unseen, small)]).verdict(&script(&unseen, &big), 2).doubts(),
        ["unseen-io"]
    );
    Project::learning(&[script(&unseen, &big)]).verdict(&script(&unseen, &big), 0);
}
