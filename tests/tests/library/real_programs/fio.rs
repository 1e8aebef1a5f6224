//! fio's engines, each writing 1 MiB in blocks of 4 KiB and reading it back.

use iotrace_logfmt::topic;
use iotrace_tests::{Job, Sandbox, Traced};

const SIZE: i64 = 1 << 20;

fn command(engine: &str) -> Traced {
    let job = ["--name=job", "--filename=fio.dat", "--rw=write", "--bs=4k", "--size=1m", "--verify=crc32c"];
    Traced::command("fio").args(job).arg(format!("--ioengine={engine}"))
}

fn fio(engine: &str) -> Job {
    command(engine).run()
}

#[track_caller]
fn assert_exact(engine: &str) {
    let file = fio(engine).file("fio.dat");
    assert_eq!([file.get("POSIX_BYTES_WRITTEN"), file.get("POSIX_BYTES_READ")], [SIZE; 2], "{engine}");
    assert_eq!(file.get("POSIX_MAX_BYTE_WRITTEN"), SIZE - 1, "{engine}");
}

#[test]
fn psync() {
    let file = fio("psync").file("fio.dat");
    assert_eq!([file.get("POSIX_WRITES"), file.get("POSIX_READS")], [256; 2]);
    assert_eq!([file.get("POSIX_BYTES_WRITTEN"), file.get("POSIX_BYTES_READ")], [SIZE; 2]);
    assert_eq!(file.get("POSIX_SIZE_WRITE_1K_10K"), 256);
}

#[test]
fn other_blocking_engines() {
    for engine in ["sync", "vsync", "pvsync", "pvsync2", "splice"] {
        assert_exact(engine);
    }
}

#[test]
fn asynchronous_engines() {
    for engine in ["posixaio", "libaio"] {
        assert_exact(engine);
    }
}

#[test]
fn mmap_shows_the_mapped_length_and_is_flagged() {
    let sandbox = Sandbox::new();
    sandbox.write("fio.dat", vec![1; SIZE as usize]);
    let job = command("mmap").args(["--rw=read", "--verify=0"]).inside(&sandbox).run();
    let file = job.file("fio.dat");
    assert_eq!([file.get("POSIX_MAPPED_BYTES"), file.get("POSIX_BYTES_READ")], [SIZE, 0]);
    let summary = job.cli(["summary"]).succeeds().stdout;
    assert!(summary.contains("mapped"), "{summary}");
}

#[test]
fn io_uring_is_flagged() {
    let (bare, job) = (command("io_uring").bare().run_to_any_end(), command("io_uring").run_to_any_end());
    assert_eq!(job.outcome.status, bare.outcome.status);
    if !bare.outcome.status.success() {
        return eprintln!("this kernel refuses io_uring, so there is nothing to flag");
    }
    let log = job.logs();
    let mut blind_spots = log.runs.iter().flat_map(|run| run.facts_on(topic::BLIND_SPOT));
    assert!(blind_spots.any(|fact| fact.subject == "io_uring".into()));
    let summary = job.cli(["summary"]).succeeds().stdout;
    assert!(summary.contains("io_uring"), "{summary}");
}
