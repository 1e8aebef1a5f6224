//! Libraries that are built on HDF5.

use iotrace_logfmt::topic;
use iotrace_tests::{Traced, repository, venv_program};

use crate::{assert_counts, facts};

#[test]
fn h5py_is_traced_with_debians_hdf5_and_with_its_own() {
    for python in ["/usr/bin/python3".into(), venv_program("python")] {
        let job = Traced::command(python).arg(repository().join("tests/programs/hdf5/arrays.py")).run();
        assert_counts!(job, "out.h5", H5F_OPENS = 2, H5F_CLOSES = 2, H5F_ATTRIBUTE_WRITES = 1);
        assert_counts!(
            job,
            "out.h5:/group/assigned",
            H5D_BYTES_WRITTEN = 8000,
            H5D_BYTES_READ = 8000,
            H5D_OPENS = 2,
            H5D_CLOSES = 2
        );
        assert_counts!(
            job,
            "out.h5:/rows",
            H5D_WRITES = 10,
            H5D_BYTES_WRITTEN = 4000,
            H5D_BYTES_READ = 40,
            H5D_CHUNK_BYTES_TOUCHED = 8000,
            H5D_FILTERS = 1,
        );
        assert_eq!(job.file("out.h5:*").by_name("H5D_OPENS").len(), 2);
        assert_eq!(facts(&job, topic::VERSION, "HDF5"), [job.outcome.stdout.trim()]);
    }
}

#[test]
fn netcdf4_variables_show_as_datasets() {
    let job = Traced::program("hdf5/netcdf4.c").flags(["-lnetcdf"]).run();
    assert_counts!(job, "out.nc", H5F_OPENS = 2, H5F_CLOSES = 2);
    assert_counts!(
        job,
        "out.nc:/heat",
        H5D_WRITES = 3,
        H5D_BYTES_WRITTEN = 600,
        H5D_BYTES_READ = 600,
        H5D_RESIZES = 3
    );
}

#[test]
fn the_fortran_and_cxx_interfaces_are_traced() {
    for (source, library) in [("f90", "-lhdf5_serial_fortran"), ("cpp", "-lhdf5_serial_cpp")] {
        let job = Traced::program(format!("hdf5/bindings.{source}")).flags([library]).hdf5().run();
        assert_counts!(job, "out.h5:/set", H5D_OPENS = 1, H5D_CLOSES = 1, H5D_BYTES_WRITTEN = 1000);
    }
}
