//! We take a small share of the memory, address space and `/dev/shm` that the job might need.

use iotrace_tests::{Program, Traced};

#[test]
fn most_of_an_address_space_limit_stays_the_programs() {
    let program = Program::new("library/many-names.c").build();
    let job = Traced::shell(r#"ulimit -v 262144; exec "$0" 500000 200"#).arg(program).run();
    assert_eq!(job.file("*").get("POSIX_FAILED_STATS"), 500_000);
}

#[test]
fn the_memory_cap_holds_when_threads_race_to_grow_the_state() {
    const CAP_MIB: i64 = 16;
    // Beside the state, each thread has some kibibytes of its own.
    const THREADS_MIB: i64 = 4;
    let racing = Traced::program("library/racing-growth.c").flags(["-pthread"]);
    for state_folder in ["../state", "/dev/null/state"] {
        let traced = racing.clone().env("IOTRACE_MEMORY", format!("{CAP_MIB}M"));
        let job = traced.env("IOTRACE_STATEDIR", state_folder).run();
        assert!(
            job.outcome.stdout.trim_end().parse::<i64>().unwrap() <= CAP_MIB + THREADS_MIB,
            "{}",
            job.outcome
        );
        assert_eq!(job.file("*").get("POSIX_BYTES_WRITTEN"), 200 * 1000);
    }
}

mod as_root {
    use iotrace_logfmt::topic;
    use iotrace_tests::{Job, Program, Traced, library_path};

    /// Runs a traced script with the default state folder, on a `/dev/shm` of that size.
    fn with_dev_shm(size: &str, script: &str) -> Job {
        let setup = format!(
            r#"mount -t tmpfs -o size={size} none /dev/shm; unset IOTRACE_STATEDIR; LD_PRELOAD="$0" exec bash -ec "$1""#
        );
        let shell =
            Traced::command("unshare").args(["--mount", "sh", "-ec", &setup]).arg(library_path()).arg(script);
        shell.env("MANY_NAMES", Program::new("library/many-names.c").build()).bare().run()
    }

    #[test]
    #[ignore = "needs root"]
    fn all_processes_together_leave_most_of_dev_shm_free() {
        let script = "for i in 1 2 3 4; do $MANY_NAMES 200000 11 /dev/shm/window-$i & pids+=($!); done
            for pid in ${pids[*]}; do wait $pid; done";
        let job = with_dev_shm("64m", script);
        assert!(job.file("*").get("POSIX_FAILED_STATS") >= 4 * 200_000);
    }

    #[test]
    #[ignore = "needs root"]
    fn a_large_spool_is_published_early_into_the_same_log() {
        let job = with_dev_shm("4m", "echo x > f; for i in {1..400}; do cat f > g; done; ls ../logs | wc -l");
        assert_eq!(job.outcome.stdout, "1\n", "{}", job.outcome);
        assert_eq!((job.log_paths().len(), job.file("g").get("POSIX_BYTES_WRITTEN")), (1, 800));
        assert!(job.fact_codes(topic::INCOMPLETE).is_empty());
    }

    #[test]
    #[ignore = "needs root"]
    fn a_killed_state_that_outgrew_its_file_system_is_said_to_be_cut_short() {
        let job = with_dev_shm(
            "1m",
            "(for i in {1..5000}; do printf 0123456789 > f$i; done; kill -KILL $BASHPID) || true",
        );
        assert!((1..50_000).contains(&job.file("f*").get("STDIO_BYTES_WRITTEN")));
        assert!(job.fact_codes(topic::INCOMPLETE).contains("state-cut-short"));
        assert!(!job.cli(["summary"]).succeeds().stdout.contains("until then is counted"));
    }
}
