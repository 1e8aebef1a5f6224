//! Programs that are linked with the flags of `iotrace config`, and traced with no preload.

use std::collections::BTreeSet;
use std::fs;

use iotrace_tests::{Sandbox, Stack, Traced, cli_path, library_path, repository};

use crate::{assert_traces_itself, build, link_flags, run_linked};

const LIBS: &str = r#"-Wl,--as-needed "$1" $("$2" config --libs)"#;
const STATIC_LIBS: &str = r#"-Wl,--as-needed "$1" $("$2" config --libs --static-hdf5)"#;

#[test]
fn every_compiler_keeps_the_library() {
    let collecting = "cc -fuse-ld=gold -Wl,--gc-sections -no-pie";
    for (compiler, source) in
        [("cc", "plain.c"), ("c++", "stream.cpp"), ("gfortran", "stream.f90"), (collecting, "plain.c")]
    {
        let sandbox = Sandbox::new();
        let app = build(&sandbox, &format!("install/{source}"), &format!("{compiler} {LIBS}"));
        assert_traces_itself(&app);
    }
}

#[test]
fn mpi_compilers_keep_both_the_library_and_mpi() {
    let flags = link_flags(&Sandbox::new(), &cli_path(), &[]);
    for stack in Stack::all() {
        for source in ["install/wrapped-only.c", "install/ranks.f90"] {
            let job =
                Traced::program(source).flags(["-Wl,--as-needed"]).flags(&flags).mpi(&stack, 2).bare().run();
            assert_eq!(job.file("out.dat").get("MPIIO_BYTES_WRITTEN"), 2000, "{source} on {stack}");
            assert_eq!(job.log_paths().len(), 1);
        }
    }
}

#[test]
fn hdf5_is_traced_if_it_is_shared_or_wrapped_and_never_breaks() {
    let last = r#"cc "$1" -I/usr/include/hdf5/serial -l:libhdf5_serial_hl.a -l:libhdf5_serial.a -lcrypto -lcurl -lsz -lz -lm"#;
    for (line, seen) in [
        (format!("h5pcc.mpich -shlib {LIBS}"), true),
        (format!("h5pcc.mpich {LIBS}"), false),
        (format!("h5pcc.mpich {STATIC_LIBS}"), true),
        (format!("h5cc -no-pie {STATIC_LIBS}"), true),
        (format!("h5cc -no-pie -shlib {STATIC_LIBS}"), true),
        (format!(r#"{last} $("$2" config --libs --static-hdf5)"#), true),
    ] {
        let sandbox = Sandbox::new();
        let job = run_linked(&build(&sandbox, "install/high-level.c", &line));
        let counts =
            ["H5F_OPENS", "H5D_OPENS", "H5D_BYTES_WRITTEN"].map(|counter| job.file("out.h5*").get(counter));
        assert_eq!(counts, if seen { [1, 2, 1000] } else { [0; 3] }, "{line}");
        assert_eq!(job.file("out.h5").get("POSIX_MAX_BYTE_WRITTEN"), job.size("out.h5") - 1, "{line}");
    }
}

#[test]
fn a_static_parallel_hdf5_tells_what_was_collective() {
    let sandbox = Sandbox::new();
    let app = build(&sandbox, "hdf5/parallel.c", &format!("h5pcc.openmpi {STATIC_LIBS}"));
    let job = Traced::command(app).mpi(&Stack::open_mpi(), 3).bare().run();
    assert_eq!(job.file("out.h5:/contiguous").get("H5D_COLL_WRITES"), 3);
    assert_eq!(job.file("out.h5:/converted").get("H5D_COLL_DROPPED"), 3);
}

#[test]
fn the_static_flags_cover_every_hdf5_wrapper() {
    let words = |text: &str| -> BTreeSet<String> {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| word.starts_with("H5")).map(String::from).collect()
    };
    let exported =
        Sandbox::new().tool("nm", ["-D".into(), "--defined-only".into(), library_path()]).succeeds().stdout;
    let listed = fs::read_to_string(repository().join("crates/cli/link/hdf5-symbols.h")).unwrap();
    let (wrapped, _) = listed.split_once("#define CALLED").unwrap();
    assert_eq!(Vec::from_iter(words(&exported).symmetric_difference(&words(wrapped))), ["H5Dextend"]);
}

#[test]
fn linked_and_preloaded_at_once_counts_once() {
    let sandbox = Sandbox::new();
    let app = build(&sandbox, "install/plain.c", &format!("cc {LIBS}"));
    fs::copy(library_path(), sandbox.path("copy.so")).unwrap();
    for preload in [library_path(), sandbox.path("copy.so")] {
        let job = Traced::command(&app).env("LD_PRELOAD", preload).run();
        assert_eq!((job.file("out.dat").get("POSIX_WRITES"), job.log_paths().len()), (1, 1));
    }
}

#[test]
fn a_plain_link_against_the_build_folder_works() {
    let (sandbox, folder) = (Sandbox::new(), library_path().with_file_name(""));
    let app = build(
        &sandbox,
        "install/plain.c",
        &format!(r#"cc "$1" -L'{0}' -Wl,-rpath,'{0}' -liotrace"#, folder.display()),
    );
    assert_traces_itself(&app);
}

#[test]
fn a_library_in_an_awkward_place_gets_quoted_flags() {
    let sandbox = Sandbox::new();
    let library = sandbox.write("it's here, $x/libiotrace.so", fs::read(library_path()).unwrap());
    let setting = format!("IOTRACE_LIBRARY={}", library.display());
    let printed =
        sandbox.tool("env", [&setting, cli_path().to_str().unwrap(), "config", "--libs"]).succeeds();
    assert!(printed.stderr.contains("needs quotes"), "{printed}");
    let app = build(&sandbox, "install/plain.c", &format!(r#"cc "$1" {}"#, printed.stdout.trim()));
    assert_traces_itself(&app);
}
