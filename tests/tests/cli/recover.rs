//! `iotrace recover`.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use iotrace_live::{Life, Machine, Snapshot};
use iotrace_tests::{Job, Running, Sandbox, Signal, Stack, Traced, wait_until};
use rustix::process::{Pid, kill_process};

fn waiting() -> Running {
    let running = Traced::program("library/endings.c").arg("wait").spawn();
    running.wait_for_output("waiting");
    running
}

fn crashed() -> Job {
    Traced::program("library/endings.c").arg("abort").run_to_any_end()
}

/// An MPI job of three ranks, all killed, with no traced launcher to log them.
fn killed_launch(stack: &Stack) -> Job {
    let running = Traced::program("cli/ranks.c").arg("wait").mpi(stack, 3).in_ranks_only().spawn();
    running.wait_for_output("ready");
    // The launcher ends the others.
    let first = running.stdout().split(' ').nth(1).unwrap().parse().unwrap();
    kill_process(Pid::from_raw(first).unwrap(), Signal::KILL).unwrap();
    let job = running.wait();
    let is_alive = |path: &PathBuf| {
        Snapshot::open(path).is_ok_and(|state| state.identity.life(&Machine::this()) == Life::Alive)
    };
    wait_until("all ranks are dead", || !job.state_paths().iter().any(is_alive));
    job
}

fn state_of_rank(job: &Job, rank: u32) -> PathBuf {
    let is_it = |path: &PathBuf| {
        Snapshot::open(path).is_ok_and(|state| state.identity.run.mpi && state.identity.rank == rank)
    };
    job.state_paths().into_iter().find(is_it).unwrap()
}

/// Into a spool that has been published and removed.
fn put_back(state: &Path, bytes: &[u8]) {
    fs::DirBuilder::new().mode(0o700).create(state.parent().unwrap()).unwrap();
    fs::write(state, bytes).unwrap();
}

/// Changes the bytes of a state as if it had been made elsewhere or by another process.
fn rewrite(sandbox: &Sandbox, from: &[u8], to: &[u8]) {
    assert!(!sandbox.state_paths().is_empty());
    for path in sandbox.state_paths() {
        let mut bytes = fs::read(&path).unwrap();
        let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from)).collect();
        assert!(!places.is_empty());
        places.into_iter().for_each(|at| bytes[at..at + to.len()].copy_from_slice(to));
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_live_process_is_left_alone_and_a_zombie_is_dead() {
    let running = waiting();
    assert!(running.cli(["recover"]).succeeds().stderr.contains("1 process still running"));
    assert_eq!((running.state_paths().len(), running.log_paths().len()), (1, 0));

    running.signal(Signal::KILL);
    wait_until("it is a zombie", || running.has_exited());
    let outcome = running.cli(["recover"]).succeeds();
    assert_eq!(outcome.stdout.trim_end(), running.log_path().to_str().unwrap());
    assert_eq!(running.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
}

#[test]
fn a_process_that_is_killed_but_still_dying_is_dead() {
    for signal in [Signal::KILL, Signal::TERM] {
        let running = Traced::program("cli/dying.c").arg(signal.as_raw().to_string()).spawn();
        running.wait_for_output("dying");
        running.cli(["recover"]).succeeds();
        assert_eq!(running.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
    }
}

#[test]
fn a_process_whose_first_thread_has_ended_is_alive() {
    let running = Traced::program("cli/leaderless.c").flags(["-pthread"]).spawn();
    let is_zombie = || fs::read_to_string(format!("/proc/{}/stat", running.pid())).unwrap().contains(") Z ");
    wait_until("the first thread has ended", is_zombie);
    assert!(running.cli(["recover"]).succeeds().stderr.contains("1 process still running"));
}

#[test]
fn straight_after_an_abort_every_rank_is_recovered() {
    for stack in Stack::all() {
        let job = Traced::program("cli/ranks.c").arg("abort").mpi(&stack, 3).in_ranks_only().run_to_any_end();
        let outcome = job.cli(["recover"]).succeeds();
        assert!(outcome.stderr.contains("recovered 3 processes"), "on {stack}: {outcome}");
        assert_eq!(job.file("rank-?.dat").get("POSIX_BYTES_WRITTEN"), 300);
    }
}

#[test]
fn a_traced_launcher_logs_the_ranks_that_it_outlives() {
    for stack in Stack::all() {
        let running = Traced::program("cli/ranks.c").arg("abort").mpi(&stack, 3).spawn();
        // MPICH's launcher ends first, and leaves that to its daemon.
        wait_until("the spool is published", || running.has_exited() && running.spooled_paths().is_empty());
        let job = running.wait();
        assert_eq!(job.file("rank-?.dat").get("POSIX_BYTES_WRITTEN"), 300, "on {stack}");
        assert_eq!(job.log_paths().len(), 1, "on {stack}");
    }
}

#[test]
fn a_later_process_with_the_same_pid_is_not_the_one() {
    let job = crashed();
    let mut identity = Snapshot::open(&job.state_paths()[0]).unwrap().identity;
    // Start times are known to a hundredth of a second.
    thread::sleep(std::time::Duration::from_millis(20));
    let later = waiting();
    identity.pid = later.pid();
    assert_eq!(identity.life(&Machine::this()), Life::Dead);
}

#[test]
fn other_commands_mention_what_can_be_recovered() {
    let job = crashed();
    let outcome = job.cli(["summary"]).exits(2);
    assert!(outcome.stderr.contains("`iotrace recover`") && outcome.stderr.lines().count() == 1, "{outcome}");
    Traced::shell("echo a > a").inside(&job).run();
    assert!(job.cli(["summary"]).succeeds().stderr.contains("`iotrace recover`"));
    assert_eq!(job.recovered().cli(["summary"]).succeeds().stderr, "");
}

#[test]
fn concurrent_recoveries_join_the_ranks_into_one_log() {
    for stack in Stack::all() {
        let job = killed_launch(&stack);
        thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| job.cli(["recover"]).succeeds()))));
        assert_eq!(fs::read_dir(job.log_dir()).unwrap().count(), 1);
        assert_eq!(job.file("rank-?.dat").get("POSIX_BYTES_WRITTEN"), 300);
        assert!(job.cli(["summary"]).succeeds().stdout.contains("Incomplete: 3 processes were killed"));
        assert!(job.spooled_paths().is_empty());
    }
}

