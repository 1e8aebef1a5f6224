//! Jobs that do nothing but I/O, and do it well, get no finding to act on.

use iotrace_tests::{Sandbox, Stack, Traced, repository, venv_program};

use crate::findings::Findings;

#[test]
fn copies_of_any_size() {
    for size in [10, 32 << 20] {
        for line in ["cp in out", "cat in > out", "dd if=in of=out bs=1M conv=fsync", "gzip -1 < in > out"] {
            let sandbox = Sandbox::new();
            sandbox.write("in", vec![7; size]);
            assert_eq!(Findings::of(Traced::shell(line).inside(&sandbox)).codes(), [""; 0], "{line}");
        }
    }
}

#[test]
fn a_small_tree_of_files() {
    let sandbox = Sandbox::new();
    (0..50).for_each(|file| drop(sandbox.write(format!("in/{file}.txt"), "text")));
    Findings::of(Traced::shell("cp -r in out").inside(&sandbox)).are_all_low();
}

#[test]
fn a_short_python_job_that_mostly_imports() {
    let script = "import h5py, numpy; h5py.File('out.h5', 'w')['grid'] = numpy.zeros(2**20)";
    Findings::of(Traced::command(venv_program("python")).args(["-c", script])).are_all_low();
}

#[test]
fn the_example_job() {
    let source = repository().join("examples/mpitest/mpitest.c");
    Findings::of(Traced::program(source).mpi(&Stack::open_mpi(), 4).hdf5()).are_all_low();
}
