//! Processes that a launcher gave ranks show as ranks, although they never use MPI.

use iotrace_counters::Rank;
use iotrace_tests::{Stack, Traced};

#[track_caller]
fn assert_four_ranks(traced: Traced) {
    let job = traced.run();
    for rank in 0..4 {
        assert_eq!(job.file(&format!("shard{rank}")).on(Rank::One(rank)).get("POSIX_BYTES_WRITTEN"), 512);
    }
    assert_eq!(job.cli(["summary", "--json"]).succeeds().json()["launches"], serde_json::json!([4]));
    let by_rank = job.cli(["summary", "--json", "--by", "rank", "--rank", "2"]).succeeds().stdout;
    assert!(by_rank.contains("\"rank\": 2") && !by_rank.contains("\"rank\": 1"), "{by_rank}");
    job.cli(["report", "-o", "job.html"]).succeeds();
    job.cli(["export", "--to", "darshan", "-o", "job.darshan"]).succeeds();
    let exported = job.cli(["summary", "--json", "job.darshan"]).succeeds().json();
    assert_eq!(exported["bytes_written"], 4 * 512);
}

fn started_with(variables: &str) -> Traced {
    Traced::shell(format!(
        "for r in 0 1 2 3; do {variables} dd if=/dev/zero of=shard$r count=1 status=none & done; wait"
    ))
}

#[test]
fn the_workers_of_torchrun_are_ranks() {
    assert_four_ranks(started_with("RANK=$r LOCAL_RANK=$r WORLD_SIZE=4 TORCHELASTIC_RUN_ID=none"));
}

#[test]
fn the_tasks_of_srun_are_ranks() {
    let step = "SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=4 SLURM_PROCID=$r";
    assert_four_ranks(started_with(step).env("SLURM_JOB_ID", "7"));
}

#[test]
fn so_are_those_of_mpirun() {
    for stack in [Stack::open_mpi(), Stack::mpich()] {
        let write = "dd if=/dev/zero of=shard$OMPI_COMM_WORLD_RANK$PMI_RANK count=1 status=none";
        assert_four_ranks(Traced::shell(write).mpi(&stack, 4));
    }
}
