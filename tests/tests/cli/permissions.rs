//! What commands make of logs is no more readable than those, and is on its storage when they succeed.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use iotrace_tests::{Outcome, Sandbox, cli_path, repository};
use walkdir::WalkDir;

use crate::made::{launch, save, write};

/// Each way to write a file or folder, into `out`.
const COMMANDS: &[&str] = &[
    "export --to csv logs/traced.iotrace -o out/records.csv",
    "export --to csv logs -o out/tables/",
    "export --to json logs -o out/all.json",
    "export --to parquet logs --table jobs -o out/jobs.parquet",
    "export --to parquet logs -o out/new/fleet",
    "export --to perfetto logs/traced.iotrace -o out/trace.json",
    "export --to darshan logs/traced.iotrace -o out/job.darshan",
    "export --to darshan logs -o out/converted",
    "report logs/traced.iotrace -o out/page.html",
    "merge logs/traced.iotrace logs/scaling -o out/all.iotrace",
    "baseline logs/traced.iotrace -o out/baseline.toml",
    "check logs/traced.iotrace -b logs/traced.iotrace --junit out/io.xml --markdown out/io.md",
    "scale logs/scaling -o out/scaling.html",
];
const LOGS: [&str; 3] = ["logs/traced.iotrace", "logs/scaling/1.iotrace", "logs/scaling/2.iotrace"];

fn with_logs(mode: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(LOGS[0], fs::read(repository().join("tests/fixtures/log-v2.iotrace")).unwrap());
    for ranks in [1, 2] {
        let run = launch(&ranks.to_string(), ranks.into(), ranks, &[write(0, "/work/out", 5, 1)]);
        save(&sandbox, LOGS[ranks as usize], run);
    }
    LOGS.iter().for_each(|log| chmod(&sandbox, log, mode));
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox
}

fn chmod(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().mode() & 0o777
}

fn run(sandbox: &Sandbox, umask: &str, command: &str) -> Outcome {
    let line = format!("umask {umask}; IOTRACE_LOGMODE=0644 \"$0\" {command}");
    sandbox.tool("sh", ["-c", &line, cli_path().to_str().unwrap()])
}

#[track_caller]
fn assert_all_outputs_have(sandbox: &Sandbox, file_mode: u32, folder_mode: u32) {
    COMMANDS.iter().for_each(|command| drop(run(sandbox, "022", command).succeeds()));
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), COMMANDS.len() + 1);
    for entry in WalkDir::new(sandbox.path("out")).min_depth(1).into_iter().map(Result::unwrap) {
        let status = entry.metadata().unwrap();
        let expected = if status.is_dir() { folder_mode } else { file_mode };
        assert_eq!(status.mode() & 0o777, expected, "{}", entry.path().display());
    }
}

#[test]
fn every_output_is_as_readable_as_its_logs() {
    for (file_mode, folder_mode) in [(0o600, 0o700), (0o640, 0o750), (0o644, 0o755)] {
        assert_all_outputs_have(&with_logs(file_mode), file_mode, folder_mode);
    }
}

#[test]
fn the_most_private_log_and_the_umask_both_count() {
    let sandbox = with_logs(0o644);
    run(&sandbox, "027", "export --to json logs -o out/all.json").succeeds();
    assert_eq!(mode(&sandbox, "out/all.json"), 0o640);

    chmod(&sandbox, LOGS[1], 0o600);
    chmod(&sandbox, "out", 0o755);
    run(&sandbox, "022", "export --to json logs -o out/all.json").succeeds();
    run(&sandbox, "022", "export --to csv logs -o new/../out/").succeeds();
    assert_eq!(
        ["out/all.json", "out/jobs.csv", "out"].map(|name| mode(&sandbox, name)),
        [0o600, 0o600, 0o755]
    );
}

#[test]
fn the_log_of_run_has_the_mode_that_was_asked_for() {
    let sandbox = Sandbox::new();
    run(&sandbox, "077", "run -o job.iotrace -- sh -c 'echo >out.dat'").succeeds();
    run(&sandbox, "077", "run -o nothing.iotrace -- true").succeeds();
    assert_eq!(["job.iotrace", "nothing.iotrace"].map(|name| mode(&sandbox, name)), [0o644; 2]);
}

#[test]
fn the_target_of_a_link_is_closed_but_standard_output_is_not() {
    let sandbox = with_logs(0o600);
    sandbox.write("page.html", "old");
    chmod(&sandbox, "page.html", 0o644);
    symlink("page.html", sandbox.path("link.html")).unwrap();
    run(&sandbox, "022", "report logs/traced.iotrace -o link.html").succeeds();
    run(&sandbox, "022", "export --to csv logs -o /dev/stdout >printed.csv").succeeds();
    assert_eq!(["page.html", "printed.csv"].map(|name| mode(&sandbox, name)), [0o600, 0o644]);
}

mod as_root {
    use iotrace_tests::MockMount;

    use super::*;

    #[test]
    #[ignore = "needs root"]
    fn another_group_than_that_of_the_logs_gets_nothing() {
        let sandbox = with_logs(0o640);
        LOGS.iter().for_each(|log| std::os::unix::fs::chown(sandbox.path(log), None, Some(4242)).unwrap());
        assert_all_outputs_have(&sandbox, 0o600, 0o700);
    }

    #[test]
    #[ignore = "needs root"]
    fn a_quota_error_that_comes_only_at_the_end_fails_the_command_and_leaves_no_file() {
        let sandbox = with_logs(0o600);
        let _mount = MockMount::new(&sandbox.path("backing"), &sandbox.path("out"), &[("QUOTA", "1")]);
        for command in COMMANDS {
            let failed = run(&sandbox, "022", command).exits(2);
            assert!(failed.stderr.contains("quota exceeded"), "{failed}");
            let left = WalkDir::new(sandbox.path("backing")).into_iter().map(Result::unwrap);
            assert_eq!(left.filter(|entry| entry.file_type().is_file()).count(), 0, "{command}");
        }
    }
}
