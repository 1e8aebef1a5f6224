//! What `iotrace doctor` says of real programs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use iotrace_tests::{Sandbox, cli_path, library_path};

use crate::build;

/// The codes of the problems with `program`. Each must have a remedy, and any must make the exit status 1.
#[track_caller]
fn problems(sandbox: &Sandbox, program: &str) -> Vec<String> {
    let outcome = sandbox.cli(["doctor", "--json", program]);
    let report = outcome.json();
    assert_ne!(report["checks"].as_array().unwrap().len(), 0);
    let failed: Vec<_> =
        report["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false).collect();
    assert!(failed.iter().all(|check| check["remedy"].is_string()));
    outcome.exits((!failed.is_empty()).into());
    failed.iter().map(|check| check["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_way_of_building_gets_its_own_verdict() {
    let libs = r#"$("$2" config --libs)"#;
    let plain = format!("-L'{0}' -Wl,-rpath,'{0}' -liotrace", library_path().with_file_name("").display());
    let go = r#"echo '.section .go.buildinfo,"a"; .byte 1' > go.s; cc go.s"#;
    let cases: [(_, _, String, &[&str]); _] = [
        ("cc", "plain.c", String::new(), &[]),
        ("cc", "plain.c", "-static".into(), &["static"]),
        ("cc", "plain.c", "-static-pie".into(), &["static"]),
        (go, "plain.c", String::new(), &["go"]),
        ("mpicc.openmpi", "wrapped-only.c", libs.into(), &[]),
        ("mpicc.openmpi", "wrapped-only.c", format!("-lmpi {libs}"), &["link-order"]),
        ("h5cc", "high-level.c", "-s".into(), &["static-hdf5"]),
        ("h5cc", "high-level.c", plain, &["left-out", "static-hdf5"]),
        ("h5cc", "high-level.c", r#"$("$2" config --libs --static-hdf5)"#.into(), &[]),
        ("h5cc -shlib", "high-level.c", String::new(), &[]),
        ("h5cc -shlib", "high-level.c", "-Wl,--no-as-needed -lhdf5_mpich".into(), &[]),
    ];
    for (compiler, source, flags, expected) in cases {
        let sandbox = Sandbox::new();
        build(&sandbox, &format!("install/{source}"), &format!(r#"{compiler} "$1" {flags}"#));
        assert_eq!(problems(&sandbox, "./app"), expected, "{compiler} {flags}");
        assert!(!sandbox.path("out.dat").exists() && !sandbox.path("out.h5").exists(), "the program was run");
    }
}

#[test]
fn a_setuid_program_is_named_with_its_remedy_also_behind_a_script() {
    let sandbox = Sandbox::new();
    let app = build(&sandbox, "install/plain.c", r#"cc "$1""#);
    fs::set_permissions(&app, Permissions::from_mode(0o4700)).unwrap();
    sandbox.write("script", format!("#!/usr/bin/env -S A=1 {}\n", app.display()));
    assert_eq!(problems(&sandbox, "./script"), ["setuid"]);
    let printed = sandbox.cli(["doctor", "app"]).exits(1).stdout;
    assert!(printed.contains("is setuid") && printed.contains("Remedy: "), "{printed}");
}

#[test]
fn the_settings_are_checked_without_a_program() {
    let sandbox = Sandbox::new();
    assert!(sandbox.cli(["doctor"]).succeeds().stdout.contains("libiotrace.so"));
    assert_eq!(problems(&sandbox, "sh"), [""; 0]);
    sandbox.write("file", "");
    for (setting, code) in [
        ("IOTRACE_LOGDIR=file/%Y", "[log-folder]"),
        ("IOTRACE_DISABLE=1", "[disabled]"),
        ("IOTRACE_LIBRARY=none", "[library]"),
    ] {
        let outcome = sandbox.tool("env", [setting, cli_path().to_str().unwrap(), "doctor"]).exits(1);
        assert!(outcome.stdout.contains(code), "{outcome}");
    }
}

#[test]
fn what_is_no_program_is_trouble() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.write("cut", &fs::read("/bin/sh").unwrap()[..100]);
    sandbox.write("loop", "#!./loop\n");
    for (name, cause) in [
        ("nowhere", "there is no"),
        ("empty", "neither"),
        ("./cut", "not a program"),
        ("./", "not a program"),
        ("loop", "interpreters"),
    ] {
        let outcome = sandbox.cli(["doctor", name]).exits(2);
        assert!(outcome.stderr.contains(cause) && outcome.stderr.lines().count() == 1, "{outcome}");
    }
}
