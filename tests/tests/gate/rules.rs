//! Tolerances, ignores and budgets.

use crate::support::{Project, WRITE_OUT, work};

#[test]
fn tolerances_widen_and_narrow_by_glob_and_metric() {
    let (project, job) = (Project::of(&["write a_1.dat 100 1000"]), work(&["write a_1.dat 150 1000"]).run());
    for (rule, status) in [
        ("[[tolerance]]\nall = '50%'", 0),
        ("[[tolerance]]\nall = '49%'", 1),
        ("[[tolerance]]\npath = 'a_1.dat'\nall = 'any'", 0),
        ("[[tolerance]]\npath = 'a_*.dat'\nwrites = 50", 1),
        ("[[tolerance]]\nlayer = 'posix'\nwrites = 50\nbytes_written = '50 kB'", 0),
        ("[[tolerance]]\nall = 'any'\n[[tolerance]]\nall = '20%'", 1),
        ("tolerance = '50%'", 0),
    ] {
        project.adding(rule).verdict(&job, status);
    }
    let exact = project.adding("[[tolerance]]\nall = 0");
    exact.verdict_on(&["write a_1.dat 100 1000"], 0);
    exact.verdict_on(&["write a_1.dat 101 1000"], 1);
}

#[test]
fn ignored_files_may_grow_appear_and_vanish() {
    let project = Project::of(&[WRITE_OUT, "fwrite run.log 10 80"]);
    let project = Project::with_text(format!("ignore = ['*.log']\n{}", project.text()));
    project.verdict_on(&[WRITE_OUT, "fwrite run.log 900 80", "write other.log 900 80"], 0);
    project.verdict_on(&[WRITE_OUT], 0);
    project.verdict_on(&[WRITE_OUT, WRITE_OUT], 1);
}

#[test]
fn a_glob_does_not_see_the_folders_above_the_job() {
    let verdict =
        Project::of(&[WRITE_OUT]).adding("[[ignore]]\npath = 'work'").verdict_on(&[WRITE_OUT; 2], 1);
    assert_eq!(verdict.doubts(), ["unmatched-rule"]);
}

#[test]
fn budgets_add_up_all_that_they_match() {
    let job = work(&["write a.dat 4 1048576", "fwrite b.dat 3 10", "write c.txt 1 1"]).run();
    let budget = |limits: &str| Project::with_text(format!("[[budget]]\n{limits}"));
    budget("opens = 3\nrun_time = '1 h'\nio_time = '30 min'").verdict(&job, 0);
    assert_eq!(budget("opens = 2").verdict(&job, 1).regressions(), ["all files opens 3"]);
    assert_eq!(budget("path = '*.dat'\nwrites = 6").verdict(&job, 1).regressions(), ["*.dat writes 7"]);
    budget("path = '*.dat'\nlayer = 'posix'\nwrites = 4").verdict(&job, 0);
    for limit in ["run_time = '1 ns'", "io_time = '1 ns'", "small_write_share = '49%'", "files = 2"] {
        assert_eq!(budget(limit).verdict(&job, 1).regressions().len(), 1, "{limit}");
    }
}

#[test]
fn filters_narrow_the_baseline_too() {
    let project = Project::of(&[WRITE_OUT, "fwrite run.log 10 80"]);
    let job = work(&[WRITE_OUT, "fwrite run.log 900 80"]).run();
    project.check(&job, &["--path", "*.dat"]).succeeds();
    project.check(&job, &["--layer", "posix"]).succeeds();
    project.check(&job, &["--layer", "stdio"]).exits(1);
}
