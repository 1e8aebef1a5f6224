//! NetCDF's files and variables, from C, Fortran, Python and the tools that are built on it.

use iotrace_counters::{Counter, Layer};
use iotrace_logfmt::topic;
use iotrace_tests::{Job, Sandbox, Stack, Traced, repository, system_library, venv_program};

use crate::{assert_counts, facts};

fn serial(format: &str) -> Job {
    Traced::program("hdf5/netcdf-serial.c").flags(["-lnetcdf"]).arg(format).run()
}

#[test]
fn every_form_of_call_counts_on_its_own_files_variable() {
    for (format, number) in [("classic", 1), ("netcdf4", 3)] {
        let job = serial(format);
        assert_counts!(
            job,
            "out.nc",
            NETCDF_FILE_FORMAT = number,
            NETCDF_FILE_CREATES = 1,
            NETCDF_FILE_OPENS = 1,
            NETCDF_FILE_CLOSES = 2,
            NETCDF_FILE_REDEFS = 1,
            NETCDF_FILE_SYNCS = 1,
            NETCDF_FILE_ATTRIBUTE_WRITES = 1,
            NETCDF_FILE_ATTRIBUTE_READS = 1,
            NETCDF_FILE_FAILED_OTHERS = 1,
            NETCDF_FILE_BYTES_WRITTEN = job.file("out.nc:*").get("NETCDF_VAR_BYTES_WRITTEN"),
            NETCDF_FILE_BYTES_READ = 320 + 120,
        );
        assert_counts!(
            job,
            "out.nc:grid",
            NETCDF_VAR_OPENS = 1,
            NETCDF_VAR_INDEP_WRITES = 4,
            NETCDF_VAR_FAILED_WRITES = 1,
            NETCDF_VAR_BYTES_WRITTEN = 8 * (40 + 1 + 10 + 6),
            NETCDF_VAR_BYTES_READ = 320,
            NETCDF_VAR_PUT_VAR = 1,
            NETCDF_VAR_PUT_VAR1 = 1,
            NETCDF_VAR_PUT_VARA = 0,
            NETCDF_VAR_PUT_VARS = 1,
            NETCDF_VAR_PUT_VARM = 1,
            NETCDF_VAR_GET_VARA = 1,
            NETCDF_VAR_NDIMS = 2,
            NETCDF_VAR_NPOINTS = 40,
            NETCDF_VAR_USE_FILL = 0,
        );
        assert_counts!(
            job,
            "out.nc:series",
            NETCDF_VAR_OPENS = 2,
            NETCDF_VAR_BYTES_WRITTEN = 120,
            NETCDF_VAR_BYTES_READ = 120,
            NETCDF_VAR_ACCESS1_ACCESS = 40,
            NETCDF_VAR_ACCESS1_LENGTH_D2 = 10,
            NETCDF_VAR_DATATYPE_SIZE = 4,
            NETCDF_VAR_IS_RECORD_VAR = 1,
            NETCDF_VAR_USE_FILL = 1,
        );
        assert_counts!(job, "out.nc:late", NETCDF_VAR_BYTES_WRITTEN = 4);
        assert_counts!(job, "other.nc:scalar", NETCDF_VAR_BYTES_WRITTEN = 4, NETCDF_VAR_NDIMS = 0);
        assert_counts!(job, "missing.nc", NETCDF_FILE_FAILED_OPENS = 1);
        assert_counts!(job, "never.nc", NETCDF_FILE_CREATES = 0);
        assert!(job.file("out.nc").get("NETCDF_FILE_F_REDEF_TIME") > 0);
        assert!(job.file("other.nc").get("NETCDF_FILE_F_ENDDEF_TIME") > 0);
        assert!(facts(&job, topic::VERSION, "NetCDF")[0].starts_with("4."));
    }
}

#[test]
fn a_netcdf4_variable_has_its_group_chunks_and_compression() {
    let job = serial("netcdf4");
    assert_counts!(job, "out.nc:/inner/grid", NETCDF_VAR_BYTES_WRITTEN = 4, NETCDF_VAR_IS_RECORD_VAR = 1);
    assert_counts!(job, "out.nc:grid", NETCDF_VAR_CHUNK_SIZE_D1 = 0, NETCDF_VAR_FILTERS = 0);
    assert_counts!(
        job,
        "out.nc:series",
        NETCDF_VAR_CHUNK_SIZE_D1 = 5,
        NETCDF_VAR_CHUNK_SIZE_D2 = 2,
        NETCDF_VAR_FILTERS = 1,
        NETCDF_VAR_DEFLATE_LEVEL = 4,
    );
    assert!(job.file("out.nc:series").get("NETCDF_VAR_CHUNK_CACHE_BYTES") >= 1 << 20);
}

/// The job's I/O time is NetCDF's, since all else happened inside its calls.
#[track_caller]
fn expect_time_counted_once(job: &Job, below: &[Layer]) {
    let records = job.file("out.nc*");
    let sum = |layer, counters: &[Counter]| -> i64 {
        records.in_layer(layer).flat_map(|record| counters.iter().map(|&counter| record.get(counter))).sum()
    };
    let all = [Counter::F_READ_TIME, Counter::F_WRITE_TIME, Counter::F_META_TIME];
    for &layer in below {
        let (time, nested) = (sum(layer, &all), sum(layer, &[Counter::F_NESTED_TIME]));
        assert!(time > 0 && nested >= time * 99 / 100, "{layer:?}: {nested} of {time} ns");
    }
    assert_eq!(sum(Layer::NETCDF_VAR, &[Counter::F_NESTED_TIME]), 0);
}

