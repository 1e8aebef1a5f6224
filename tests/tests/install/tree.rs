//! The tree of `iotrace install`, after it has been moved.

use std::fs;
use std::path::PathBuf;

use iotrace_tests::{Sandbox, Traced, repository};

use crate::{assert_traces_itself, build, link_flags, run_linked, traces_an_mpi_job};

fn installed() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.cli(["install", "--prefix", "first"]).succeeds();
    let prefix = sandbox.path("moved");
    fs::rename(sandbox.path("first"), &prefix).unwrap();
    (sandbox, prefix)
}

#[test]
fn the_installed_binary_traces_with_its_own_library_and_can_install_over_itself() {
    let (sandbox, prefix) = installed();
    let iotrace = prefix.join("bin/iotrace");
    sandbox.tool(&iotrace, ["install", "--prefix", "moved"]).succeeds();
    traces_an_mpi_job(&sandbox, &iotrace);
    assert_eq!(link_flags(&sandbox, &iotrace, &[])[1], format!("-Wl,-rpath,{}/lib", prefix.display()));

    let header = sandbox.tool("readelf", ["-d", "moved/lib/libiotrace.so"]).succeeds().stdout;
    assert!(header.contains("[libiotrace.so.0]"), "{header}");
    assert!(sandbox.read("moved/share/man/man1/iotrace-run.1").contains("iotrace run"));
    let complete = "source moved/share/bash-completion/completions/iotrace; COMP_WORDS=(iotrace doc) COMP_CWORD=1; \
        _iotrace iotrace doc iotrace; echo $COMPREPLY";
    assert_eq!(sandbox.tool("bash", ["-c", complete]).succeeds().stdout, "doctor\n");
}

#[test]
fn programs_link_by_hand_by_pkg_config_and_by_module() {
    let (sandbox, _) = installed();
    for (source, line) in [
        ("plain.c", r#"cc "$1" -Lmoved/lib -Wl,-rpath,$PWD/moved/lib -liotrace"#),
        ("stream.cpp", r#"c++ "$1" $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --libs iotrace)"#),
        (
            "stream.f90",
            r#"eval "$(modulecmd sh load $PWD/moved/share/modulefiles/iotrace/*)"; gfortran "$1" -liotrace -Wl,-rpath,$LD_LIBRARY_PATH"#,
        ),
    ] {
        let app = build(&sandbox, &format!("install/{source}"), line);
        assert_traces_itself(&app);
    }
}

#[test]
fn cmake_puts_the_library_before_hdf5_static_or_shared() {
    let (sandbox, prefix) = installed();
    let tests = repository().join("tests");
    let project = format!(
        "cmake_minimum_required(VERSION 3.13)
        project(app C)
        find_package(iotrace 0.1 REQUIRED)
        include_directories(\"{0}/include\" /usr/include/hdf5/serial)
        add_executable(shared \"{0}/programs/install/high-level.c\")
        target_link_libraries(shared hdf5_serial_hl hdf5_serial iotrace::iotrace)
        add_executable(static \"{0}/programs/install/high-level.c\")
        target_link_libraries(static libhdf5_serial_hl.a libhdf5_serial.a crypto curl sz z m iotrace::static_hdf5)",
        tests.display()
    );
    sandbox.write("CMakeLists.txt", project);
    sandbox.tool("cmake", ["-B", "build", &format!("-DCMAKE_PREFIX_PATH={}", prefix.display())]).succeeds();
    sandbox.tool("cmake", ["--build", "build"]).succeeds();
    for app in ["build/shared", "build/static"] {
        assert_eq!(
            run_linked(&sandbox.path(app)).file("out.h5:/set").get("H5D_BYTES_WRITTEN"),
            1000,
            "{app}"
        );
    }
}

#[test]
fn the_bare_name_can_be_preloaded() {
    let (_sandbox, prefix) = installed();
    let job = Traced::program("install/plain.c")
        .env("LD_LIBRARY_PATH", prefix.join("lib"))
        .env("LD_PRELOAD", "libiotrace.so")
        .run();
    assert_eq!(job.file("out.dat").get("POSIX_BYTES_WRITTEN"), 1000);
}

#[test]
fn a_prefix_that_cannot_be_written_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "kept");
    assert!(sandbox.cli(["install", "--prefix", "file"]).exits(2).stderr.contains("can't write"));
    assert_eq!(sandbox.read("file"), "kept");
}
