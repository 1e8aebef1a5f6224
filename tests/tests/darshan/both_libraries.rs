//! Sites that set Darshan up for every job.

use std::path::PathBuf;

use iotrace_tests::{Sandbox, Stack, Traced, library_path, repository};

use crate::judges::{darshan_logs_under, given};

#[test]
fn darshans_variables_are_ignored() {
    let settings = [
        ("DARSHAN_DISABLE", "1"),
        ("DARSHAN_LOGFILE", "theirs.darshan"),
        ("DARSHAN_LOGPATH", "."),
        ("DARSHAN_EXCLUDE_DIRS", "/"),
        ("DARSHAN_MOD_DISABLE", "POSIX"),
        ("DXT_ENABLE_IO_TRACE", "1"),
    ];
    let job = Traced::program("darshan/calls.c").flags(["-pthread"]).envs(settings).run();
    assert_eq!(job.file("main.dat").get("POSIX_BYTES_WRITTEN"), 600);
    assert_eq!(job.logs().runs[0].events().count(), 0);
    assert_eq!(darshan_logs_under(&job.work_dir()), Vec::<PathBuf>::new());
}

/// The program's files, and for each a counter with its true value.
type Expected<'a> = &'a [(&'a str, &'a str, i64)];

/// Runs the program with both libraries, in either order, and checks both logs.
fn check_with_both(program: &Traced, expected: Expected) {
    let (ours, theirs) = (library_path(), given("IOTRACE_TEST_DARSHAN"));
    let bare = program.clone().bare().run();
    for order in [[&ours, &theirs], [&theirs, &ours]] {
        let (sandbox, preload) = (Sandbox::new(), std::env::join_paths(order).unwrap());
        let program = program.clone().inside(&sandbox).env("LD_PRELOAD", &preload);
        let job = program.env("DARSHAN_LOGPATH", sandbox.work_dir()).run();
        job.outcome.assert_same_as(&bare.outcome);
        let their_logs = darshan_logs_under(&job.work_dir());
        assert_eq!(their_logs.len(), 1, "with {preload:?}");
        for &(files, counter, value) in expected {
            assert_eq!(job.file(files).get(counter), value, "our {counter} with {preload:?}");
            let totals =
                job.cli(["parse", "--path", files, their_logs[0].to_str().unwrap()]).succeeds().stdout;
            let values = totals.lines().filter_map(|row| row.split_once(&format!("\t{counter}\t")));
            let sum: i64 =
                values.map(|(_, rest)| rest.split('\t').next().unwrap().parse::<i64>().unwrap()).sum();
            assert_eq!(sum, value, "Darshan's {counter} with {preload:?}");
        }
    }
}

#[test]
#[ignore = "needs Darshan's library, built for MPICH and HDF5, in IOTRACE_TEST_DARSHAN"]
fn a_program_runs_unharmed_with_both_libraries() {
    let program = Traced::program("darshan/calls.c").flags(["-pthread"]).env("DARSHAN_ENABLE_NONMPI", "1");
    check_with_both(&program, &[("*.dat", "POSIX_BYTES_WRITTEN", 1200), ("stream.txt", "STDIO_WRITES", 2)]);
}

#[test]
#[ignore = "needs Darshan's library, built for MPICH and HDF5, in IOTRACE_TEST_DARSHAN"]
fn an_mpi_job_runs_unharmed_with_both_libraries() {
    let mpitest =
        Traced::program(repository().join("examples/mpitest/mpitest.c")).hdf5().mpi(&Stack::mpich(), 4);
    let expected = [
        ("posix-?.dat", "POSIX_WRITES", 64),
        ("shared.dat", "MPIIO_COLL_WRITES", 16),
        ("shared.dat", "POSIX_BYTES_WRITTEN", 4 << 20),
        ("*temperature", "H5D_BYTES_WRITTEN", 512),
    ];
    check_with_both(&mpitest, &expected);
}
