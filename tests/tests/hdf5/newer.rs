//! Calls that Debian's HDF5 lacks.

use crate::{assert_counts, on_each_hdf5};

#[test]
#[ignore = "needs HDF5 1.14 or later: run scripts/stacks"]
fn async_and_multi_calls_count_like_the_plain_ones() {
    for job in on_each_hdf5("hdf5/newer.c", &[]) {
        assert_counts!(
            job,
            "out.h5",
            H5F_OPENS = 2,
            H5F_CLOSES = 2,
            H5F_FLUSHES = 1,
            H5F_ATTRIBUTE_BYTES = 800
        );
        assert_counts!(
            job,
            "out.h5:/async",
            H5D_OPENS = 3,
            H5D_CLOSES = 3,
            H5D_BYTES_WRITTEN = 400,
            H5D_BYTES_READ = 400
        );
        assert_counts!(
            job,
            "out.h5:/small",
            H5D_WRITES = 2,
            H5D_BYTES_WRITTEN = 160,
            H5D_BYTES_READ = 80,
            H5D_RESIZES = 1
        );
        assert_counts!(job, "out.h5:/large", H5D_WRITES = 2, H5D_BYTES_WRITTEN = 480, H5D_BYTES_READ = 480);
        let all = job.file("out.h5*");
        assert_counts!(
            job,
            "out.h5",
            POSIX_BYTES_WRITTEN = all.get("H5F_INNER_BYTES_WRITTEN") + all.get("H5D_INNER_BYTES_WRITTEN")
        );
    }
}
