//! Programs whose calls and bytes follow from their arguments.

use iotrace_tests::{Traced, repository};

use super::with_hdf5;

#[test]
fn dd() {
    let job = Traced::command("dd")
        .args(["if=/dev/zero", "of=out.dat", "bs=4096", "count=250", "conv=fsync"])
        .run();
    let out = job.file("out.dat");
    assert_eq!(out.get("POSIX_WRITES"), 250);
    assert_eq!(out.get("POSIX_BYTES_WRITTEN"), 1_024_000);
    assert_eq!(out.get("POSIX_CONSEC_WRITES"), 249);
    assert_eq!(out.get("POSIX_ACCESS1_ACCESS"), 4096);
    assert_eq!(out.get("POSIX_FSYNCS"), 1);
}

#[test]
fn h5repack() {
    let job =
        Traced::command("h5repack").args(["-f", "GZIP=1", "in.h5", "out.h5"]).inside(&with_hdf5()).run();
    assert_eq!(job.file("in.h5:/grid").get("H5D_BYTES_READ"), 200 * 100 * 4);
    assert_eq!(job.file("out.h5:/grid").get("H5D_BYTES_WRITTEN"), 200 * 100 * 4);
    assert_eq!(job.file("out.h5").get("POSIX_MAX_BYTE_WRITTEN") + 1, job.size("out.h5"));
}

#[test]
fn numpy_in_multiprocessing_workers_is_one_job() {
    for start in ["fork", "forkserver", "spawn"] {
        let script = repository().join("tests/programs/library/workers.py");
        let job = Traced::command("/usr/bin/python3").arg("-B").arg(script).arg(start).through_run().run();
        assert_eq!(job.log_paths().len(), 1, "with {start}");
        for task in 0..4 {
            let name = format!("task-{task}.npy");
            let file = job.file(&name);
            // numpy writes the header through a descriptor, and the array through a stream.
            let written = file.get("POSIX_BYTES_WRITTEN") + file.get("STDIO_BYTES_WRITTEN");
            assert_eq!(written, job.size(&name), "{name} with {start}");
            assert_eq!(file.get("STDIO_BYTES_READ"), 80_000 * (task + 1), "{name} with {start}");
        }
    }
}
