//! HDF5s that are loaded privately, twice, side by side or not at all.

use std::path::PathBuf;

use iotrace_logfmt::topic;
use iotrace_tests::{Job, Program, Sandbox, Stack, Traced, system_library};

use crate::{assert_counts, facts};

/// One plugin on Debian's serial HDF5, and one on its HDF5 for MPICH.
fn plugins() -> [PathBuf; 2] {
    let plugin = Program::new("hdf5/plugin.c").shared().hdf5().flags(["-O2"]);
    [
        plugin.clone().flags(["-DPREFIX=one_"]).build(),
        plugin.flags(["-DPREFIX=two_"]).mpi(&Stack::mpich()).build(),
    ]
}

fn host() -> Traced {
    Traced::program("hdf5/host.c").flags(["-ldl"])
}

#[track_caller]
fn expect_both(job: &Job) {
    assert_eq!(job.outcome.stderr, "");
    for file in ["one.h5*", "two.h5*"] {
        assert_counts!(job, file, H5F_OPENS = 1, H5F_CLOSES = 1, H5D_BYTES_WRITTEN = 100);
    }
    assert_eq!(facts(job, topic::BLIND_SPOT, "second-hdf5"), [""; 0]);
}

#[test]
fn a_second_hdf5_gets_its_own_calls_even_tail_calls() {
    for mode in ["local", "lazy", "global"] {
        expect_both(&host().args(["both", mode]).args(plugins()).run());
    }
}

#[test]
fn two_hdf5s_can_be_linked_into_one_program() {
    let linked = plugins().map(|plugin| plugin.display().to_string());
    let host = host().flags(["-Wl,--no-as-needed"]).flags(linked);
    expect_both(&host.args(["both", "linked"]).args(plugins()).run());
}

#[test]
fn three_copies_are_traced_and_the_log_tells_of_a_fourth() {
    // Copies of the same file are separate libraries, as long as each plugin names its own.
    let sandbox = Sandbox::new();
    let original = std::fs::read(system_library("libhdf5_serial.so")).unwrap();
    let plugins = (1..=4).map(|number| {
        let (mut bytes, name) = (original.clone(), format!("libhdf5_copy_{number}"));
        let soname = bytes.windows(17).position(|part| part == b"libhdf5_serial.so").unwrap();
        bytes[soname..][..name.len()].copy_from_slice(name.as_bytes());
        let library = sandbox.write(format!("{name}.so.103"), bytes).display().to_string();
        let search = format!("-Wl,-rpath,{}", sandbox.work_dir().display());
        let flags = ["-DPREFIX=one_", "-I/usr/include/hdf5/serial", &library, &search];
        Program::new("hdf5/plugin.c").shared().flags(flags).build()
    });
    let job = host().arg("each").args(plugins).inside(&sandbox).run();
    let written = job.file("?.h5:/set").by_name("H5D_BYTES_WRITTEN");
    assert_eq!(written, [1, 2, 3].map(|number| (job.path(format!("{number}.h5:/set")), 100)).into());
    assert_counts!(job, "4.h5", POSIX_MAX_BYTE_WRITTEN = job.size("4.h5") - 1);
    assert_eq!(facts(&job, topic::BLIND_SPOT, "second-hdf5").len(), 1);
}

#[test]
fn an_hdf5_can_be_closed_and_loaded_again_and_dlerror_is_kept() {
    let job = host().arg("reload").arg(&plugins()[0]).run();
    assert_counts!(job, "one.h5*", H5F_OPENS = 3, H5F_CLOSES = 3, H5D_BYTES_WRITTEN = 300);
    assert_eq!(facts(&job, topic::BLIND_SPOT, "second-hdf5"), [""; 0]);
}

#[test]
fn a_wrapper_with_no_library_behind_it_returns_an_error() {
    assert_eq!(host().arg("absent").run().outcome.stderr, "");
}
