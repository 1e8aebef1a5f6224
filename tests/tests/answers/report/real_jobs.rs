//! The report of real jobs, in a real browser.

use iotrace_tests::{Sandbox, Stack};

use super::open;
use crate::browser::{Browser, Chromium};
use crate::findings::{datasets, serial};

#[test]
fn a_traced_parallel_job_gets_every_section_offline_in_light_and_dark() {
    let job = datasets(&Stack::open_mpi(), 4, "checkpoint_with_bits", 32).env("IOTRACE_TRACE", "1").run();
    let mut page = Chromium::start();
    open(&mut page, &job, &[]);
    let sections = [
        "Verdict",
        "Findings",
        "Call sites",
        "Time",
        "Ranks",
        "Activity",
        "Bursts",
        "Steps",
        "Sizes and latencies",
        "Patterns",
        "Trace",
        "Files",
        "Job",
    ];
    assert_eq!(page.texts("h2"), sections);
    page.assert_shows(".finding summary", &["collective-dropped", "fields.h5:/grid"]);
    page.assert_shows("#time figcaption", &["by layer", "by rank", "by host", "by thread"]);
    page.assert_shows("#time .legend", &["read", "write", "sync", "metadata"]);
    page.assert_shows("figcaption", &["MPI-IO writes", "Sizes in POSIX", "Latencies in HDF5 datasets"]);
    page.assert_shows("#trace .title", &["Offset (MiB)", "since the job's start ("]);
    page.assert_shows("#ranks figcaption", &["Bytes by rank in MPI-IO", "Time by rank in HDF5 files"]);
    page.assert_shows("#job td", &["HDF5 version", "MPI version"]);
    page.type_into("#job .table:last-child input", "libhdf5");
    page.assert_shows("#job td", &["libhdf5"]);
    page.assert_shows("#job th", &["Mount point"]);

    let background = |page: &mut Chromium, scheme| {
        page.prefer(scheme);
        page.evaluate("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background(&mut page, "light"), background(&mut page, "dark"));
    page.assert_quiet_and_offline();
}

#[test]
fn two_logs_are_compared_in_the_order_given() {
    let sandbox = Sandbox::new();
    for (log, size) in [("fast.iotrace", 1 << 20), ("slow.iotrace", 1024)] {
        serial("write_in", size).inside(&sandbox).env("IOTRACE_LOGFILE", sandbox.path(log)).run();
    }
    let mut page = Chromium::start();
    open(&mut page, &sandbox, &["slow.iotrace", "fast.iotrace"]);
    page.assert_shows(".finding summary", &["small-writes", "Only in the old run"]);
    page.type_into("#changes input", "out.dat writes better");
    assert_eq!(page.texts("#changes tbody td")[..5], ["out.dat", "POSIX", "writes", "16,384", "31"]);
    page.assert_shows("figcaption", &["Old: Sizes in POSIX", "New: Sizes in POSIX"]);
    page.assert_quiet_and_offline();
}

#[test]
fn a_third_job_is_refused_and_so_is_a_page_in_place_of_a_log() {
    let sandbox = Sandbox::new();
    (0..3).for_each(|_| drop(serial("sync_every", 40).inside(&sandbox).run()));
    let refused = sandbox.cli(["report", "-o", "page.html", "../logs"]).exits(2).stderr;
    assert!(refused.contains("these are 3 jobs") && !sandbox.path("page.html").exists(), "{refused}");

    let log = sandbox.log_paths().remove(0);
    let refused = sandbox.cli(["report", "-o", log.to_str().unwrap()]).exits(2).stderr;
    assert!(refused.contains("would replace it"), "{refused}");
}
