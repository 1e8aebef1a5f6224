//! Launchers leave no log, and each launch is one run, however its ranks end.

use iotrace_counters::Rank;
use iotrace_tests::{Family, Program, Running, Sandbox, Signal, Stack, Traced, cli_path};
use rustix::process::{Pid, kill_process};

use crate::{only_run, program, ranks_of, stacks, stacks_where};

/// Kills the ranks of `finalize pause`, once all have done their I/O.
pub(crate) fn kill_ranks(running: &Running, ranks: usize) {
    let pids = || -> Vec<i32> {
        let printed = running.stdout();
        let whole_lines = printed.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        whole_lines.filter_map(|line| line.strip_prefix("pid ")?.parse().ok()).collect()
    };
    iotrace_tests::wait_until("all ranks pause", || pids().len() == ranks || running.has_exited());
    assert_eq!(pids().len(), ranks, "the job ended by itself: {}", running.stdout());
    for pid in pids().into_iter().filter_map(Pid::from_raw) {
        // The launcher may have been quicker.
        kill_process(pid, Signal::KILL).ok();
    }
    iotrace_tests::wait_until("all ranks are dead", || pids().into_iter().all(iotrace_tests::is_dead));
}

#[test]
fn two_killed_launches_stay_two_runs() {
    for stack in stacks() {
        for traced in [program("finalize.c", &stack, 2), program("finalize.c", &stack, 2).in_ranks_only()] {
            let sandbox = Sandbox::new();
            for _ in 0..2 {
                let running = traced.clone().arg("pause").inside(&sandbox).spawn();
                kill_ranks(&running, 2);
                running.wait();
            }
            sandbox.cli(["recover"]).succeeds();
            assert_eq!(sandbox.log_paths().len(), 2);
            assert_eq!(sandbox.logs().runs.iter().map(ranks_of).collect::<Vec<_>>(), [[0, 1], [0, 1]]);
        }
    }
}

