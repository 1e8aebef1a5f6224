//! The library shares a process with other allocators, preloaded tools and plug-ins.

use std::ffi::OsString;
use std::path::Path;

use iotrace_tests::{Program, Sandbox, Stack, Traced, library_path, repository};

use crate::writer::{assert_fully_traced, writer};

/// `LD_PRELOAD` with `other` before us, and with it after us.
fn in_both_orders(other: impl AsRef<Path>) -> [OsString; 2] {
    let (ours, other) = (library_path(), other.as_ref());
    [[other, &ours], [&ours, other]].map(|order| std::env::join_paths(order).unwrap())
}

#[test]
fn jemalloc() {
    for preload in in_both_orders("libjemalloc.so.2") {
        assert_fully_traced(&writer().env("LD_PRELOAD", &preload).run());
        let case = Traced::program(repository().join("tests/cases/fork-under-threads.c"));
        let job = case.env("LD_PRELOAD", preload).env("MALLOC_CONF", "background_thread:true").run();
        assert_eq!(job.file("child.dat").get("POSIX_BYTES_WRITTEN"), 200);
    }
}

#[test]
fn another_preloaded_tool_sees_the_programs_calls_and_none_of_ours() {
    let shim = Program::new("library/counting-shim.c").shared().build();
    let alone = writer().env("LD_PRELOAD", &shim).run().read("shim.txt");
    for preload in in_both_orders(shim) {
        let job = writer().env("LD_PRELOAD", preload).run();
        assert_fully_traced(&job);
        assert_eq!(job.read("shim.txt"), alone);
        assert_eq!(job.file("shim.txt").get("STDIO_BYTES_WRITTEN"), job.size("shim.txt"));
    }
}

#[test]
fn a_second_copy_of_the_library_counts_nothing_twice() {
    let elsewhere = Sandbox::new();
    std::fs::copy(library_path(), elsewhere.path("libiotrace.so")).unwrap();
    let [preload, _] = in_both_orders(elsewhere.path("libiotrace.so"));
    assert_fully_traced(&writer().env("LD_PRELOAD", preload).run());
}

#[test]
fn another_pmpi_tool() {
    for stack in Stack::all() {
        for preload in in_both_orders(Program::new("library/pmpi-tool.c").mpi(&stack).shared().build()) {
            let case = Traced::program(repository().join("tests/cases/mpiio-rank-subset.c"));
            let job = case.mpi(&stack, 3).env("LD_PRELOAD", preload).run();
            assert_eq!(job.outcome.stdout, "the tool saw 3 writes\n", "on {stack}");
            assert_eq!(job.file("*.dat").get("MPIIO_COLL_WRITES"), 3, "on {stack}");
            assert_eq!(job.log_paths().len(), 1, "on {stack}");
        }
    }
}

#[test]
fn plug_in_that_does_io_while_loaded_and_unloaded() {
    let plugin = Program::new("library/plugin.c").shared().build();
    let job = Traced::program("library/loader.c").arg(plugin).run();
    assert_eq!(job.file("plugin.dat").get("POSIX_BYTES_WRITTEN"), 60);
}

#[test]
fn plug_in_gets_the_libgcc_that_it_brings() {
    let sandbox = Sandbox::new();
    let system = Traced::shell("cc -print-file-name=libgcc_s.so.1").bare().run().outcome.stdout;
    let brought = sandbox.path("libgcc_s.so.1");
    std::fs::copy(system.trim(), &brought).unwrap();
    let flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-lgcc_s"];
    std::fs::copy(Program::new("library/plugin.c").shared().flags(flags).build(), sandbox.path("plugin.so"))
        .unwrap();
    let job = Traced::program("library/unwinder-of.c").arg(sandbox.path("plugin.so")).run();
    assert_eq!(Path::new(job.outcome.stdout.trim()), brought);
}

#[test]
fn the_library_needs_only_libc_and_exports_no_unwinder() {
    let elf =
        Traced::command("readelf").args(["-W", "--dynamic", "--dyn-syms"]).arg(library_path()).bare().run();
    let listing = &elf.outcome.stdout;
    assert!(
        listing.contains("[libc.so.6]") && !listing.contains("libgcc_s") && !listing.contains("_Unwind_")
    );
}

#[test]
fn dlclose_of_the_library_itself() {
    let loader = Traced::program("library/loader.c").arg(library_path());
    assert_eq!(loader.clone().run().file("after.dat").get("POSIX_BYTES_WRITTEN"), 5);
    // Loaded this late it sees none of the program's calls, but its handlers must outlive the dlclose.
    let job = loader.bare().run();
    assert_eq!((job.outcome.stderr.as_str(), job.state_paths()), ("", Vec::new()));
}

#[test]
fn sanitizers() {
    for flags in [
        "-fsanitize=address",
        "-fsanitize=address -static-libasan",
        "-fsanitize=leak",
        "-fsanitize=undefined",
    ] {
        eprintln!("with {flags}");
        assert_fully_traced(&writer().flags(flags.split(' ')).run());
    }
}

/// Its shared run-time comes after our wrappers, and its static one before them.
const THREAD_SANITIZERS: [&[&str]; 2] = [&["-fsanitize=thread"], &["-fsanitize=thread", "-static-libtsan"]];

#[test]
fn thread_sanitizer_finds_no_race_in_a_clean_program() {
    for flags in THREAD_SANITIZERS {
        let job = Traced::program("library/racing.c").flags(flags.iter().copied()).run();
        assert_eq!(job.outcome.stderr, "", "with {flags:?}");
        assert_eq!(job.file("*.dat").get("STDIO_BYTES_WRITTEN"), 2000, "with {flags:?}");
        assert_eq!(job.file("shared.dat").get("POSIX_BYTES_WRITTEN"), 400, "with {flags:?}");
    }
}

#[test]
fn thread_sanitizer_still_finds_the_programs_own_race() {
    for flags in THREAD_SANITIZERS {
        let racing = Traced::program("library/racing.c").flags(flags.iter().copied()).arg("race");
        let report = racing.run_to_any_end().outcome.stderr;
        assert!(report.contains("'handed_over'") && report.contains("reported 1 warnings"), "{report}");
    }
}
