//! Whether transfers really were collective.

use iotrace_tests::Traced;

use crate::{assert_counts, stacks};

/// `H5D_MPIO_DATATYPE_CONVERSION`.
const CONVERSION: i64 = 2;

#[test]
fn a_transfer_counts_as_what_it_was_and_not_as_what_was_asked() {
    for stack in stacks() {
        let job = Traced::program("hdf5/parallel.c").hdf5().mpi(&stack, 3).run();
        assert_counts!(job, "out.h5", H5F_OPENS = 3, H5F_USE_MPIIO = 1);
        for (name, bytes) in
            [("contiguous", 1200), ("chunked", 1200), ("idle-contiguous", 400), ("idle-chunked", 400)]
        {
            assert_counts!(
                job,
                &format!("out.h5:/{name}"),
                H5D_COLL_WRITES = 3,
                H5D_COLL_BYTES_WRITTEN = bytes,
                H5D_COLL_READS = 3,
                H5D_INDEP_WRITES = 0,
                H5D_COLL_DROPPED = 0,
                H5D_USE_MPIIO_COLLECTIVE = 1,
            );
        }
        for name in ["out.h5:/converted", "out.h5:/one-converts"] {
            assert_counts!(
                job,
                name,
                H5D_COLL_WRITES = 0,
                H5D_INDEP_WRITES = 3,
                H5D_COLL_DROPPED = 3,
                H5D_COLL_DROPPED_BYTES = 1200,
                H5D_COLL_READS = 3,
                H5D_USE_MPIIO_COLLECTIVE = 1,
                H5D_F_COLL_DROPPED_TIME = job.file(name).get("H5D_F_WRITE_TIME"),
            );
            assert_eq!(job.file(name).get("H5D_COLL_DROPPED_CAUSES") & CONVERSION, CONVERSION);
        }
        assert_counts!(
            job,
            "out.h5:/by-chunk",
            H5D_COLL_DROPPED = 3,
            H5D_COLL_DROPPED_CAUSES = 0,
            H5D_COLL_READS = 3
        );
        for name in ["out.h5:/alone", "out.h5:/default", "out.h5:/individual"] {
            assert_counts!(
                job,
                name,
                H5D_INDEP_WRITES = 3,
                H5D_INDEP_READS = 3,
                H5D_COLL_DROPPED = 0,
                H5D_USE_MPIIO_COLLECTIVE = 0
            );
        }
        assert_counts!(
            job,
            "serial.h5*",
            H5F_OPENS = 1,
            H5F_USE_MPIIO = 0,
            H5D_COLL_DROPPED = 0,
            H5D_COLL_WRITES = 0
        );
    }
}
