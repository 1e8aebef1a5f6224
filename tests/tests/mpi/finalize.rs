//! The reduction in `MPI_Finalize`, which no job may hang in.

use std::time::Duration;

use iotrace_counters::Rank;
use iotrace_tests::{Family, Job, Program, Stack, Traced, library_path};

use crate::{only_run, program, ranks_of, stacks, stacks_where};

#[track_caller]
fn assert_reduced(job: &Job, ranks: u32) {
    job.log_path();
    assert_eq!(ranks_of(&only_run(job)), Vec::from_iter(0..ranks));
    assert_eq!(job.file("shared.dat").on(Rank::All).get("MPIIO_BYTES_WRITTEN"), 100 * i64::from(ranks));
    assert_eq!(job.file("own-1.dat").on(Rank::One(1)).get("POSIX_BYTES_WRITTEN"), 10);
    assert_eq!(warnings(job), [] as [&str; 0]);
    assert_eq!(job.spooled_paths().len(), 0);
}

/// The launch wrote no log, so the node's has these ranks.
#[track_caller]
fn assert_logged_alone(job: &Job, ranks: &[u32]) {
    job.log_path();
    assert_eq!(ranks_of(&only_run(job)), ranks);
    assert_eq!(job.file("shared.dat").get("MPIIO_BYTES_WRITTEN"), 100 * ranks.len() as i64);
    assert_eq!(job.spooled_paths().len(), 0);
}

/// Every record's counters that don't depend on timing, by name and rank.
fn counts(job: &Job) -> Vec<String> {
    let is_timeless = |line: &&str| {
        let timed = ["_F_", "LATENCY", "TIME", "FASTEST", "SLOWEST"];
        line.contains(".dat") && !line.starts_with('#') && !timed.iter().any(|word| line.contains(word))
    };
    let without_id = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        format!("{} {} {} {}", fields[5].rsplit('/').next().unwrap(), fields[1], fields[3], fields[4])
    };
    let mut lines: Vec<_> =
        job.cli(["parse"]).succeeds().stdout.lines().filter(is_timeless).map(without_id).collect();
    lines.sort();
    assert!(lines.contains(&"shared.dat -1 MPIIO_BYTES_WRITTEN 300".into()), "{lines:?}");
    lines
}

fn warnings(job: &Job) -> Vec<&str> {
    job.outcome.stderr.lines().filter(|line| line.starts_with("iotrace: ")).collect()
}

/// Three ranks, of which `untraced` lacks the library.
fn lacking(stack: &Stack, untraced: u32) -> Traced {
    let script = format!(
        r#"[ "${{PMIX_RANK:-$PMI_RANK}}" = {untraced} ] || export LD_PRELOAD="$0"
        exec "$1""#
    );
    let built = Program::new("mpi/finalize.c").mpi(stack).build();
    Traced::shell(script).arg(library_path()).arg(built).mpi(stack, 3).bare()
}

#[test]
fn ranks_that_arrive_apart_give_one_log() {
    for stack in stacks() {
        assert_reduced(&program("finalize.c", &stack, 3).args(["late", "1"]).run(), 3);
    }
}

#[test]
#[ignore = "needs a minute for each stack"]
fn ranks_that_arrive_a_minute_apart_give_one_log() {
    for stack in stacks() {
        let traced = program("finalize.c", &stack, 2).args(["late", "65"]);
        assert_reduced(&traced.time_limit(Duration::from_secs(200)).run(), 2);
    }
}

#[test]
fn a_rank_without_the_library_is_given_up_on() {
    for stack in stacks() {
        for (untraced, traced) in [(0, [1, 2]), (1, [0, 2])] {
            let job = lacking(&stack, untraced).env("IOTRACE_FINALIZE_TIMEOUT", "1").run();
            assert_logged_alone(&job, &traced);
            let warnings = warnings(&job);
            assert!(
                !warnings.is_empty() && warnings.iter().all(|line| line.contains("LD_PRELOAD")),
                "{warnings:?}"
            );
        }
    }
}

#[test]
fn by_default_a_partly_traced_job_waits_for_seconds_and_names_the_missing_rank() {
    let job = lacking(&Stack::open_mpi(), 1).time_limit(Duration::from_secs(60)).run();
    assert_logged_alone(&job, &[0, 2]);
    assert_eq!(warnings(&job), [] as [&str; 0]);
    assert!(job.cli(["summary"]).succeeds().stdout.contains("rank 1 of 3 is missing"));
}

#[test]
fn a_rank_that_comes_after_the_others_gave_up_is_reduced_as_if_it_had_been_in_time() {
    for stack in stacks() {
        let traced = program("finalize.c", &stack, 3);
        let late = traced.clone().args(["late", "3"]).env("IOTRACE_FINALIZE_TIMEOUT", "0.5").run();
        assert_logged_alone(&late, &[0, 1, 2]);
        assert_eq!(counts(&late), counts(&traced.run()));
        let summary = late.cli(["summary"]).succeeds().stdout;
        assert!(!summary.contains("Degraded") && !summary.contains("Incomplete"), "{summary}");
    }
}

#[test]
fn a_timeout_of_zero_never_waits() {
    for stack in stacks() {
        let job = program("finalize.c", &stack, 2).env("IOTRACE_FINALIZE_TIMEOUT", "0").run();
        assert_logged_alone(&job, &[0, 1]);
        assert_eq!(warnings(&job), [] as [&str; 0]);
    }
}

#[test]
fn files_that_the_program_writes_inside_finalize_are_its_own() {
    for stack in stacks() {
        let job = program("finalize.c", &stack, 2).arg("callback").run();
        assert_reduced(&job, 2);
        let file = job.file("callback.dat").on(Rank::All);
        assert_eq!(file.get("POSIX_BYTES_WRITTEN"), 14);
        assert!(
            file.in_layer(iotrace_counters::Layer::POSIX).all(|record| record.kind == Default::default())
        );
    }
}

#[test]
fn a_receive_that_the_program_left_open_gets_none_of_our_messages() {
    for stack in stacks() {
        assert_reduced(&program("finalize.c", &stack, 2).arg("wildcard").run(), 2);
    }
}

#[test]
fn running_out_of_communicators_is_not_fatal() {
    for stack in stacks_where(|stack| stack.family() == Family::Mpich) {
        let job =
            program("finalize.c", &stack, 2).arg("exhausted").env("IOTRACE_FINALIZE_TIMEOUT", "3").run();
        assert_logged_alone(&job, &[0, 1]);
    }
}

#[test]
fn ranks_keep_their_state_if_the_log_cannot_be_written() {
    for stack in stacks() {
        let sandbox = iotrace_tests::Sandbox::new();
        std::fs::remove_dir(sandbox.log_dir()).unwrap();
        std::fs::write(sandbox.log_dir(), "a file in the folder's place").unwrap();
        let job = program("finalize.c", &stack, 2).inside(&sandbox).run();
        assert!(!warnings(&job).is_empty());
        std::fs::remove_file(sandbox.log_dir()).unwrap();
        assert_eq!(job.recovered().file("shared.dat").get("MPIIO_BYTES_WRITTEN"), 200);
    }
}
