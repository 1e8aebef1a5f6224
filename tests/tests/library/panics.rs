//! A panic in our own code never reaches the program and never repeats its call.

use std::path::PathBuf;
use std::process::Command;

use iotrace_logfmt::topic;
use iotrace_tests::{Traced, repository};

use crate::writer::{assert_warned, writer};

/// A build of the library in which every third count panics. It has its own folder, so that it can
/// never be taken for the real one.
fn panicking_library() -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("panics");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--locked", "--package=iotrace-interpose", "--features=panics"]);
    assert!(cargo.arg("--target-dir").arg(&folder).current_dir(repository()).status().unwrap().success());
    folder.join("debug/libiotrace.so")
}

#[test]
fn programs_behave_as_if_bare_and_the_log_owns_up() {
    let library = panicking_library();
    let job = writer().env("LD_PRELOAD", &library).run();
    assert_warned(&job, "internal error");
    for file in 0..600 {
        assert_eq!(job.size(format!("parent-{file}.dat")), 10, "a call was repeated or dropped");
    }
    assert!(job.logs().runs.iter().any(|run| run.facts_on(topic::INCOMPLETE).next().is_some()));

    // Each of these checks its own results, `errno` among them.
    for case in
        ["errno-preserved", "optional-arguments", "signal-handler-io", "small-stacks", "threads-one-fd"]
    {
        eprintln!("in {case}");
        let program = Traced::program(repository().join(format!("tests/cases/{case}.c")));
        program.flags(["-Wl,-z,now"]).env("LD_PRELOAD", &library).run();
    }
}
