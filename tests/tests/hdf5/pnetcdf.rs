//! PnetCDF's files and variables. Debian builds it for Open MPI only.

use iotrace_logfmt::topic;
use iotrace_tests::{Stack, Traced};

use crate::{assert_counts, facts};

#[test]
fn every_form_of_call_counts_on_its_own_files_variable() {
    let job = Traced::program("hdf5/pnetcdf.c").flags(["-lpnetcdf"]).mpi(&Stack::open_mpi(), 2).run();
    assert_counts!(
        job,
        "a.nc",
        PNETCDF_FILE_CREATES = 2,
        PNETCDF_FILE_OPENS = 2,
        PNETCDF_FILE_CLOSES = 4,
        PNETCDF_FILE_REDEFS = 2,
        PNETCDF_FILE_SYNCS = 2,
        PNETCDF_FILE_COLL_WAITS = 2,
        PNETCDF_FILE_INDEP_WAITS = 2,
        PNETCDF_FILE_FAILED_OTHERS = 2,
    );
    assert_counts!(job, "b.nc", PNETCDF_FILE_BYTES_WRITTEN = job.file("b.nc").get("MPIIO_BYTES_WRITTEN"));
    assert_counts!(job, "missing.nc", PNETCDF_FILE_FAILED_OPENS = 2);
    assert_counts!(job, "b.nc:other", PNETCDF_VAR_BYTES_WRITTEN = 4, PNETCDF_VAR_PUT_VAR = 2);
    assert_counts!(job, "a.nc:scalar", PNETCDF_VAR_BYTES_WRITTEN = 2, PNETCDF_VAR_NDIMS = 0);
    assert_counts!(
        job,
        "a.nc:grid",
        PNETCDF_VAR_OPENS = 2,
        PNETCDF_VAR_COLL_WRITES = 8,
        PNETCDF_VAR_FAILED_WRITES = 2,
        PNETCDF_VAR_BYTES_WRITTEN = 2 * 8 * (10 + 10 + 5 + 3),
        PNETCDF_VAR_BYTES_READ = 8 * (2 * (20 + 3 + 2) + 1),
        PNETCDF_VAR_PUT_VARA = 4,
        PNETCDF_VAR_PUT_VARS = 2,
        PNETCDF_VAR_PUT_VARN = 2,
        PNETCDF_VAR_GET_VARD = 2,
        PNETCDF_VAR_ACCESS1_ACCESS = 80,
        PNETCDF_VAR_ACCESS1_COUNT = 4,
        PNETCDF_VAR_ACCESS1_LENGTH_D1 = 1,
        PNETCDF_VAR_ACCESS1_LENGTH_D2 = 10,
        PNETCDF_VAR_NDIMS = 2,
        PNETCDF_VAR_NPOINTS = 20,
        PNETCDF_VAR_DATATYPE_SIZE = 8,
        PNETCDF_VAR_IS_RECORD_VAR = 0,
    );
    assert_counts!(
        job,
        "a.nc:series",
        PNETCDF_VAR_OPENS = 4,
        PNETCDF_VAR_NB_WRITES = 4,
        PNETCDF_VAR_BYTES_WRITTEN = 160,
        PNETCDF_VAR_COLL_READS = 4,
        PNETCDF_VAR_INDEP_READS = 2,
        PNETCDF_VAR_NB_READS = 2,
        PNETCDF_VAR_BYTES_READ = 2 * 4 * (40 + 7 + 1 + 1),
        PNETCDF_VAR_IPUT_VARM = 2,
        PNETCDF_VAR_BPUT_VARA = 2,
        PNETCDF_VAR_IGET_VAR1 = 2,
        PNETCDF_VAR_GET_VAR1 = 2,
        PNETCDF_VAR_NPOINTS = 20,
        PNETCDF_VAR_IS_RECORD_VAR = 1,
    );
    assert!(job.file("a.nc").get("PNETCDF_FILE_F_WAIT_TIME") > 0);
    assert!(facts(&job, topic::VERSION, "PnetCDF")[0].starts_with("1."));
}
