//! Steps and MPI launches on both nodes.

use std::fs;

use iotrace_counters::Rank;
use iotrace_logfmt::Log;
use iotrace_tests::{Records, repository};

use super::cluster::CLUSTER;
use super::job::{BatchJob, hosts, intact, job_ids, written};

const BOTH_NODES: &str = "--nodes 2 --ntasks-per-node 2";
const TWO_ON_EACH: [&str; 4] = ["n1", "n1", "n2", "n2"];

#[test]
#[ignore = "needs root"]
fn a_script_with_steps_leaves_a_log_for_each_node_and_each_mpi_launch() {
    let script = "./write script.dat 1000
        for step in 1 2; do srun sh -c './write step-$SLURM_STEP_ID-$SLURM_PROCID.dat 200'; done
        srun --mpi=pmix finalize
        mpirun.openmpi --bind-to none finalize";
    let job = BatchJob::run("alice", BOTH_NODES, script);
    assert_eq!(job.read("output"), "");
    assert!(job.files().iter().all(|name| name.ends_with(".dat")), "{:?}", job.files());

    let log = job.logs(4);
    assert_eq!(written(&log, "script.dat"), [1000]);
    assert_eq!(written(&log, "step-*.dat"), [200; 8]);
    assert_eq!(written(&log, "own-?.dat"), [20; 4]);
    assert_eq!(Records::matching(&log, "shared.dat").on(Rank::All).get("MPIIO_BYTES_WRITTEN"), 800);
    assert_eq!(hosts(&log, "finalize"), TWO_ON_EACH.map(|host| [host; 2]).concat());
}

/// Slurm starts them with the job's preload, and leaves their variables to the task.
#[test]
#[ignore = "needs root"]
fn task_prologs_and_their_children_are_no_part_of_the_job() {
    let script = r#"printf '#!/bin/sh\n./write prolog.dat 100\n:' >prolog; chmod +x prolog
        srun --task-prolog "$PWD/prolog" sh -c 'echo $SLURM_SCRIPT_CONTEXT; setsid --wait ./write task.dat 200; :'"#;
    let job = BatchJob::run("alice", "", script);
    assert_eq!(job.read("output"), "prolog_task\n");
    assert_eq!(Vec::from_iter(job.files()), ["prolog", "prolog.dat", "task.dat"]);
    let log = job.logs(1);
    assert_eq!(written(&log, "*.dat"), [200]);
    assert_eq!(Records::matching(&log, "{task-prolog,site.conf}").get("POSIX_OPENS"), 0);
}

