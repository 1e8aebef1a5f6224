//! Each job has its own id and logs, however it was submitted.

use iotrace_logfmt::Log;

use super::job::{BatchJob, hosts, intact, job_ids, written};

#[test]
#[ignore = "needs root"]
fn each_task_of_an_array_is_a_job() {
    let script = "echo $SLURM_JOB_ID >id-$SLURM_ARRAY_TASK_ID; srun ./write task-$SLURM_ARRAY_TASK_ID.dat ${SLURM_ARRAY_TASK_ID}00";
    let array = BatchJob::run("alice", "--array 1-3", script);
    for task in 1..=3 {
        let log = array.named_in(&format!("id-{task}")).ends_as("COMPLETED").logs(1);
        assert_eq!(written(&log, "*.dat"), [task * 100]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_job_that_a_script_or_a_step_submits_is_not_part_of_it() {
    let script = "./write parent.dat 100
        sbatch --parsable --output output --wrap './write second.dat 200' >from-script
        srun sbatch --parsable --output output --nodes 2 --ntasks 2 --wrap 'srun ./write third.dat 300' >from-step";
    let parent = BatchJob::run("alice", "", script);
    let [second, third] = ["from-script", "from-step"].map(|name| parent.named_in(name).ends_as("COMPLETED"));
    assert_eq!(written(&parent.logs(1), "*.dat"), [100]);
    assert_eq!(written(&second.logs(1), "*.dat"), [200]);
    assert_eq!(written(&third.logs(2), "*.dat"), [600]);
}

#[test]
#[ignore = "needs root"]
fn a_requeued_job_starts_a_new_log() {
    let script = r#"./write try-${SLURM_RESTART_COUNT:-0}.dat 10${SLURM_RESTART_COUNT:-0}
        [ "$SLURM_RESTART_COUNT" ] || { echo waiting; sleep 600; }"#;
    let job = BatchJob::submit("alice", "--requeue", script);
    job.wait_for_output("waiting");
    // Slurm would hold it back for two minutes, and fails it if it starts in the second in which it was killed.
    job.shell(&format!(
        "scontrol requeue {0}; until squeue --jobs {0} | grep ' PD '; do sleep 0.3; done; scontrol update job {0} StartTime=now+2",
        job.id
    ));
    let job = job.ends_as("COMPLETED");
    let mut tries = Vec::from_iter(job.log_paths().iter().map(|path| intact(path)));
    tries.sort_by_key(job_ids);
    let found = |log: &Log| (job_ids(log), written(log, "*.dat"));
    assert_eq!(
        Vec::from_iter(tries.iter().map(found)),
        [([job.id.clone()].into(), vec![100]), ([format!("{}.r1", job.id)].into(), vec![101])]
    );
}

#[test]
#[ignore = "needs root"]
fn the_components_of_a_heterogeneous_job_are_one_job() {
    let script = "srun ./write first.dat 100 : ./write second.dat 200";
    let log = BatchJob::run("alice", "--nodelist n1 : --nodelist n2", script).logs(2);
    assert_eq!(written(&log, "*.dat"), [100, 200]);
    assert_eq!(hosts(&log, "dd"), ["n1", "n2"]);
}
