//! `examples/mpitest` leaves one log with the counts that its source states.

use iotrace_tests::{Job, Stack, Traced, repository};

const KIB: i64 = 1024;

fn dump(job: &Job) -> String {
    job.tool("h5dump", ["-p", "example.h5"]).succeeds().stdout
}

#[test]
fn counts_are_true_in_every_layer_and_the_data_is_the_same() {
    for stack in &Stack::all_where(Stack::has_hdf5) {
        let mpitest = Traced::program(repository().join("examples/mpitest/mpitest.c")).hdf5().mpi(stack, 4);
        let (job, bare) = (mpitest.clone().run(), mpitest.bare().run());
        assert_eq!(job.log_paths().len(), 1, "on {stack}: {:?}", job.log_paths());
        assert_eq!(dump(&job), dump(&bare), "on {stack}");
        assert!(dump(&job).contains("(7,0): 56, 57, 58, 59, 60, 61, 62, 63"), "on {stack}");

        for (files, counter, value) in [
            ("posix-?.dat", "POSIX_OPENS", 4),
            ("posix-?.dat", "POSIX_WRITES", 64),
            ("posix-?.dat", "POSIX_CONSEC_WRITES", 60),
            ("posix-?.dat", "POSIX_SIZE_WRITE_10K_100K", 64),
            ("posix-?.dat", "POSIX_BYTES_WRITTEN", 4096 * KIB),
            ("posix-?.dat", "POSIX_BYTES_READ", 4096 * KIB),
            ("posix-?.dat", "POSIX_FSYNCS", 4),
            ("posix-3.dat", "POSIX_MAX_BYTE_WRITTEN", 1024 * KIB - 1),
            ("ranks.txt", "STDIO_OPENS", 4),
            ("ranks.txt", "STDIO_WRITES", 4),
            ("ranks.txt", "STDIO_BYTES_WRITTEN", 64),
            ("shared.dat", "MPIIO_COLL_OPENS", 4),
            ("shared.dat", "MPIIO_COLL_WRITES", 16),
            ("shared.dat", "MPIIO_INDEP_READS", 4),
            ("shared.dat", "MPIIO_BYTES_WRITTEN", 4096 * KIB),
            ("shared.dat", "MPIIO_BYTES_READ", 1024 * KIB),
            ("shared.dat", "POSIX_BYTES_WRITTEN", 4096 * KIB),
            ("example.h5", "H5F_OPENS", 4),
            ("example.h5:/temperature", "H5D_OPENS", 4),
            ("example.h5:/temperature", "H5D_WRITES", 4),
            ("example.h5:/temperature", "H5D_BYTES_WRITTEN", 512),
        ] {
            assert_eq!(job.file(files).get(counter), value, "{files} {counter} on {stack}");
        }

        let summary = job.cli(["summary"]).succeeds().stdout;
        assert!(summary.contains("shared.dat") && summary.contains("/temperature"), "{summary}");
    }
}