#[test]
fn two_launches_from_one_script_are_two_runs_of_one_job() {
    for stack in stacks() {
        let built = Program::new("mpi/finalize.c").mpi(&stack).build();
        let script = Traced::shell(r#""$@" && "$@""#).arg("sh").args(stack.launcher(2)).arg(built);
        let job = script.envs(stack.environment()).env("IOTRACE_FINALIZE_TIMEOUT", "0").run();
        let runs = job.logs().runs;
        assert_eq!(runs.iter().map(ranks_of).collect::<Vec<_>>(), [[0, 1], [0, 1]]);
        assert_eq!(runs[0].info.job_id, runs[1].info.job_id);
    }
}

#[test]
fn ranks_that_alone_have_the_library_agree_on_their_job() {
    for stack in stacks() {
        let job = program("finalize.c", &stack, 2).in_ranks_only().env("IOTRACE_FINALIZE_TIMEOUT", "0").run();
        job.log_path();
        assert_eq!(ranks_of(&only_run(&job)), [0, 1]);
    }
}

#[test]
fn run_as_each_task_of_a_launcher_gives_one_log_of_all() {
    for stack in stacks() {
        let built = Program::new("mpi/finalize.c").mpi(&stack).build();
        let sandbox = Sandbox::new();
        let tasks = Traced::command(cli_path()).args(["run", "-o", "../logs/job.iotrace", "--"]);
        // The second launch replaces the log of the first.
        for ranks in [2, 4] {
            let job = tasks.clone().arg(&built).mpi(&stack, ranks).bare().inside(&sandbox).run();
            assert_eq!((job.log_paths().len(), job.spooled_paths().len()), (1, 0));
            assert_eq!(ranks_of(&only_run(&job)), Vec::from_iter(0..ranks));
            assert_eq!(job.file("shared.dat").get("MPIIO_BYTES_WRITTEN"), 100 * i64::from(ranks));
            assert_eq!(job.outcome.stderr.matches("\nRan ").count(), 1, "{}", job.outcome);
        }
        let job = tasks.args(["sh", "-c", "printf x >> plain.dat"]).mpi(&stack, 3).bare().run();
        assert_eq!((job.log_paths().len(), job.file("plain.dat").get("POSIX_BYTES_WRITTEN")), (1, 3));
    }
}

#[test]
fn a_script_leaves_a_log_for_each_launch_and_one_for_the_rest() {
    for stack in stacks() {
        let built = Program::new("mpi/finalize.c").mpi(&stack).build();
        let script = r#""$@"; cp own-0.dat a; ls "$IOTRACE_LOGDIR" | wc -l; "$@"; cp own-0.dat b"#;
        let script =
            Traced::shell(script).arg("sh").args(stack.launcher(2)).arg(built).envs(stack.environment());
        let job = script.clone().run();
        assert_eq!((&job.outcome.stdout[..], job.log_paths().len()), ("1\n", 3));
        assert_eq!(job.file("{a,b}").get("POSIX_BYTES_WRITTEN"), 30);

        let job = script.through_run().run();
        assert_eq!((&job.outcome.stdout[..], job.log_paths().len()), ("0\n", 1));
        assert_eq!(job.file("shared.dat").on(Rank::All).get("MPIIO_BYTES_WRITTEN"), 400);
    }
}

#[test]
fn a_program_started_without_a_launcher_leaves_one_log() {
    for stack in stacks_where(|stack| stack.prefix().is_none() || stack.family() != Family::OpenMpi) {
        let built = Program::new("mpi/finalize.c").mpi(&stack).build();
        let job = Traced::command(built).envs(stack.environment()).run();
        job.log_path();
        assert_eq!(ranks_of(&only_run(&job)), [0]);
    }
}

#[test]
fn open_mpis_ranks_get_from_a_parameter_file_what_they_get_bare() {
    let cases: [(&str, &[&str], &str); 8] = [
        ("/* old:\nmca_base_env_list = FOO=1\n*/\n", &["-x", "BAR=1"], " 1"),
        ("mca_base_env_list = FOO=1\nmca_base_env_list = FOO=2\n", &[], "2 "),
        ("--mca mca_base_env_list \"FOO=1;BAR=2\"\n", &[], "1 2"),
        ("-x FOO=\"a b\" -x BAR=2\n", &[], "\"a b\"  2"),
        ("-x FOO='a b' -x BAR='c' \n", &[], "'a b' -x BAR='c'  "),
        ("-x FOO = c\n", &[], "c "),
        ("// -x FOO=old\n# -x BAR=old\n", &[], " "),
        ("--mca btl self -x FOO=1\n-x BAR=2\n", &[], "1 2"),
    ];
    // Later versions take patterns of names, for which we read no file.
    let stack = Stack::open_mpi();
    for (contents, options, expected) in cases {
        let sandbox = Sandbox::new();
        let file = sandbox.write("tuning", contents);
        let launcher = stack.launcher(1);
        let job =
            Traced::command(&launcher[0]).args(&launcher[1..]).envs(stack.environment()).inside(&sandbox);
        let job = job.arg("--tune").arg(file).args(options).args(["sh", "-c", r#"echo "$FOO $BAR""#]);
        for job in [job.clone().bare(), job] {
            assert_eq!(job.run().outcome.stdout, format!("{expected}\n"), "with {contents}");
        }
    }
}

#[test]
fn a_ranks_worker_is_of_the_job_without_the_launchers_variables() {
    let start_workers = "import os, subprocess\n\
        write = 'dd if=/dev/zero of=worker.dat bs=1000 count=1 oflag=append conv=notrunc status=none'.split()\n\
        for name in list(os.environ):\n  if name.startswith(('OMPI_', 'PMI', 'HYDRA_', 'I_MPI_')): del os.environ[name]\n\
        subprocess.run(write); subprocess.run(write, env={})";
    for stack in stacks() {
        let job = Traced::command("/usr/bin/python3").args(["-c", start_workers]).mpi(&stack, 2).run();
        assert_eq!(job.file("worker.dat").get("POSIX_BYTES_WRITTEN"), 4000);
        assert_eq!(job.log_paths().len(), 1);
    }
}
