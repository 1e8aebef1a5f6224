//! What gets worse fails, wherever it went; what gets better passes.

use iotrace_tests::Sandbox;

use crate::support::{Project, WRITE_OUT, logs, work};

#[test]
fn smaller_writes_fail_with_the_worst_first() {
    let verdict = Project::of(&[WRITE_OUT, "write b.dat 20 100"])
        .verdict_on(&["write out.dat 3200 4096", "write b.dat 40 50"], 1);
    assert_eq!(
        verdict.regressions(),
        ["out.dat POSIX writes 100 3200", "out.dat POSIX small_write_share 0 1", "b.dat POSIX writes 20 40"]
    );
}

#[test]
fn the_default_tolerance_is_a_tenth() {
    let project = Project::of(&[WRITE_OUT]);
    project.verdict_on(&["write out.dat 110 131072"], 0);
    project.verdict_on(&["write out.dat 111 131072"], 1).assert_regressed("out.dat POSIX writes 100 111");
}

#[test]
fn what_the_baseline_leaves_out_is_zero() {
    let project = Project::of(&[WRITE_OUT]);
    project.verdict_on(&[WRITE_OUT, "sync out.dat 1"], 1).assert_regressed("out.dat POSIX syncs 0 1");
    project.verdict_on(&[WRITE_OUT, "read out.dat 50 10"], 1).assert_regressed("out.dat POSIX reads 0 50");
    let mapped = project.verdict_on(&[WRITE_OUT, "map out.dat 1 65536"], 1);
    mapped.assert_regressed("out.dat POSIX bytes_mapped 0 65536");
}

#[test]
fn a_new_file_fails_unless_it_is_tiny() {
    let project = Project::of(&[WRITE_OUT]);
    let verdict = project.verdict_on(&[WRITE_OUT, "write debug.dat 5 100"], 1);
    verdict.assert_regressed("debug.dat POSIX writes 0 5");
    assert_eq!(verdict.0["regressions"][0]["basis"], "new");
    let verdict = project.verdict_on(&[WRITE_OUT, "write done 1 3"], 0);
    assert_eq!(verdict.0["small_new_files"][0]["name"], "done");
}

#[test]
fn many_tiny_new_files_fail_together() {
    let steps: Vec<_> = ('g'..='z').map(|name| format!("write {name} 1 10")).collect();
    let steps: Vec<_> = steps.iter().map(String::as_str).chain([WRITE_OUT]).collect();
    Project::of(&[WRITE_OUT]).verdict_on(&steps, 1).assert_regressed("<total> POSIX opens 1 21");
}

#[test]
fn work_that_moves_to_another_file_or_layer_fails() {
    let project = Project::of(&["write a.dat 100 1000", "write b.dat 100 1000"]);
    let moved = project.verdict_on(&["write a.dat 10 1000", "write b.dat 190 1000"], 1);
    moved.assert_regressed("b.dat POSIX writes 100 190");
    let moved = project.verdict_on(&["write a.dat 100 1000", "fwrite b.dat 100 1000"], 1);
    moved.assert_regressed("b.dat STDIO writes 0 100");
    assert_eq!(moved.doubts(), ["vanished b.dat POSIX"]);
}

#[test]
fn a_storm_of_lookups_fails() {
    let project = Project::of(&[WRITE_OUT]);
    let on_data = project.verdict_on(&[WRITE_OUT, "stat out.dat 50"], 1);
    on_data.assert_regressed("out.dat POSIX metadata_calls 2 52");
    let on_folder = project.verdict_on(&[WRITE_OUT, "stat . 5000"], 1);
    on_folder.assert_regressed("<lookups> POSIX metadata_calls 0 5000");
}

#[test]
fn improvements_pass_and_are_shown() {
    let before = ["write out.dat 64 131072", "write out.dat 8 100"];
    let verdict = Project::of(&before).verdict_on(&["write out.dat 8 1048576", "write out.dat 8 100"], 0);
    // The share of small writes rose from 11% to 50%, with no more of them.
    assert_eq!(verdict.improvements(), ["out.dat POSIX writes 72 16"]);
}

#[test]
fn a_plain_log_serves_as_a_baseline() {
    let (good, same, bad) = (work(&[WRITE_OUT]).run(), work(&[WRITE_OUT]).run(), work(&[WRITE_OUT; 2]).run());
    let (here, log) = (Sandbox::new(), good.log_path().display().to_string());
    here.cli(["check", &logs(&same), "--baseline", &log]).succeeds();
    here.cli(["check", &logs(&bad), "--baseline", &log]).exits(1);
}

#[test]
fn the_same_calls_fail_if_each_now_waits_for_the_kernel_or_the_storage() {
    let unbuffered = Project::of(&["fwrite log 2000 10"]).verdict_on(&["fwrite-unbuffered log 2000 10"], 1);
    assert_eq!(unbuffered.0["regressions"][0]["metric"], "unbuffered_write_share");
    let synchronous = Project::of(&["write out.dat 20 4096"]).verdict_on(&["write-sync out.dat 20 4096"], 1);
    assert_eq!(synchronous.regressions(), ["out.dat POSIX synchronous_write_share 0 1"]);
}

#[test]
fn much_io_on_a_new_file_fails_wherever_it_lies() {
    let (project, folder) = (Project::of(&[WRITE_OUT]), tempfile::tempdir_in("/var/tmp").unwrap());
    let big = folder.path().join("big").display().to_string();
    let verdict = project.verdict_on(&[WRITE_OUT, &format!("write {big} 10 1000000")], 1);
    verdict.assert_regressed("**/big POSIX bytes_written 0 10000000");
    let verdict = project.verdict_on(&[WRITE_OUT, &format!("read {big} 10 1000000")], 1);
    verdict.assert_regressed("**/big POSIX bytes_read 0 10000000");
}
