//! Logs that Darshan wrote, with PyDarshan as the judge.

use std::fs;

use iotrace_tests::Sandbox;

use crate::judges::{agreed_with_pydarshan, darshan_logs_under, example, given, pydarshan_folder};

#[test]
fn the_logs_of_pydarshans_package_read_as_it_reads_them() {
    let logs = darshan_logs_under(&pydarshan_folder());
    assert_eq!(logs.len(), 18);
    let agreed = agreed_with_pydarshan(&Sandbox::new(), "read", &logs);
    let expected = serde_json::json!({
        "POSIX": 372514, "MPI-IO": 1428, "STDIO": 8149, "H5F": 32, "H5D": 448, "LUSTRE": 31156,
        "trace of POSIX": 7684, "trace of MPI-IO": 60,
    });
    assert_eq!(agreed, expected);
}

#[test]
#[ignore = "needs a folder of Darshan logs in IOTRACE_TEST_DARSHAN_LOGS"]
fn a_folder_of_logs_reads_as_pydarshan_reads_it() {
    let logs = darshan_logs_under(&given("IOTRACE_TEST_DARSHAN_LOGS"));
    assert!(!logs.is_empty(), "the folder holds no log");
    for some in logs.chunks(10) {
        println!("{}", agreed_with_pydarshan(&Sandbox::new(), "read", some));
    }
    println!("{} logs agree", logs.len());
}

#[test]
fn every_command_takes_a_darshan_log() {
    let (sandbox, log) = (Sandbox::new(), example("ior_hdf5_example.darshan"));
    let run =
        |words: &[&str]| sandbox.cli(words.iter().map(|word| word.replace("LOG", &log))).succeeds().stdout;
    let summary = run(&["summary", "LOG"]);
    assert!(summary.contains("ior") && summary.contains("Dataset-0000.0000"), "{summary}");
    assert!(run(&["parse", "--classic", "LOG"]).contains("CP_BYTES_WRITTEN\t4195800"));
    assert!(run(&["diagnose", "--json", "LOG"]).contains(r#""findings""#));
    assert!(run(&["report", "LOG", "-o", "-"]).contains("Dataset-0000.0000"));
    assert!(run(&["diff", "LOG", "LOG"]).contains("The runs did the same I/O"));
    run(&["baseline", "LOG", "-o", "baseline.toml"]);
    assert!(run(&["check", "LOG", "--baseline", "baseline.toml"]).starts_with("PASSED"));
    let other = example("shane_macsio_id29959_5-22-32552-7035573431850780836_1590156158.darshan");
    assert!(run(&["scale", "LOG", &other]).contains("runs of different programs"));
}

#[test]
fn merging_into_our_format_loses_nothing() {
    let sandbox = Sandbox::new();
    for log in ["example.darshan", "ior_hdf5_example.darshan"].map(example) {
        sandbox.cli(["merge", &log, "-o", "ours.iotrace"]).succeeds();
        let parsed = |log| sandbox.cli(["parse", "--base", "--trace", log]).succeeds().stdout;
        assert!(parsed(&log) == parsed("ours.iotrace"), "{log}");
        fs::remove_file(sandbox.path("ours.iotrace")).unwrap();
    }
}

#[test]
fn a_log_that_is_cut_short_keeps_its_first_modules() {
    let (sandbox, whole) = (Sandbox::new(), fs::read(example("ior_hdf5_example.darshan")).unwrap());
    sandbox.write("cut.darshan", &whole[..whole.len() - 20]);
    let outcome = sandbox.cli(["parse", "cut.darshan"]).succeeds();
    assert!(outcome.stderr.contains("DXT_MPIIO records are lost: the file is cut short"), "{outcome}");
    assert!(outcome.stdout.contains("H5D_BYTES_WRITTEN"), "{outcome}");
}

#[test]
fn a_log_that_cannot_be_read_gets_one_line_that_says_why() {
    let (sandbox, whole) = (Sandbox::new(), fs::read(example("example.darshan")).unwrap());
    sandbox.write("stump.darshan", &whole[..100]);
    sandbox.write("newer.darshan", [b"3.99", &whole[4..]].concat());
    sandbox.write("foreign.darshan", "2.50 is not a version");
    sandbox.write("old.darshan", [b"2.06", &whole[4..]].concat());
    sandbox.write("packed.darshan", &whole);
    // Darshan 3.0 to 3.3 have a header of 360 bytes, whose first 24 say what the file is.
    sandbox.write("zeroed.darshan", [&[0; 360], &whole[360..]].concat());
    sandbox.write("mapless.darshan", [&whole[..24], &[0; 336], &whole[360..]].concat());
    sandbox.tool("gzip", ["old.darshan", "packed.darshan"]).succeeds();
    for (log, cause) in [
        ("stump.darshan", "the file ends within its header"),
        ("zeroed.darshan", "its header is zeroed"),
        ("mapless.darshan", "its header is zeroed"),
        ("newer.darshan", "Darshan's format 3.99"),
        ("foreign.darshan", "not an iotrace or Darshan log"),
        ("old.darshan.gz", "Darshan's format 2.06"),
        ("packed.darshan.gz", "compressed with gzip: unpack it first"),
    ] {
        let outcome = sandbox.cli(["summary", log]).exits(2);
        assert!(outcome.stderr.contains(cause) && outcome.stderr.lines().count() == 1, "{outcome}");
    }
}
