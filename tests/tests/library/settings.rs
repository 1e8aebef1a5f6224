//! The `IOTRACE_*` variables do what they say, and nonsense in any of them harms nothing.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use iotrace_tests::{Sandbox, Traced};

use crate::writer::{assert_fully_traced, assert_unharmed, assert_warned, writer};

/// Every `IOTRACE_` word in the library, so that a new setting is tested without being listed.
fn variables() -> Vec<String> {
    let sources = iotrace_tests::repository().join("crates");
    let args =
        [OsStr::new("-rhoE"), "\"IOTRACE_[A-Z_]+".as_ref(), "--include=*.rs".as_ref(), sources.as_ref()];
    let found = Sandbox::new().tool("grep", args).succeeds().stdout;
    let mut names: Vec<_> = found.lines().map(|word| word[1..].to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn nonsense_in_any_variable_is_harmless() {
    let long = vec![b'9'; 100_000];
    let slow_glob = "*?".repeat(20) + "!";
    let values: [&[u8]; 7] =
        [b"", b"-1", b"18446744073709551615G", b"%%%s%\n\xff[{:,", b"NaN", slow_glob.as_bytes(), &long];
    let variables = variables();
    assert!(variables.iter().any(|name| name == "IOTRACE_MEMORY"), "{variables:?}");
    for (name, value) in
        variables.iter().flat_map(|name| values.map(|value| (name, OsStr::from_bytes(value))))
    {
        // An empty folder setting would mean the machine's own default.
        if !(value.is_empty() && name == "IOTRACE_STATEDIR") {
            eprintln!("{name}={:.40}", value.to_string_lossy());
            assert_unharmed(&Traced::program("library/writer.c").arg("2").env(name, value).run());
        }
    }
}

#[test]
fn a_bad_value_is_named_and_its_default_used() {
    for name in ["IOTRACE_MEMORY", "IOTRACE_LOGMODE", "IOTRACE_FINALIZE_TIMEOUT"] {
        let job = writer().env(name, "plenty").run();
        assert_warned(&job, name);
        assert_fully_traced(&job);
    }
}

#[test]
fn switches_turn_tracing_off() {
    for (name, value) in
        [("IOTRACE_DISABLE", "1"), ("IOTRACE_ONLY_MPI", "1"), ("IOTRACE_SKIP_PROGRAMS", "wri*")]
    {
        let job = writer().env(name, value).run();
        assert_unharmed(&job);
        assert!(job.log_paths().is_empty() && job.spooled_paths().is_empty(), "{name} left files");
    }
}

#[test]
fn zero_and_false_mean_off() {
    for value in ["0", "false"] {
        assert_fully_traced(&writer().env("IOTRACE_DISABLE", value).env("IOTRACE_ONLY_MPI", value).run());
    }
}

#[test]
fn excluded_files_get_no_record_unless_included() {
    let job = writer().env("IOTRACE_EXCLUDE", "*/parent-*").env("IOTRACE_INCLUDE", "*/parent-7.dat").run();
    assert_eq!(job.file("parent-*").get("POSIX_BYTES_WRITTEN"), 10);
    assert_eq!(job.file("parent-7.dat").get("POSIX_BYTES_WRITTEN"), 10);
}

#[test]
fn variables_take_the_patterns_and_sizes_of_options() {
    let job = Traced::shell("for name in a.log b.tmp c.out d.dat; do echo > $name; done")
        .env("IOTRACE_EXCLUDE", "*.{log,tmp},{c,e}.out")
        .env("IOTRACE_MEMORY", "1.5 MiB")
        .run();
    assert_eq!(job.file("*.{log,tmp,out,dat}").get("POSIX_BYTES_WRITTEN"), 1);
    assert_eq!(job.file("d.dat").get("POSIX_BYTES_WRITTEN"), 1);
    assert_eq!(job.outcome.stderr, "");
}

#[test]
fn children_log_where_the_first_process_started() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("below")).unwrap();
    let job =
        Traced::shell("cd below; cp /bin/sh copy; true").env_remove("IOTRACE_LOGDIR").inside(&sandbox).run();
    assert_eq!(job.tool("ls", ["-A", "below"]).stdout, "copy\n");
    assert!(
        job.tool("ls", ["."])
            .stdout
            .lines()
            .any(|name| name.starts_with("cp_") && name.ends_with(".iotrace"))
    );
}

#[test]
fn a_process_that_touches_no_tracked_file_leaves_nothing() {
    let job = Traced::command("cat").arg("/etc/passwd").run();
    assert!(job.log_paths().is_empty() && job.spooled_paths().is_empty(), "{:?}", job.log_paths());
}
