//! What all commands share: finding logs, refusing what is none, and printing.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use iotrace_tests::{Sandbox, Traced, cli_path};

use crate::made::{holding, launch, save, write, writing_files};

#[test]
fn what_is_no_log_gets_one_line_and_exit_2() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.write("text", "#!/bin/sh\necho this is no log at all\n");
    sandbox.write("newer", b"\x89IOTRACE\x09\0\0\0");
    sandbox.write("folder/readme", "");
    let causes = [
        ("missing", "No such file"),
        ("empty", "is empty"),
        ("text", "not an iotrace or Darshan log"),
        ("newer", "use a newer iotrace"),
        ("folder", "holds no"),
    ];
    for command in ["summary", "parse"] {
        for (name, cause) in causes {
            let outcome = sandbox.cli([command, name]).exits(2);
            let named = outcome.stderr.contains(&format!("{name}: ")) && outcome.stderr.contains(cause);
            assert!(named && outcome.stderr.lines().count() == 1 && outcome.stdout.is_empty(), "{outcome}");
        }
        assert!(sandbox.cli([command]).exits(2).stderr.contains("there is no log in"));
    }
}

#[test]
fn with_no_argument_it_takes_all_logs_of_the_newest_job_on_any_date() {
    let sandbox = Sandbox::new();
    let user = sandbox.tool("id", ["-un"]).stdout.trim_end().to_owned();
    let logs = [("2031/12/30", "old", 1), ("2031/12/31", "new", 10), ("2032/01/01", "new", 100)];
    for (date, job, bytes) in logs {
        let run = launch(job, bytes as u64, 1, &[write(0, "/work/out", bytes, 1)]);
        let path = save(&sandbox, &format!("{date}/{user}/app_{job}_{bytes}.iotrace"), run);
        File::open(path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(bytes as u64))
            .unwrap();
    }
    let settings =
        ["USER=other", "IOTRACE_LOGDIR=%Y/%m/%d/%u", cli_path().to_str().unwrap(), "summary", "--json"]
            .map(String::from);
    let summary = sandbox.tool("env", settings).succeeds().json();
    assert_eq!((&summary["job_id"], &summary["bytes_written"]), (&"new".into(), &110.into()));

    let all = sandbox.cli(["summary", "--json", "."]).succeeds().json();
    assert_eq!(all.as_array().unwrap().len(), 2);
}

#[test]
fn an_unreadable_log_in_a_folder_makes_its_jobs_incomplete() {
    let sandbox = holding(launch("1", 1, 1, &[write(0, "/work/out", 5, 1)]));
    fs::write(sandbox.path("other.iotrace"), "").unwrap();
    let outcome = sandbox.cli(["summary", "."]).succeeds();
    assert!(outcome.stderr.contains("other.iotrace") && outcome.stdout.contains("Incomplete:"), "{outcome}");
}

#[test]
fn a_closed_pipe_is_no_error_but_a_full_disk_is() {
    let sandbox = holding(writing_files(200));
    let shell = |line| sandbox.tool("bash", ["-o", "pipefail", "-c", line, cli_path().to_str().unwrap()]);
    for line in [r#""$0" parse job.iotrace | head -1"#, r#""$0" parse --json job.iotrace | head -1"#] {
        assert_eq!(shell(line).succeeds().stderr, "");
    }
    assert!(shell(r#""$0" summary job.iotrace > /dev/full"#).exits(2).stderr.contains("No space left"));
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let sandbox = holding(launch("1", 1, 1, &[write(0, "/work/out", 5, 1)]));
    let coloured = |settings: &[&str]| {
        let cli = cli_path();
        let words =
            [&["-u", "NO_COLOR", "-u", "CLICOLOR_FORCE"], settings, &[cli.to_str().unwrap(), "summary", "."]]
                .concat();
        sandbox.tool("env", words).succeeds().stdout.contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE=1"]));
    assert!(!coloured(&["CLICOLOR_FORCE=1", "NO_COLOR=1"]));
}

#[test]
fn a_bad_filter_is_named() {
    let sandbox = holding(launch("1", 1, 1, &[]));
    for [option, value] in [["--path", "[a"], ["--rank", "7-4"], ["--layer", "nfs"]] {
        assert!(sandbox.cli(["summary", ".", option, value]).exits(2).stderr.contains(option));
    }
}

#[test]
fn under_a_site_wide_preload_the_command_leaves_no_log_of_its_own() {
    let job = Traced::shell("echo a > a").run();
    Traced::command(cli_path()).arg("summary").inside(&job).run();
    assert_eq!(job.log_paths().len(), 1);
}