#[test]
fn missing_ranks_are_named_and_join_when_they_turn_up() {
    let job = killed_launch(&Stack::mpich());
    let (state, aside) = (state_of_rank(&job, 1), job.path("aside"));
    fs::rename(&state, &aside).unwrap();
    assert!(job.cli(["recover"]).succeeds().stderr.contains("rank 1 of 3 is missing"));
    assert!(job.cli(["summary"]).succeeds().stdout.contains("rank 1 of 3 is missing"));

    put_back(&state, &fs::read(aside).unwrap());
    let job = job.recovered();
    assert_eq!((job.log_paths().len(), job.file("rank-?.dat").get("POSIX_BYTES_WRITTEN")), (1, 300));
    assert!(!job.cli(["summary"]).succeeds().stdout.contains("missing"));
}

#[test]
fn a_recovery_that_was_killed_before_it_removed_a_state_counts_nothing_twice() {
    let job = killed_launch(&Stack::mpich());
    let state = state_of_rank(&job, 2);
    let bytes = fs::read(&state).unwrap();
    let job = job.recovered();
    let log = fs::read(job.log_path()).unwrap();
    put_back(&state, &bytes);
    let job = job.recovered();
    assert_eq!(fs::read(job.log_path()).unwrap(), log);
    assert!(job.spooled_paths().is_empty());
}

#[test]
fn another_hosts_job_is_recovered_only_once_it_is_named_as_ended() {
    let job =
        Traced::program("library/endings.c").arg("abort").env("IOTRACE_JOB_ID", "4711.0").run_to_any_end();
    let Machine { host, boot_id, .. } = Machine::this();
    rewrite(&job, &[&host[..], &[boot_id.len() as u8], &boot_id].concat(), b"~");
    assert!(job.cli(["recover"]).succeeds().stderr.contains("iotrace recover --ended 4711.0"));
    job.cli(["recover", "--ended", "471"]).succeeds();
    assert!(job.log_paths().is_empty());
    job.cli(["recover", "--ended", "4711"]).succeeds();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
}

#[test]
fn naming_a_live_job_as_ended_does_not_touch_it() {
    let running = waiting();
    let id = Snapshot::open(&running.state_paths()[0]).unwrap().identity.run.job_id.to_string();
    running.cli(["recover", "--ended", &id]).succeeds();
    assert_eq!((running.state_paths().len(), running.log_paths().len()), (1, 0));
}

#[test]
fn the_state_outlives_a_log_folder_that_is_gone() {
    let job = crashed();
    fs::remove_dir(job.log_dir()).and_then(|()| fs::write(job.log_dir(), "")).unwrap();
    assert!(job.cli(["recover"]).exits(2).stderr.contains("--log-dir"));
    let report = job.cli(["recover", "--json", "--log-dir", "elsewhere"]).succeeds().json();
    assert!(report["recovered"][0]["log"].as_str().unwrap().contains("/work/elsewhere/"));
    assert!(job.spooled_paths().is_empty());
}

#[test]
fn links_and_junk_are_not_taken_for_states() {
    let job = crashed();
    let state = job.state_paths().remove(0);
    fs::rename(&state, job.path("target"))
        .and_then(|()| std::os::unix::fs::symlink(job.path("target"), &state))
        .unwrap();
    job.cli(["recover"]).succeeds();
    assert!(job.log_paths().is_empty() && state.is_symlink());

    let junk = state.with_file_name("999999999-0.state");
    fs::write(&junk, [1; 8192]).unwrap();
    assert!(job.cli(["recover"]).exits(2).stderr.contains("999999999-0.state") && junk.exists());
    // What a process leaves that is killed just after making the file.
    fs::write(&junk, "").unwrap();
    job.cli(["recover"]).succeeds();
    assert!(!junk.exists());
}

mod as_root {
    #[test]
    #[ignore = "needs root"]
    fn another_users_state_is_not_trusted() {
        let job = super::crashed();
        std::os::unix::fs::chown(&job.state_paths()[0], Some(65534), None).unwrap();
        let job = job.recovered();
        assert_eq!((job.state_paths().len(), job.log_paths().len()), (1, 0));
    }
}
