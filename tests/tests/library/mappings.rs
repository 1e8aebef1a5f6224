//! What the kernel fetched from storage: for mapped files, and for reads that the page cache could not serve.

use iotrace_tests::{Job, Traced};

const FILE_BYTES: i64 = 8 << 20;

/// The file lies in the build folder, since the temporary one may be in memory.
fn run(mode: &str) -> Job {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    Traced::program("library/uncached.c").arg(mode).arg(folder.path().join("data")).run()
}

#[test]
fn a_mapping_has_its_length_advice_and_faults() {
    let job = run("map");
    let faults: i64 = job.outcome.stdout.trim().parse().unwrap();
    assert!(faults >= 100, "the program's 100 pages were cached");
    let counters = ["POSIX_MAPPED_BYTES", "POSIX_MAP_ADVISES", "POSIX_MAP_ADVICE"];
    assert_eq!(counters.map(|counter| job.file("data").get(counter)), [FILE_BYTES, 1, 2]);
    // Code that is paged in meanwhile counts too.
    assert!((faults..faults + 20).contains(&job.file("data").get("POSIX_MAJOR_FAULTS")));
    assert!(job.cli(["summary"]).succeeds().stdout.contains("page faults waited for storage"));
}

#[test]
fn reads_from_storage_are_told_from_those_of_the_page_cache() {
    let summary = run("read-thrice").cli(["summary", "--json"]).succeeds().json();
    assert_eq!(summary["bytes_read"], 3 * FILE_BYTES);
    assert!(
        (FILE_BYTES..2 * FILE_BYTES).contains(&summary["storage_bytes_read"].as_i64().unwrap()),
        "{summary}"
    );
}
