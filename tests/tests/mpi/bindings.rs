//! The ways into MPI other than plain C.

use std::os::unix::fs::symlink;

use iotrace_counters::Layer;
use iotrace_tests::{Program, Sandbox, Stack, Traced, repository};

use crate::{only_run, program, ranks_of, stacks};

#[test]
fn fortran_subarrays_through_each_binding() {
    for stack in stacks() {
        for (number, binding) in (1..).zip(stack.fortran_bindings()) {
            eprintln!("with {binding}");
            // `mpif.h` declares no interfaces, so buffers of different types look like a mistake.
            let flags = [format!("-DBINDING={number}"), "-fallow-argument-mismatch".into()];
            let job = program("solution.F90", &stack, 2).flags(flags).run();
            job.log_path();
            let file = job.file("solution.dat");
            assert_eq!(job.size("solution.dat"), 3 * 5 * 8 * 8 * 8 * 8);
            assert_eq!(file.get("MPIIO_BYTES_WRITTEN"), job.size("solution.dat"));
            assert_eq!(file.get("MPIIO_COLL_WRITES"), 6);
            assert_eq!(file.get("MPIIO_COMBINER_SUBARRAY"), 8);
            assert_eq!(file.get("MPIIO_EXTENT_WRITE_10K_100K"), 6);
            assert_eq!((file.get("MPIIO_NB_READS"), file.get("MPIIO_BYTES_READ")), (2, 80));
        }
    }
}

#[test]
fn mpi4py_which_loads_mpi_privately() {
    let script = repository().join("tests/programs/mpi/shared.py");
    let job = Traced::command("/usr/bin/python3").arg(script).mpi(&Stack::open_mpi(), 2).run();
    job.log_path();
    let file = job.file("shared.dat");
    assert_eq!((file.get("MPIIO_COLL_WRITES"), file.get("MPIIO_NB_WRITES")), (2, 2));
    assert_eq!((file.get("MPIIO_BYTES_WRITTEN"), file.get("MPIIO_RANKS")), (400, 2));
}

#[test]
fn sessions_without_init_are_one_run() {
    let mut has_sessions = false;
    for stack in stacks() {
        let job = program("sessions.c", &stack, 2).run();
        if job.outcome.stdout.is_empty() {
            assert_eq!(job.log_paths().len(), 0, "this MPI has no sessions, so the program did nothing");
            continue;
        }
        has_sessions = true;
        let run = only_run(&job);
        assert_eq!((run.info.ranks, ranks_of(&run)), (2, vec![0, 1]));
        assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 200);
        let opens = job.outcome.stdout.matches("opened").count();
        assert_eq!(job.file("out.dat").get("MPIIO_COLL_OPENS"), opens as i64);
    }
    iotrace_tests::Stack::assert_one_fitted(has_sessions);
}

#[test]
fn an_unknown_mpi_gets_the_programs_calls_and_no_others() {
    assert_is_asked_nothing(Program::new("mpi/unknown-mpi.c"), "libunknown.so");
}

/// The real MPICH behind the mock supplies all the names by which its family is known.
#[test]
fn mpich_3_0_whose_status_is_larger_is_asked_nothing() {
    let mock = Program::new("mpi/unknown-mpi.c").mpi(&Stack::mpich()).flags(["-Wl,--no-as-needed"]);
    assert_is_asked_nothing(mock, "libmpich.so.10");
}

fn assert_is_asked_nothing(mock: Program, soname: &str) {
    let library = mock.flags(["-DLIBRARY".into(), format!("-Wl,-soname,{soname}")]).shared().build();
    let sandbox = Sandbox::new();
    symlink(&library, sandbox.path(soname)).unwrap();
    let traced = Traced::program("mpi/unknown-mpi.c").flags([library.to_str().unwrap()]);
    let traced = traced.env("LD_LIBRARY_PATH", sandbox.work_dir());
    let (bare, job) = (traced.clone().bare().run(), traced.run());
    job.outcome.assert_same_as(&bare.outcome);
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
    assert_eq!(job.file("*").in_layer(Layer::MPI_IO).count(), 0);
    assert!(only_run(&job).facts.iter().any(|fact| *fact.subject == *b"unknown-mpi"));
}

#[test]
fn an_mpi_behind_a_serial_stand_in_is_asked_nothing() {
    let stub = Program::new("mpi/serial-stub.c").flags(["-DLIBRARY"]).shared().build();
    for stack in [Stack::open_mpi(), Stack::mpich()] {
        let flags = ["-Wl,--no-as-needed", stub.to_str().unwrap()];
        let job = Traced::command(Program::new("mpi/serial-stub.c").mpi(&stack).flags(flags).build()).run();
        assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 100);
    }
}
