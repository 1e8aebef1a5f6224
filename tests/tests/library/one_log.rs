//! A job leaves one log on a node, when it ends there, whatever it ran and whatever it did to its folder.

use std::fs::File;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use iotrace_counters::NANOS_PER_SECOND;
use iotrace_logfmt::{Log, topic};
use iotrace_tests::{Job, Records, Sandbox, Signal, Traced, cli_path, wait_until};

/// A script with the default log folder, its own: preloaded, and through `iotrace run`.
fn both_ways(script: &str) -> [Traced; 2] {
    let traced = Traced::shell(script).env_remove("IOTRACE_LOGDIR");
    [traced.clone(), traced.through_run_with(["-q"])]
}

#[track_caller]
fn only_log_below_work(job: &Job) -> Log {
    let found = job.tool("find", [".", "-name", "*iotrace*"]).stdout;
    assert_eq!(found.lines().count(), 1, "{found}\n{}", job.outcome);
    Log::open(&job.path(found.trim_end())).unwrap()
}

#[test]
fn three_hundred_commands_leave_one_log() {
    let job = Traced::shell("echo x > f; for i in $(seq 300); do cat f > g; done").run();
    assert_eq!((job.log_paths().len(), job.file("g").get("POSIX_BYTES_WRITTEN")), (1, 600));
    assert_eq!(fs::read_dir(job.state_dir()).unwrap().count(), 0);
}

#[test]
fn nothing_of_ours_is_in_the_folder_while_the_job_runs() {
    for traced in both_ways("echo x > f; cp f g; sh -c 'cp f h; kill -KILL $$'; ls -A") {
        let job = traced.run();
        assert_eq!(job.outcome.stdout, "f\ng\nh\n");
        assert_eq!(Records::matching(&only_log_below_work(&job), "?").get("POSIX_BYTES_WRITTEN"), 6);
    }
}

#[test]
fn a_job_may_clean_rename_archive_or_remove_its_folder() {
    let steps = [
        ("git init -q . && git clean -fdxq", true),
        ("mv ../own ../renamed", false),
        ("cd .. && tar cf own.tar own && rm -r own", false),
        ("rm first.dat && cd .. && rmdir own", false),
    ];
    for (step, keeps_folder) in steps {
        let script = format!("head -c 10 /dev/zero > first.dat && {step} && head -c 1 /dev/zero > last.dat");
        let preload = format!("LD_PRELOAD={}", iotrace_tests::library_path().display());
        for entry in [&[&preload[..]][..], &[cli_path().to_str().unwrap(), "run", "-q", "--"]] {
            let sandbox = Sandbox::new();
            fs::create_dir(sandbox.path("own")).unwrap();
            let start = Traced::command("env").args(["--chdir=own", "-u", "IOTRACE_LOGDIR", "-u", "PWD"]);
            let job = start.args(entry).args(["sh", "-c", &script]).bare().inside(&sandbox).run();
            let written = Records::matching(&only_log_below_work(&job), "*.dat").get("STDIO_BYTES_WRITTEN");
            assert_eq!((written, job.path("own").exists()), (11, keeps_folder), "{step}\n{}", job.outcome);
        }
    }
}

#[test]
fn a_process_that_outlives_the_script_adds_to_its_log() {
    let running = Traced::shell("echo a > early.dat; exec 3<&0; (read _ <&3; echo b > late.dat) &").spawn();
    wait_until("the script has ended", || running.has_exited());
    let job = running.wait();
    assert_eq!((job.log_paths().len(), job.file("*.dat").get("POSIX_BYTES_WRITTEN")), (1, 4));
    assert_eq!(job.spooled_paths().len(), 0);
}

