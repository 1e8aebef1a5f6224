//! The epilog writes the logs of jobs that Slurm kills.

use std::thread;
use std::time::Duration;

use iotrace_live::system::now;
use iotrace_logfmt::{Ending, Log};

use super::cluster::CLUSTER;
use super::job::{BatchJob, hosts, intact, job_ids, processes, written};

/// Has `kill` end a job on both nodes, a while after its last I/O.
#[track_caller]
fn assert_logged_up_to_the_kill(state: &str, kill: impl FnOnce(&BatchJob)) {
    let job = BatchJob::submit("alice", "--nodes 2", "./write script.dat 1000; srun --mpi=pmix ranks wait");
    job.wait_for_output("ready");
    thread::sleep(Duration::from_secs(1));
    let alive = now();
    kill(&job);
    let job = job.ends_as(state);
    let (log, gone) = (job.logs(2), now());

    assert_eq!(written(&log, "*.dat"), [100, 100, 1000]);
    assert_eq!(hosts(&log, "ranks"), ["n1", "n2"]);
    for rank in processes(&log, "ranks") {
        assert_eq!(rank.ending, Ending::Died);
        assert!((alive..gone).contains(&rank.end), "it ends {} ns after the kill", rank.end - alive);
    }
    assert_eq!(Vec::from_iter(job.files()), ["rank-0.dat", "rank-1.dat", "script.dat"]);
}

#[test]
#[ignore = "needs root"]
fn a_cancelled_job_is_logged_up_to_its_end() {
    assert_logged_up_to_the_kill("CANCELLED", |job| drop(job.shell(&format!("scancel {}", job.id))));
}

/// Slurm looks at time limits every 30 seconds.
#[test]
#[ignore = "needs root"]
fn a_job_that_reaches_its_time_limit_is_logged_up_to_its_end() {
    assert_logged_up_to_the_kill("TIMEOUT", |job| {
        CLUSTER
            .shell("root", &job.folder, &format!("scontrol update job {} EndTime=now+1", job.id))
            .succeeds();
    });
}

/// Cancels a launch that has a rank on each node, and returns the log that it was to write.
fn cancelled(launch: &str) -> (BatchJob, Log) {
    let job = BatchJob::submit("alice", "--nodes 2", &format!("exec {launch} ranks wait"));
    job.wait_for_output("ready");
    job.shell(&format!("scancel {}", job.id));
    let job = job.ends_as("CANCELLED");
    let log = intact(&job.folder.join("job.iotrace"));
    (job, log)
}

#[test]
#[ignore = "needs root"]
fn run_as_each_task_of_a_cancelled_step_gives_one_log() {
    let (_, log) = cancelled("srun --mpi=pmix iotrace run -o job.iotrace --");
    assert_eq!(hosts(&log, "ranks"), ["n1", "n2"]);
    assert_eq!(written(&log, "*.dat"), [100, 100]);
}

#[test]
#[ignore = "needs root"]
fn run_around_a_cancelled_step_leaves_the_other_nodes_rank_to_the_epilog() {
    let (job, named) = cancelled("iotrace run -o job.iotrace -- srun --mpi=pmix");
    assert_eq!(hosts(&named, "ranks"), ["n1"]);
    assert!(job.read("output").contains("ranks are missing"));

    let in_site = job.log_paths().into_iter().map(|path| intact(&path));
    let rest = Vec::from_iter(in_site.filter(|log| job_ids(log) == job_ids(&named)));
    let log = Log::join(rest.into_iter().chain([named]));
    assert_eq!((log.runs.len(), written(&log, "*.dat")), (1, vec![100, 100]));
}
