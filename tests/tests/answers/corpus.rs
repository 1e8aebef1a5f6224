//! The diagnosis of the recorded jobs in `tests/corpus`. Nothing is timed.

use iotrace_tests::{Sandbox, cli_path, repository};

#[test]
fn the_score_holds() {
    let (variable, score) =
        (format!("IOTRACE={}", cli_path().display()), repository().join("tests/corpus/score"));
    let printed = Sandbox::new().tool("env", [variable.as_ref(), score.as_os_str()]).succeeds().stdout;
    assert!(printed.lines().filter(|line| line.contains(" s  ")).count() >= 40, "{printed}");
}
