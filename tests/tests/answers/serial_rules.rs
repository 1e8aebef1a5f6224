//! The rules that one process can trigger: for each, a program that does and a near miss.

use iotrace_tests::Signal;

use crate::findings::{Findings, serial};

fn found(pattern: &str, number: i64) -> Findings {
    Findings::of(serial(pattern, number))
}

#[test]
fn small_writes() {
    found("write_in", 1024).starts_with("small-writes", "/out.dat", &["16,384 writes of 1.00 KiB"]);
    found("write_in", 16 << 10).lack("small-writes");
}

#[test]
fn flushes_that_defeat_a_streams_buffer_explain_its_small_writes() {
    let flushed = found("print_flushing_every", 1);
    flushed.starts_with("flush-heavy", "/out.txt", &["20,000 times", "fflush less often"]);
    assert_eq!(flushed.explained(), ["small-writes"]);
    found("print_flushing_every", 5000).lack("flush-heavy").lack("small-writes");
}

#[test]
fn formatted_calls_are_small_only_without_a_buffer() {
    let unbuffered = serial("print_and_scan_with_buffer", 0).run();
    assert_eq!(unbuffered.file("out.txt").get("STDIO_KERNEL_WRITES"), 5000);
    assert_eq!(unbuffered.file("out.txt").get("STDIO_KERNEL_READS"), 5000);
    let found = Findings::in_sandbox(&unbuffered, &[]);
    found.starts_with("small-buffer", "/out.txt", &["without a buffer makes 5,000", "setvbuf"]);
    let all = [found.codes(), found.explained()].concat();
    assert!(all.contains(&"small-writes") && all.contains(&"small-reads"), "{found:#?}");

    // 40,000 bytes fill the buffer nine times and a part.
    let buffered = serial("print_and_scan_with_buffer", 4100).run();
    assert_eq!(buffered.file("out.txt").get("STDIO_KERNEL_READS"), 10);
    Findings::in_sandbox(&buffered, &[]).lack("small-buffer").lack("small-writes").lack("small-reads");
}

#[test]
fn small_reads() {
    found("read_in", 1024).starts_with("small-reads", "/in.dat", &["16,384 reads of 1.00 KiB"]);
    found("read_in", 16 << 10).lack("small-reads");
}

#[test]
fn random_access() {
    found("read_blocks_by_step", 1237).starts_with(
        "random-access",
        "/in.dat",
        &["2,048 reads", "60% jumped"],
    );
    found("read_blocks_by_step", 3).lack("random-access");
}

#[test]
fn misaligned() {
    found("write_after_header", 13).starts_with("misaligned", "/out.dat", &["256 of 256 calls of 64.0 KiB"]);
    found("write_after_header", 1 << 20).lack("misaligned");
}

#[test]
fn rereads() {
    found("read_passes", 6).starts_with("rereads", "/in.dat", &["6 times", "48.0 MiB from 8.00 MiB"]);
    found("read_passes", 2).lack("rereads");
    found("write_and_read_back", 6).lack("rereads");
}

#[test]
fn fsync_heavy() {
    found("sync_every", 1).starts_with("fsync-heavy", "/out.dat", &["40 syncs, one for every 16.0 KiB"]);
    found("sync_every", 10).lack("fsync-heavy");
}

#[test]
fn metadata_heavy() {
    found("spread_over_files", 2000).starts_with(
        "metadata-heavy",
        "/part*.dat",
        &["2,000 opens", "large files"],
    );
    found("spread_over_files", 200).lack("metadata-heavy");
}

#[test]
fn failed_calls() {
    found("search_folders", 21).starts_with("failed-calls", "/path*/module*.so", &["2,000 opens failed"]);
    found("search_folders", 3).lack("failed-calls");
}

#[test]
fn slow_outliers() {
    let stalled = Findings::with_stalls(serial("stall_once", 1500));
    stalled.starts_with("slow-outliers", "/server", &["a read stalled", "of 20 reads"]);
    Findings::with_stalls(serial("stall_always", 75)).lack("slow-outliers");
}

#[test]
fn incomplete_when_much_went_unseen() {
    let unseen = found("write_past_the_library", 64);
    assert_eq!(unseen.starts_with("incomplete", "", &["64.0 MiB written"])["severity"], "medium");
    found("write_past_the_library", 0).lack("incomplete");
}

#[test]
fn incomplete_when_the_job_was_killed() {
    let killed = serial("end_by_signal", Signal::KILL.as_raw().into()).run_to_any_end().recovered();
    Findings::in_sandbox(&killed, &[]).starts_with("incomplete", "", &["1 process was killed"]);
    found("end_by_signal", Signal::CONT.as_raw().into()).lack("incomplete");
}
