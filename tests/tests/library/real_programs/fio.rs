//! fio's engines, each writing 1 MiB in blocks of 4 KiB and reading it back.

use iotrace_tests::{Job, Traced};

const SIZE: i64 = 1 << 20;

fn fio(engine: &str) -> Job {
    let job = ["--name=job", "--filename=fio.dat", "--rw=write", "--bs=4k", "--size=1m", "--verify=crc32c"];
    Traced::command("fio").args(job).arg(format!("--ioengine={engine}")).run()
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
