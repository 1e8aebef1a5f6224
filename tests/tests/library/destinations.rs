//! Where logs end up: at an exact path, in dated folders, and out of a state folder that nobody empties.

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
    assert_eq!(sandbox.tool("ls", ["."]).stdout.matches(".iotrace\n").count(), 3);
}

#[test]
fn a_log_folder_is_expanded_once_for_the_whole_job() {
    let job = Traced::shell(TWO_WRITERS).env("IOTRACE_LOGDIR", "%u/100%%d").env("USER", "me").run();
    assert_eq!(job.tool("ls", ["me/100%d"]).stdout.lines().count(), 2);
}

#[test]
fn later_processes_turn_old_state_into_logs_and_leave_fresh_state_alone() {
    let sandbox = Sandbox::new();
    let kill = |name| {
        Traced::shell(format!("echo > {name}; kill -KILL $$")).inside(&sandbox).run_to_any_end();
    };
    kill("old.dat");
    let [old] = &sandbox.state_paths()[..] else { panic!("not one state") };
    File::open(old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    kill("fresh.dat");

    // One process in sixteen sweeps.
    let bystander = Traced::command("true").inside(&sandbox);
    assert!((0..1000).any(|_| (bystander.clone().run(), !old.exists()).1));
    assert_eq!(sandbox.state_paths().len(), 1);
    assert_eq!(sandbox.file("old.dat").get("POSIX_BYTES_WRITTEN"), 1);
}