#[test]
fn parallel_files_tell_collective_from_independent_calls() {
    for (format, flavour, below) in
        [("netcdf4", "mpi", Layer::H5D), ("classic", "pnetcdf", Layer::PNETCDF_VAR)]
    {
        let headers = system_library("libnetcdf.so").with_file_name(format!("netcdf/{flavour}/include"));
        let flags = [format!("-I{}", headers.display()), format!("-lnetcdf_{flavour}")];
        let job = Traced::program("hdf5/netcdf-parallel.c")
            .flags(flags)
            .mpi(&Stack::open_mpi(), 2)
            .arg(format)
            .run();
        assert_counts!(job, "out.nc", NETCDF_FILE_CREATES = 2, NETCDF_FILE_OPENS = 2, NETCDF_FILE_CLOSES = 4);
        assert_counts!(
            job,
            "out.nc:series",
            NETCDF_VAR_COLL_WRITES = 4,
            NETCDF_VAR_COLL_BYTES_WRITTEN = 400,
            NETCDF_VAR_COLL_READS = 2,
            NETCDF_VAR_BYTES_READ = 2 * 400,
            NETCDF_VAR_RANKS = 2,
        );
        assert_counts!(job, "out.nc:rows", NETCDF_VAR_INDEP_WRITES = 2, NETCDF_VAR_INDEP_READS = 1);
        expect_time_counted_once(&job, &[below, Layer::MPI_IO]);
    }
}

#[test]
fn the_fortran_interface_is_traced() {
    let job = Traced::program("hdf5/netcdf-fortran.f90").flags(["-I/usr/include", "-lnetcdff"]).run();
    assert_counts!(
        job,
        "out.nc:heat",
        NETCDF_VAR_BYTES_WRITTEN = 960,
        NETCDF_VAR_BYTES_READ = 160,
        NETCDF_VAR_CHUNK_SIZE_D1 = 10,
        NETCDF_VAR_DEFLATE_LEVEL = 2,
    );
    expect_time_counted_once(&job, &[Layer::H5F, Layer::H5D, Layer::POSIX]);
}

#[test]
fn pythons_wheels_are_both_traced_with_the_libraries_that_they_bundle() {
    for modules in [["h5py", "netCDF4"], ["netCDF4", "h5py"]] {
        let script = repository().join("tests/programs/hdf5/wheels.py");
        let job = Traced::command(venv_program("python")).arg(script).args(modules).run();
        assert_counts!(
            job,
            "out.nc:heat",
            NETCDF_VAR_WRITES = 4,
            NETCDF_VAR_BYTES_WRITTEN = 800,
            NETCDF_VAR_BYTES_READ = 800,
            NETCDF_VAR_DEFLATE_LEVEL = 3,
        );
        assert_counts!(job, "out.nc:/heat", H5D_BYTES_WRITTEN = 800);
        assert_counts!(job, "out.h5:/numbers", H5D_BYTES_WRITTEN = 800);
        assert_eq!(job.fact_codes(topic::BLIND_SPOT), [].into());
    }
}

/// A sandbox with `in.nc`, whose variable `heat` has 3 records of 8 by 8 floats.
fn with_input() -> Sandbox {
    let sandbox = Sandbox::new();
    let values = ["1"; 192].join(",");
    let header = "dimensions: time = UNLIMITED; y = 8; x = 8; variables: float heat(time, y, x);";
    sandbox.write("in.cdl", format!("netcdf in {{ {header} data: heat = {values}; }}"));
    sandbox.tool("ncgen", ["-o", "in.nc", "in.cdl"]).succeeds();
    sandbox
}

#[test]
fn the_tools_move_the_bytes_of_the_variable() {
    for (line, bytes, level) in [
        ("nccopy -k nc4 -d 5 in.nc out.nc", 768, 5),
        ("ncks -h --no_tmp_fl -d time,1,2 in.nc out.nc", 512, 0),
        ("cdo -s -f nc4 -z zip_2 copy in.nc out.nc", 768, 2),
    ] {
        let job = Traced::shell(line).inside(&with_input()).run();
        assert_counts!(job, "in.nc:heat", NETCDF_VAR_BYTES_READ = bytes);
        assert_counts!(
            job,
            "out.nc:heat",
            NETCDF_VAR_BYTES_WRITTEN = bytes,
            NETCDF_VAR_DEFLATE_LEVEL = level
        );
    }
}

#[test]
fn every_reader_shows_the_layer() {
    let job = serial("netcdf4");
    for (command, expected) in [
        (&["summary"][..], "NetCDF variables"),
        (&["summary", "--layer", "netcdf", "--json"], "\"NETCDF_VAR\""),
        (&["report", "-o", "-"], "NetCDF variables"),
        (&["export", "--to", "csv", "-o", "-"], "NETCDF_VAR,0,"),
        (&["baseline", "-o", "-"], ".netcdf]"),
    ] {
        let outcome = job.cli(command).succeeds();
        assert!(outcome.stdout.contains(expected), "{command:?}\n{outcome}");
    }
    job.cli(["baseline", "-o", "io.toml"]).succeeds();
    job.cli(["check", "--baseline", "io.toml"]).succeeds();
    job.cli(["export", "--to", "darshan", "-o", "job.darshan"]).succeeds();
}
