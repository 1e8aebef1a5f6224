//! However a process ends, it ends as it would have, and its I/O reaches a log exactly once.

use std::os::unix::process::ExitStatusExt;

use iotrace_tests::{Job, Sandbox, Signal, Traced, library_path, repository};

fn ending(way: &str) -> Traced {
    Traced::program("library/endings.c").arg(way)
}

#[track_caller]
fn assert_logged_once(job: Job, signal: Option<Signal>) {
    assert_eq!(job.outcome.status.signal(), signal.map(Signal::as_raw), "{}", job.outcome);
    let job = job.recovered();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
    assert_eq!(job.file("out.txt").get("STDIO_BYTES_WRITTEN"), 100);
    assert_eq!(
        std::fs::read_dir(job.log_dir()).unwrap().count(),
        1,
        "the log folder holds more than the log"
    );
    assert!(job.spooled_paths().is_empty(), "state was left: {:?}", job.spooled_paths());
}

#[test]
fn abort() {
    assert_logged_once(ending("abort").run_to_any_end(), Some(Signal::ABORT));
}

#[test]
fn segfault() {
    assert_logged_once(ending("segfault").run_to_any_end(), Some(Signal::SEGV));
}

#[test]
fn stack_overflow() {
    assert_logged_once(ending("overflow").run_to_any_end(), Some(Signal::SEGV));
}

#[test]
fn raw_exit() {
    assert_logged_once(ending("exit_group").run(), None);
}

#[test]
fn signals_of_a_scheduler() {
    for signal in [Signal::TERM, Signal::KILL, Signal::XCPU, Signal::USR1] {
        let running = ending("wait").spawn();
        running.wait_for_output("waiting");
        running.signal(signal);
        assert_logged_once(running.wait(), Some(signal));
    }
}

/// The program makes none of these system calls once it has returned from `main`, so they are ours.
#[track_caller]
fn assert_survives_a_kill_at(calls: &[libc::c_long]) {
    let job = ending("killed-at").args(calls.iter().map(ToString::to_string)).run_to_any_end();
    assert_logged_once(job, Some(Signal::SYS));
}

#[test]
fn kill_before_the_log_has_a_byte() {
    assert_survives_a_kill_at(&[libc::SYS_write, libc::SYS_pwrite64]);
}

#[test]
fn kill_before_the_log_has_its_name() {
    assert_survives_a_kill_at(&[libc::SYS_renameat, libc::SYS_renameat2, libc::SYS_linkat]);
}

#[test]
fn kill_after_the_log_is_in_place() {
    assert_survives_a_kill_at(&[libc::SYS_unlinkat]);
}

#[test]
fn kills_at_random_moments() {
    let build = library_path().with_file_name("");
    let args = ["--kills", "40", "--build", build.to_str().unwrap()];
    Sandbox::new().tool(repository().join("scripts/soak"), args).succeeds();
}
