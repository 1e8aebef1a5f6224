//! Long work shows its progress on a terminal. A named pipe holds the work up for as long as a test needs.

use iotrace_tests::Sandbox;

use crate::made::{holding, writing_files};
use crate::terminal::Terminal;

/// The job's output is far more than a pipe holds.
fn job_and_pipe() -> Sandbox {
    let sandbox = holding(writing_files(3000));
    sandbox.tool("mkfifo", ["pipe"]).succeeds();
    sandbox
}

/// Runs `command` in a terminal until the screen `shows` all of some words, then lets it go on by `release`.
#[track_caller]
fn assert_shown_then_cleared(command: &str, shows: &[&str], release: &str) {
    let sandbox = job_and_pipe();
    let terminal = Terminal::start(&sandbox, &format!(r#""$0" {command}; echo ended $?; read _"#));
    terminal.wait_for("the progress", |screen| shows.iter().all(|word| screen.contains(word)));
    sandbox.tool("sh", ["-c", release]).succeeds();
    terminal.wait_for("nothing but the end", |screen| screen.trim() == "ended 0");
}

#[test]
fn reading_shows_a_spinner() {
    for command in ["summary pipe >out", "parse pipe >out", "report pipe -o - >out"] {
        assert_shown_then_cleared(command, &["reading"], "cat job.iotrace >pipe");
    }
}

#[test]
fn writing_shows_a_bar() {
    // The shell keeps the pipe open without reading it, so the export stops when it is full.
    let command = "export --to csv job.iotrace -o pipe 3<>pipe";
    assert_shown_then_cleared(command, &["exporting", "%"], "cat pipe >out");
}

#[test]
fn there_is_none_without_a_terminal() {
    let sandbox = job_and_pipe();
    for command in ["summary", "diagnose", "parse --total", "report -o -", "export --to csv", "baseline"] {
        let outcome = sandbox.cli(command.split(' ').chain(["job.iotrace"])).succeeds();
        assert_eq!(outcome.stderr, "", "{command}");
    }
}
