//! `iotrace run`.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use iotrace_logfmt::Log;
use iotrace_tests::{Records, Sandbox, Signal, Stack, Traced, cli_path, library_path};

const THREE_PROCESSES: &str = "head -c 100 /dev/zero > a; cp a b; cp b c; echo out; echo err >&2; exit 7";

#[test]
fn a_tree_of_processes_leaves_one_log_and_the_summary_on_stderr() {
    let job = Traced::shell(THREE_PROCESSES).through_run().run_to_any_end();
    let outcome = job.outcome.clone().exits(7);
    assert_eq!(outcome.stdout, "out\n");
    assert!(outcome.stderr.starts_with("err\n\nsh -c 'head -c 100"), "{outcome}");
    assert!(outcome.stderr.contains(job.log_path().to_str().unwrap()), "{outcome}");
    assert_eq!(job.file("?").get("POSIX_BYTES_WRITTEN") + job.file("?").get("STDIO_BYTES_WRITTEN"), 300);
    assert!(job.spooled_paths().is_empty());
}

#[test]
fn the_named_log_is_replaced_even_by_a_job_without_io() {
    let sandbox = Sandbox::new();
    sandbox.write("input", "12345");
    let copied = |words: &[&str]| {
        sandbox.cli([&["run", "-q", "-o", "new/job.iotrace", "--"], words].concat()).succeeds();
        Records::matching(&Log::open(&sandbox.path("new/job.iotrace")).unwrap(), "copy")
            .get("POSIX_BYTES_WRITTEN")
    };
    assert_eq!(copied(&["cp", "input", "copy"]), 5);
    assert_eq!(copied(&["true"]), 0);
    assert!(sandbox.log_paths().is_empty());
    assert!(sandbox.cli(["run", "true"]).succeeds().stderr.contains("there is no log"));
}

#[test]
fn an_exact_path_from_the_environment_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let run = || {
        Traced::shell("echo a > a; cp a b")
            .through_run()
            .env("IOTRACE_LOGFILE", "job.iotrace")
            .inside(&sandbox)
            .run()
    };
    run();
    let first = fs::read(sandbox.path("job.iotrace")).unwrap();
    assert!(run().outcome.stderr.contains("holds something else"));
    assert_eq!(fs::read(sandbox.path("job.iotrace")).unwrap(), first);
}

#[test]
fn trouble_is_found_before_the_job_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox.cli(["run", "-o", "file/job.iotrace", "--", "touch", "ran"]).exits(2);
    let cli = cli_path();
    let lost = sandbox
        .tool("env", ["IOTRACE_LIBRARY=nowhere.so", cli.to_str().unwrap(), "run", "touch", "ran"])
        .exits(2);
    assert!(lost.stderr.contains("IOTRACE_LIBRARY") && !sandbox.path("ran").exists(), "{lost}");
    sandbox.cli(["run", "no-such-program"]).exits(127);
    sandbox.cli(["run", "./file"]).exits(126);
}

#[test]
fn an_installed_tree_with_a_blank_in_its_path_works_and_keeps_other_preloads() {
    let sandbox = Sandbox::new();
    for (from, to) in [(cli_path(), "my tools/bin/iotrace"), (library_path(), "my tools/lib/libiotrace.so")] {
        fs::create_dir_all(sandbox.path(to).parent().unwrap()).unwrap();
        // Not in this process, where another test's child could inherit the open file and make it busy.
        sandbox.tool("cp", [from, sandbox.path(to)]).succeeds();
    }
    let words =
        ["LD_PRELOAD=libm.so.6", "my tools/bin/iotrace", "run", "sh", "-c", "echo $LD_PRELOAD > seen"];
    sandbox.tool("env", words).succeeds();
    assert_eq!(sandbox.read("seen"), "libm.so.6:libiotrace.so\n");
    assert_eq!(sandbox.file("seen").get("POSIX_BYTES_WRITTEN"), 24);
}

#[test]
fn the_command_inherits_ignored_signals_and_no_blocked_ones() {
    let sandbox = Sandbox::new();
    for setup in ["", "trap '' HUP INT PIPE CHLD;"] {
        let state = |through: &str| {
            let line = format!("{setup} exec {through} grep -E '^Sig(Blk|Ign)' /proc/self/status");
            sandbox.tool("bash", ["-c", &line, cli_path().to_str().unwrap()]).succeeds().stdout
        };
        assert_eq!(state(r#""$0" run --"#), state(""));
    }
}

#[test]
fn it_passes_signals_on_recovers_and_dies_as_the_command_did() {
    for (signal, to_group) in [(Signal::TERM, false), (Signal::USR1, false), (Signal::INT, true)] {
        let running = Traced::program("library/endings.c").arg("wait").through_run().spawn();
        running.wait_for_output("waiting");
        if to_group {
            running.signal_group(signal)
        } else {
            running.signal(signal)
        }
        let job = running.wait();
        assert_eq!(job.outcome.status.signal(), Some(signal.as_raw()), "{}", job.outcome);
        assert!(job.outcome.stderr.contains("Incomplete: 1 process was killed"), "{}", job.outcome);
        assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
        assert!(job.spooled_paths().is_empty());
    }
}

#[test]
fn it_leaves_other_jobs_alone() {
    let dead = Traced::program("library/endings.c").arg("abort").run_to_any_end();
    Traced::shell("echo a > a").through_run().inside(&dead).run();
    assert_eq!((dead.state_paths().len(), dead.file("out.dat").get("POSIX_WRITES")), (1, 0));
}

#[test]
fn an_aborted_mpi_job_leaves_one_log_with_every_rank() {
    for stack in Stack::all() {
        let job = Traced::program("cli/ranks.c").arg("abort").mpi(&stack, 3).through_run().run_to_any_end();
        assert!(!job.outcome.status.success() && job.outcome.stderr.contains("3 ranks"), "{}", job.outcome);
        assert_eq!((job.log_paths().len(), job.file("rank-?.dat").get("POSIX_BYTES_WRITTEN")), (1, 300));
        assert!(job.spooled_paths().is_empty());
    }
}

#[test]
fn closed_standard_streams_stay_closed() {
    let sandbox = iotrace_tests::Sandbox::new();
    let list_open = "for fd in 0 1 2; do test -e /proc/$$/fd/$fd && echo $fd >> open; done; true";
    let line = format!("\"$0\" run -q -- sh -c '{list_open}' <&- >&-");
    sandbox.tool("sh", ["-c".as_ref(), line.as_ref(), iotrace_tests::cli_path().as_os_str()]).succeeds();
    assert_eq!(sandbox.read("open"), "2\n");
}