#[test]
#[ignore = "needs root"]
fn a_step_that_does_not_get_the_scripts_variables_is_a_job_of_its_own() {
    let job = BatchJob::run("alice", BOTH_NODES, r#"srun --export NONE "$PWD/write" step.dat 200"#);
    let log = Log::join(
        job.log_paths().iter().map(|path| intact(path)).filter(|log| !written(log, "*.dat").is_empty()),
    );
    assert_eq!(job_ids(&log), [format!("{}.0", job.id)].into());
    assert_eq!(written(&log, "step.dat"), [800]);
}

#[test]
#[ignore = "needs root"]
fn with_only_mpi_the_launch_is_the_only_log() {
    let script = "./write script.dat 1000; srun ./write step.dat 200; srun --mpi=pmix finalize";
    let job = BatchJob::run("alice", &format!("{BOTH_NODES} --export ALL,IOTRACE_ONLY_MPI=1"), script);
    let log = job.logs(1);
    assert_eq!((written(&log, "own-?.dat"), written(&log, "s[ct]*.dat")), (vec![10; 4], vec![]));
}

#[test]
#[ignore = "needs root"]
fn run_as_each_task_of_a_step_gives_one_log_with_or_without_the_sites_preload() {
    let script = "srun iotrace run -o tasks.iotrace -- sh -c './write task-$SLURM_PROCID.dat 200'
        srun --mpi=pmix iotrace run -o ranks.iotrace -- finalize";
    for options in ["", "--export ALL,IOTRACE_DISABLE=1"] {
        // The task prolog leaves such a job alone.
        let script = script.replace("iotrace run", "env -u IOTRACE_DISABLE iotrace run");
        let job = BatchJob::run("alice", &format!("{BOTH_NODES} {options}"), &script);
        assert_eq!(job.read("output"), "");
        assert_eq!(
            Vec::from_iter(job.files().iter().filter(|name| !name.ends_with(".dat"))),
            ["ranks.iotrace", "tasks.iotrace"]
        );

        let [tasks, ranks] = ["tasks.iotrace", "ranks.iotrace"].map(|name| intact(&job.folder.join(name)));
        assert_eq!([&tasks, &ranks].map(|log| job_ids(log).len()), [1, 1]);
        assert_eq!(
            (written(&tasks, "*.dat"), hosts(&tasks, "dd")),
            (vec![200; 4], TWO_ON_EACH.map(String::from).into())
        );
        assert_eq!(
            (written(&ranks, "own-?.dat"), hosts(&ranks, "finalize")),
            (vec![10; 4], TWO_ON_EACH.map(String::from).into())
        );
        for path in job.log_paths() {
            assert_eq!(written(&intact(&path), "*.dat"), [0; 0], "{} counts them again", path.display());
        }
    }
}

#[test]
#[ignore = "needs root"]
fn lammps_ends_and_writes_as_it_does_without_us() {
    let input = fs::read_to_string(repository().join("tests/programs/slurm/argon.lammps")).unwrap();
    let script = format!(
        "cat >input <<'INPUT'\n{input}INPUT
        srun --mpi=pmix lmp -in input -log none -screen none
        gzip --no-name --keep atoms.dump
        exit 3"
    );
    let [bare, traced] = ["--export ALL,IOTRACE_DISABLE=1", ""].map(|options| {
        BatchJob::submit("alice", &format!("{BOTH_NODES} {options}"), &script).ends_as("FAILED")
    });
    let results = |job: &BatchJob| {
        job.shell(&format!(
            "scontrol show job {} | grep -o ' ExitCode=.*'; cat output; ls -A; cksum *",
            job.id
        ))
    };
    assert!(results(&bare).starts_with(" ExitCode=3:0\n"), "{}", results(&bare));
    assert_eq!(results(&traced), results(&bare));
    assert_eq!(bare.log_paths().len(), 0);

    // The ranks are all that ran on the second node.
    let log = traced.logs(2);
    assert_eq!(hosts(&log, "lmp"), TWO_ON_EACH);
    let size = |name: &str| traced.folder.join(name).metadata().unwrap().len() as i64;
    let counted = |name: &str, counter| Records::matching(&log, name).get(counter);
    for name in ["atoms.dump", "part-0.dump", "part-1.dump", "part-2.dump", "part-3.dump", "final.restart"] {
        assert_eq!(counted(name, "STDIO_BYTES_WRITTEN"), size(name), "{name}");
    }
    assert_eq!(counted("shared.mpiio", "MPIIO_BYTES_WRITTEN"), size("shared.mpiio"));
    assert_eq!(counted("atoms.dump", "POSIX_BYTES_READ"), size("atoms.dump"));
    assert_eq!(counted("atoms.dump.gz", "POSIX_BYTES_WRITTEN"), size("atoms.dump.gz"));
}

#[test]
#[ignore = "needs root"]
fn run_on_the_login_host_gathers_the_job_that_its_srun_asks_for() {
    let home = CLUSTER.path("home/alice");
    let line = format!(
        "mkdir login; cd login
        iotrace run --quiet -o job.iotrace -- srun --quiet {BOTH_NODES} sh -c 'printf %200s >task-$SLURM_PROCID.dat'"
    );
    assert_eq!(CLUSTER.shell("alice", &home, &line).succeeds().stderr, "");
    let log = intact(&home.join("login/job.iotrace"));
    assert_eq!(written(&log, "*.dat"), [200; 4]);
    assert_eq!(hosts(&log, "sh"), TWO_ON_EACH);
}
