//! Where logs end up: at an exact path, in dated folders, on networked file systems, and out of a state folder that
//! nobody empties.

use std::fs::File;
use std::time::SystemTime;

use iotrace_logfmt::Log;
use iotrace_tests::{Records, Sandbox, Traced};

const TWO_WRITERS: &str = "dd if=/dev/zero of=a.dat bs=10 count=1 status=none; cp a.dat b.dat; true";

#[test]
fn all_processes_of_a_job_share_its_exact_path_and_no_other_job_touches_it() {
    let sandbox = Sandbox::new();
    let traced = Traced::shell(TWO_WRITERS).env("IOTRACE_LOGFILE", "job.iotrace").inside(&sandbox);
    assert_eq!(traced.clone().run().outcome.stderr, "");
    let first = std::fs::read(sandbox.path("job.iotrace")).unwrap();
    let log = Log::from_bytes(&first).unwrap();
    assert_eq!((Records::matching(&log, "?.dat").get("POSIX_BYTES_WRITTEN"), log.damage.len()), (20, 0));

    assert!(traced.run().outcome.stderr.contains("IOTRACE_LOGFILE"));
    assert_eq!(std::fs::read(sandbox.path("job.iotrace")).unwrap(), first);
    assert_eq!(sandbox.tool("ls", ["."]).stdout.matches(".iotrace\n").count(), 2);
}

#[test]
fn a_log_folder_is_expanded_once_and_takes_the_user_from_the_uid() {
    let job = Traced::shell(TWO_WRITERS)
        .env("IOTRACE_LOGDIR", "%u/100%%d")
        .envs([("USER", "x"), ("LOGNAME", "x")])
        .run();
    assert_eq!(job.tool("sh", ["-c", "ls $(id -un)/100%d"]).stdout.lines().count(), 1);
}

#[test]
fn later_processes_turn_old_state_into_logs_and_leave_fresh_state_alone() {
    let sandbox = Sandbox::new();
    let kill = |name| {
        Traced::shell(format!("echo > {name}; kill -KILL $$")).inside(&sandbox).run_to_any_end();
    };
    kill("old.dat");
    let [old] = &sandbox.state_paths()[..] else { panic!("not one state") };
    File::open(old.parent().unwrap()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    kill("fresh.dat");

    // One job in sixteen sweeps.
    let bystander = Traced::command("true").inside(&sandbox);
    for _ in (0..1000).take_while(|_| old.exists()) {
        bystander.clone().run();
    }
    assert_eq!(sandbox.state_paths().len(), 1);
    assert_eq!(sandbox.file("old.dat").get("POSIX_BYTES_WRITTEN"), 1);
}

mod as_root {
    use iotrace_logfmt::Log;
    use iotrace_tests::{MockMount, Records, Sandbox, Traced};

    fn write(name: &str) -> Traced {
        Traced::shell(format!("printf %100s > {name}"))
    }

    #[test]
    #[ignore = "needs root"]
    fn a_quota_error_that_only_close_tells_loses_nothing() {
        let sandbox = Sandbox::new();
        let settings = [("QUOTA", "1"), ("UNCACHED", "1")];
        let _mount = MockMount::new(&sandbox.path("backing"), &sandbox.path("full"), &settings);
        let preloaded = write("a.dat").env("IOTRACE_LOGDIR", "full").inside(&sandbox).run().outcome;
        let run = write("b.dat").through_run_with(["-q", "-o", "full/job.iotrace"]).inside(&sandbox);
        for outcome in [preloaded, run.run_to_any_end().outcome.exits(2)] {
            assert!(outcome.stderr.contains("quota"), "{outcome}");
        }
        assert_eq!(sandbox.tool("ls", ["-A", "backing"]).stdout, "");
        sandbox.cli(["recover", "--log-dir", "../logs"]).succeeds();
        assert_eq!(sandbox.file("?.dat").get("POSIX_BYTES_WRITTEN"), 200);
    }

    #[test]
    #[ignore = "needs root"]
    fn two_nodes_add_to_one_file_where_locks_are_local() {
        const EACH: i64 = 12;
        let sandbox = Sandbox::new();
        let settings = [("UNCACHED", "1"), ("LATENCY_US", "1000")];
        let _mounts =
            ["a", "b"].map(|node| MockMount::new(&sandbox.log_dir(), &sandbox.path(node), &settings));
        let start = |(node, number)| {
            let traced = write(&format!("{node}{number}.dat")).env("IOTRACE_JOB_ID", "7").inside(&sandbox);
            let state = sandbox.state_dir().join(node);
            traced
                .env("IOTRACE_STATEDIR", state)
                .env("IOTRACE_LOGFILE", format!("{node}/job.iotrace"))
                .spawn()
        };
        let running: Vec<_> =
            (0..EACH).flat_map(|number| [("a", number), ("b", number)]).map(start).collect();
        for running in running {
            assert_eq!(running.wait().outcome.succeeds().stderr, "");
        }
        assert_eq!(sandbox.tool("ls", ["-A", "../logs"]).stdout, "job.iotrace\n");
        assert_eq!(sandbox.file("*.dat").get("POSIX_BYTES_WRITTEN"), 2 * EACH * 100);
    }

    #[test]
    #[ignore = "needs root"]
    fn logs_appear_where_rename_takes_no_flags_and_there_are_no_hard_links() {
        for settings in [&[("NO_RENAME_FLAGS", "1")][..], &[("NO_RENAME_FLAGS", "1"), ("NO_LINKS", "1")]] {
            let sandbox = Sandbox::new();
            let _mount = MockMount::new(&sandbox.log_dir(), &sandbox.path("mount"), settings);
            for traced in [
                write("a.dat").env("IOTRACE_LOGDIR", "mount"),
                write("b.dat").env("IOTRACE_LOGFILE", "mount/b.iotrace"),
                write("c.dat").through_run_with(["-q", "-o", "mount/c.iotrace"]),
            ] {
                assert_eq!(traced.inside(&sandbox).run().outcome.stderr, "");
            }
            assert_eq!(sandbox.tool("ls", ["-A", "../logs"]).stdout.lines().count(), 3);
            assert_eq!(sandbox.file("?.dat").get("POSIX_BYTES_WRITTEN"), 300);
            let named = Log::open(&sandbox.log_dir().join("b.iotrace")).unwrap();
            assert_eq!(Records::matching(&named, "b.dat").get("POSIX_BYTES_WRITTEN"), 100);
        }
    }
}
