//! Under any limit the job goes on, tracing degrades as little as it can, and a warning says how.

use iotrace_logfmt::topic;
use iotrace_tests::Traced;

use crate::writer::{assert_fully_traced, assert_unharmed, assert_warned, writer, writer_after};

fn writer_under(limit: &str) -> Traced {
    writer_after(&format!("prlimit --pid $$ {limit}"))
}

#[test]
fn tight_limits_cost_nothing() {
    for limit in [
        "--as=33554432",
        "--core=0",
        "--cpu=60",
        "--data=8388608",
        "--fsize=65536",
        "--locks=0",
        "--memlock=0",
        "--msgqueue=0",
        "--nice=0",
        "--nofile=4",
        "--rss=0",
        "--rtprio=0",
        "--rttime=0",
        "--sigpending=0",
        "--stack=65536",
    ] {
        eprintln!("under {limit}");
        assert_fully_traced(&writer_under(limit).run());
    }
}

#[test]
fn file_size_limit_below_any_log() {
    assert_warned(&writer_under("--fsize=10").run(), "log");
}

#[test]
fn memory_limits_too_low_for_tracing() {
    for kib in (1024..8192).step_by(768) {
        for limit in [format!("--data={}", kib << 10), format!("--as={}", (kib + 6144) << 10)] {
            eprintln!("under {limit}");
            let job = writer_under(&limit).run();
            assert_unharmed(&job);
            if job.outcome.stderr.is_empty() {
                assert_fully_traced(&job);
            }
        }
    }
}

#[test]
fn missing_folders_are_made() {
    assert_fully_traced(&writer_after("rmdir ../state ../logs").run());
    assert_fully_traced(
        &writer_after("IOTRACE_STATEDIR=$IOTRACE_STATEDIR/a/b IOTRACE_LOGDIR=../logs/a/b").run(),
    );
}

#[test]
fn unusable_state_folder() {
    let job = writer_after("rmdir ../state; touch ../state").run();
    assert_fully_traced(&job);
    assert_warned(&job, "state");
}

#[test]
fn folders_removed_during_the_job() {
    let job = Traced::shell("printf 12345 > out.dat; rm -r ../state ../logs; printf 123 >> out.dat").run();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 8);
}

#[test]
fn unwritable_log_folder_leaves_state_to_recover() {
    let job = writer_after("rmdir ../logs; touch ../logs").run();
    assert_warned(&job, &job.log_dir().to_string_lossy());
    std::fs::remove_file(job.log_dir()).unwrap();
    assert_fully_traced(&job.recovered());
}

#[test]
fn deleted_working_directory() {
    let line = "mkdir gone; cd gone; rmdir ../gone; dd if=/dev/zero of=../out.dat bs=10 count=1 status=none";
    let job = Traced::shell(line).run();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 10);
}

#[test]
fn warning_never_goes_to_a_file_that_took_the_place_of_stderr() {
    let job =
        Traced::shell("exec 2> mine.txt; echo data > out.dat").env("IOTRACE_LOGDIR", "/dev/null/logs").run();
    assert_eq!(job.read("mine.txt"), "");
}

#[test]
fn warning_to_a_broken_stderr_does_no_harm() {
    for setup in [
        "exec 2>&-",
        "exec 2>/dev/full",
        "mkfifo fifo; exec 3<>fifo 2>fifo 3>&-",
        "head -c 20 /dev/zero > errors; exec 2>>errors; prlimit --pid $$ --fsize=20",
    ] {
        eprintln!("after {setup}");
        assert_unharmed(&writer_after(setup).env("IOTRACE_LOGDIR", "/dev/null/logs").run());
    }
}

#[test]
fn tiny_memory_cap_keeps_the_totals() {
    assert_fully_traced(&writer().env("IOTRACE_MEMORY", "128K").run());
}

#[test]
fn a_program_that_sandboxes_itself_is_logged_up_to_then() {
    for (sandbox, logged) in [("filter", 10), ("refused", 15), ("strict", 10)] {
        let program = Traced::program("library/sandboxed.c").arg(sandbox);
        let (bare, job) = (program.clone().bare().run_to_any_end(), program.run_to_any_end());
        // Strict mode is refused, with or without us, in a container that has a filter already.
        job.outcome.assert_same_as(&bare.outcome);
        assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), logged, "{sandbox}");
        assert!(job.logs().runs.iter().any(|run| run.facts_on(topic::INCOMPLETE).next().is_some()));
    }
}

mod as_root {
    use crate::writer::{assert_fully_traced, assert_warned, writer_among_own_mounts};

    #[test]
    #[ignore = "needs root"]
    fn state_folder_full_at_the_start_or_later() {
        for size in ["4k", "64k", "160k"] {
            let mount = format!("mount -t tmpfs -o size={size},mode=700 none ../state");
            assert_fully_traced(&writer_among_own_mounts(&mount, "true").run());
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn full_or_read_only_log_folder() {
        for setup in [
            "mount -t tmpfs -o size=4k none ../logs; head -c 4096 /dev/zero > ../logs/filler",
            "mount -t tmpfs -o ro none ../logs",
        ] {
            let job = writer_among_own_mounts(setup, "ls -A ../logs | sed /filler/d > litter").run();
            assert_warned(&job, &job.log_dir().to_string_lossy());
            assert_eq!(job.read("litter"), "");
            assert_fully_traced(&job.recovered());
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn no_proc_file_system() {
        assert_fully_traced(&writer_among_own_mounts("mount -t tmpfs none /proc", "true").run());
    }
}
