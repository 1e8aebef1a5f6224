//! Names, sizes and failures in one process. Each program also checks that no id leaks and no query fails.

use iotrace_tests::{Job, Traced};

use crate::{assert_counts, on_each_hdf5};

fn scene(name: &'static str) -> Vec<Job> {
    on_each_hdf5("hdf5/serial.c", &[name]).collect()
}

#[test]
fn a_dataset_has_one_name_however_it_is_reached() {
    for job in scene("names") {
        assert_counts!(
            job,
            "out.h5:/group/set",
            H5D_OPENS = 7,
            H5D_CLOSES = 8,
            H5D_BYTES_WRITTEN = 40,
            H5D_USE_DEPRECATED = 1
        );
        assert_counts!(job, "out.h5:/group/late", H5D_OPENS = 1, H5D_WRITES = 2, H5D_BYTES_WRITTEN = 160);
        assert_counts!(job, "out.h5:<unnamed>", H5D_OPENS = 1, H5D_BYTES_WRITTEN = 120);
        assert_counts!(job, "other.h5:/far", H5D_OPENS = 2, H5D_BYTES_WRITTEN = 160);
        assert_counts!(job, &format!("out.h5:/{}", "x".repeat(600)), H5D_OPENS = 1);
        let opens = job.file("*").by_name("H5D_OPENS");
        assert_eq!(opens.get(&job.path("out.h5:/group/moved")), Some(&1));
        assert_eq!(opens.len(), 6, "{opens:?}");
    }
}

#[test]
fn selections_have_their_size_kind_shape_and_chunks() {
    for job in scene("selections") {
        assert_counts!(
            job,
            "out.h5:/grid",
            H5D_WRITES = 7,
            H5D_INDEP_WRITES = 7,
            H5D_BYTES_WRITTEN = 4 * (600 + 3 * 8 + 11 + 2),
            H5D_READS = 1,
            H5D_BYTES_READ = 2400,
            H5D_RW_SWITCHES = 1,
            H5D_REGULAR_HYPERSLAB_SELECTS = 3,
            H5D_IRREGULAR_HYPERSLAB_SELECTS = 1,
            H5D_POINT_SELECTS = 1,
            H5D_ACCESS1_ACCESS = 32,
            H5D_ACCESS1_COUNT = 3,
            H5D_ACCESS1_LENGTH_D5 = 2,
            H5D_ACCESS1_LENGTH_D4 = 4,
            H5D_ACCESS1_STRIDE_D5 = 10,
            H5D_ACCESS1_STRIDE_D4 = 7,
            H5D_DATASPACE_NDIMS = 2,
            H5D_DATASPACE_NPOINTS = 600,
            H5D_DATATYPE_SIZE = 4,
            H5D_CHUNK_SIZE_D1 = 10,
            H5D_CHUNK_SIZE_D2 = 5,
            H5D_FILTERS = 1,
            H5D_CHUNK_BYTES_TOUCHED = 200 * (12 + 3 * 4 + 12),
        );
        assert_counts!(
            job,
            "out.h5:/scalar",
            H5D_BYTES_WRITTEN = 4,
            H5D_DATASPACE_NDIMS = 0,
            H5D_CHUNK_BYTES_TOUCHED = 0
        );
        assert_counts!(job, "out.h5:/null", H5D_WRITES = 1, H5D_BYTES_WRITTEN = 0);
        assert_counts!(job, "out.h5:/virtual", H5D_BYTES_READ = 2400, H5D_DATASPACE_NDIMS = 2);
    }
}

#[test]
fn a_resize_is_seen_through_every_id_and_only_the_last_reference_closes() {
    for job in scene("growth") {
        assert_counts!(
            job,
            "out.h5:/series",
            H5D_BYTES_WRITTEN = 400 + 800 + 800,
            H5D_DATASPACE_NPOINTS = 200,
            H5D_RESIZES = 1,
            H5D_OPENS = 2,
            H5D_CLOSES = 2,
            H5D_FLUSHES = 1,
        );
        assert_counts!(job, "out.h5", H5F_OPENS = 2, H5F_CLOSES = 2, H5F_FLUSHES = 2, H5F_USE_MPIIO = 0);
        let all = job.file("out.h5*");
        let inner = all.get("H5F_INNER_BYTES_WRITTEN") + all.get("H5D_INNER_BYTES_WRITTEN");
        assert_counts!(job, "out.h5", POSIX_BYTES_WRITTEN = inner, POSIX_NESTED_BYTES_WRITTEN = inner);
    }
}

#[test]
fn whole_chunks_count_as_they_are_stored() {
    for job in scene("chunks") {
        assert_counts!(
            job,
            "out.h5:/plain",
            H5D_WRITES = 1,
            H5D_READS = 1,
            H5D_BYTES_WRITTEN = 200,
            H5D_BYTES_READ = 200
        );
        assert_counts!(
            job,
            "out.h5:/packed",
            H5D_WRITES = 1,
            H5D_READS = 1,
            H5D_BYTES_WRITTEN = 33,
            H5D_BYTES_READ = 33
        );
    }
}

#[test]
fn attributes_count_on_their_file() {
    for job in scene("attributes") {
        assert_counts!(
            job,
            "out.h5",
            H5F_ATTRIBUTE_WRITES = 1,
            H5F_ATTRIBUTE_READS = 2,
            H5F_ATTRIBUTE_BYTES = 60
        );
    }
}

#[test]
fn a_failure_reaches_the_handler_once_and_keeps_its_messages() {
    for job in scene("failures") {
        assert_eq!(job.outcome.stderr, "");
        assert_counts!(job, "missing.h5", H5F_FAILED_OPENS = 2, H5F_OPENS = 0);
        assert_counts!(job, "out.h5:/group/missing", H5D_FAILED_OPENS = 2, H5D_OPENS = 0);
        assert_counts!(
            job,
            "out.h5:/set",
            H5D_FAILED_WRITES = 2,
            H5D_FAILED_OTHERS = 4,
            H5D_WRITES = 1,
            H5D_CLOSES = 1
        );
    }
}

#[test]
fn ids_mean_something_new_after_h5close() {
    for job in scene("restart") {
        assert_counts!(job, "out.h5:/first", H5D_WRITES = 0);
        assert_counts!(job, "out.h5:/second", H5D_BYTES_WRITTEN = 80);
    }
}

#[test]
fn an_excluded_file_takes_its_datasets_along() {
    let job = Traced::program("hdf5/serial.c").hdf5().arg("names").env("IOTRACE_EXCLUDE", "*/out.h5").run();
    let names: Vec<_> = job.file("*").by_name("H5D_OPENS").into_keys().collect();
    assert_eq!(names, [job.path("other.h5:/far")]);
}