#[test]
fn a_traced_script_can_ask_for_its_own_summary() {
    let job = Traced::shell(r#"echo abc > a; cp a b; "$0" summary --json --path b"#).arg(cli_path()).run();
    assert_eq!(job.outcome.json()["bytes_written"], 4);
    assert_eq!((job.log_paths().len(), job.file("b").get("POSIX_BYTES_WRITTEN")), (1, 4));
}

#[test]
fn a_shell_that_lives_for_days_holds_no_old_parts() {
    let script = "echo abc > a; cp a b; echo ready; read _; cp a c; echo copied; read _; cp a d";
    let mut running = Traced::shell(script).spawn();
    running.wait_for_output("ready");
    assert_eq!(running.log_paths().len(), 0);
    let leader = running.spooled_paths().into_iter().find(|path| path.extension() == Some("leader".as_ref()));
    let two_days_ago = SystemTime::now() - Duration::from_secs(48 * 60 * 60);
    File::open(leader.unwrap()).unwrap().set_modified(two_days_ago).unwrap();
    running.send("\n");
    running.wait_for_output("copied");
    assert_eq!(running.file("[b-d]").get("POSIX_BYTES_WRITTEN"), 8);
    running.send("\n");
    let job = running.wait();
    assert_eq!((job.log_paths().len(), job.file("[a-d]").get("POSIX_BYTES_WRITTEN")), (1, 16));
    assert!(job.fact_codes(topic::INCOMPLETE).is_empty());
}

#[test]
fn a_submitted_job_has_its_own_id_and_folder() {
    for variable in ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"] {
        let script = format!("echo a > a; mkdir sub; cd sub; {variable}=200 sh -c 'echo b > b'; true");
        let job = Traced::shell(script).env(variable, "100").env_remove("IOTRACE_LOGDIR").run();
        for (folder, id) in [(".", "100"), ("sub", "200")] {
            let logs = job.tool("find", [folder, "-maxdepth", "1", "-name", "*.iotrace"]).stdout;
            let summary = job.cli(["summary", "--json", logs.trim_end()]).succeeds().json();
            assert!(summary["job_id"].as_str().unwrap().starts_with(id), "{variable}: {summary}");
            assert_eq!(summary["bytes_written"], 2, "{variable}");
        }
    }
}

#[test]
fn a_killed_job_ran_until_the_kill() {
    const IDLE: Duration = Duration::from_millis(500);
    let victim = "echo > out.dat; echo $$; read _";
    let child = Traced::shell(r#"sh -c "$0"; true"#).arg(victim);
    let (under_run, alone) = (Traced::shell(victim).through_run(), Traced::shell(victim));
    for (traced, is_watched) in [(child, true), (under_run, true), (alone, false)] {
        let running = traced.spawn();
        running.wait_for_output("\n");
        let pid: i32 = running.stdout().trim_end().parse().unwrap();
        thread::sleep(IDLE);
        rustix::process::kill_process(rustix::process::Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
        let job = running.wait();
        if !is_watched {
            job.cli(["recover", "--just-ended"]).succeeds();
        }
        let log = job.logs();
        let mut processes = log.runs.iter().flat_map(|run| &run.processes);
        let victim = processes.find(|process| process.pid == pid as u32).unwrap();
        // Times of files lag by up to a tick of the kernel's clock.
        assert!(victim.end - victim.start + NANOS_PER_SECOND / 100 >= IDLE.as_nanos() as i64, "{victim:?}");
        assert!(job.fact_codes(topic::DEGRADED).is_empty());
    }
}

#[test]
fn a_kill_that_nothing_saw_gives_a_run_time_that_is_said_to_be_a_lower_bound() {
    let job = Traced::shell("echo > out.dat; kill -KILL $$").run_to_any_end().recovered();
    assert!(job.fact_codes(topic::DEGRADED).contains("end-unknown"));
}

#[test]
fn state_that_is_removed_under_the_job_is_reported() {
    for (removal, bytes) in
        [("rm -r ../state/*; cp a c", 8), ("rm -r ../state; cp a c", 8), ("rm -r ../state", 4)]
    {
        let script = Traced::shell(format!("echo abc > a; cp a b; {removal}; true"));
        for traced in [script.clone(), script.through_run()] {
            let job = traced.run();
            assert_eq!(job.file("[ac]").get("POSIX_BYTES_WRITTEN"), bytes, "{}", job.outcome);
            assert!(job.fact_codes(topic::INCOMPLETE).contains("state-removed"));
            assert!(job.cli(["summary"]).succeeds().stdout.contains("Incomplete"));
        }
    }
}
