//! The report of real jobs, in a real browser.

use iotrace_tests::{Sandbox, Stack, Traced};

use crate::browser::Browser;
use crate::findings::{datasets, serial};

const NAMES: &str = "#files tbody td:first-child";

pub(crate) fn opened(sandbox: &Sandbox, logs: &[&str]) -> Browser {
    sandbox.cli([&["report", "-o", "page.html"], logs].concat()).succeeds();
    Browser::open(&sandbox.path("page.html"))
}

#[track_caller]
fn assert_shows(page: &mut Browser, selector: &str, phrases: &[&str]) {
    let texts = page.texts(selector);
    for phrase in phrases {
        assert!(texts.iter().any(|text| text.contains(phrase)), "no {phrase:?} in {texts:?}");
    }
}

#[test]
fn a_traced_parallel_job_gets_every_section_offline_in_light_and_dark() {
    let job = datasets(&Stack::open_mpi(), 4, "checkpoint_with_bits", 32).env("IOTRACE_TRACE", "1").run();
    let mut page = opened(&job, &[]);
    let sections = [
        "Verdict",
        "Findings",
        "Time",
        "Activity",
        "Sizes and latencies",
        "Patterns",
        "Trace",
        "Files",
        "Job",
    ];
    assert_eq!(page.texts("h2"), sections);
    assert_shows(&mut page, ".finding summary", &["collective-dropped", "fields.h5:/grid"]);
    assert_shows(&mut page, "#time figcaption", &["by layer", "by rank", "by host", "by thread"]);
    assert_shows(&mut page, "#time .legend", &["read", "write", "sync", "metadata"]);
    assert_shows(&mut page, "figcaption", &["MPI-IO writes", "Sizes in POSIX", "Latencies in HDF5 datasets"]);
    assert_shows(&mut page, "#trace svg .title", &["Offset (MiB)", "first call ("]);
    assert_shows(&mut page, "#job td", &["HDF5 version", "MPI version"]);
    page.type_into("#job .table:last-child input", "libhdf5");
    assert_shows(&mut page, "#job td", &["libhdf5"]);
    assert_shows(&mut page, "#job th", &["Mount point"]);

    let background = |page: &mut Browser, scheme| {
        page.prefer(scheme);
        page.evaluate("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background(&mut page, "light"), background(&mut page, "dark"));
    page.assert_quiet_and_offline();
}

#[test]
fn files_are_folded_sorted_by_value_and_filtered_and_their_names_stay_text() {
    let hostile = "<img src=x onerror=alert()>&amp;\"";
    let line = "for n in 1 2 3; do printf x > part$n; done; printf %900s > middling; printf %2048s > \"$0\"";
    let job = Traced::shell(line).args([hostile, "</script><script>throw 1</script>"]).run();
    let mut page = opened(&job, &[]);
    assert_eq!(page.evaluate("document.images.length + document.scripts.length"), 1);

    // 2.00 KiB is more than 900 B, which a sort by text would miss.
    page.click("#files th:nth-child(8)");
    assert_eq!(page.texts(NAMES)[..3], [hostile, "middling", "part*"]);
    page.click("#files th:nth-child(8)");
    assert_eq!(page.texts(NAMES).last().unwrap(), hostile);

    page.type_into("#files input", "PART posix");
    assert_eq!(page.texts("#files tbody td")[..3], ["part*", "POSIX", "3"]);
    assert_eq!(page.texts("#files output"), ["1 of 1 rows"]);
    page.assert_quiet_and_offline();
}

#[test]
fn two_logs_are_compared_in_the_order_given() {
    let sandbox = Sandbox::new();
    for (log, size) in [("fast.iotrace", 1 << 20), ("slow.iotrace", 1024)] {
        serial("write_in", size).inside(&sandbox).env("IOTRACE_LOGFILE", sandbox.path(log)).run();
    }
    let mut page = opened(&sandbox, &["slow.iotrace", "fast.iotrace"]);
    assert_shows(&mut page, ".finding summary", &["small-writes", "Only in the old run"]);
    page.type_into("#changes input", "out.dat writes better");
    assert_eq!(page.texts("#changes tbody td")[..5], ["out.dat", "POSIX", "writes", "16,384", "31"]);
    assert_shows(&mut page, "figcaption", &["Old: Sizes in POSIX", "New: Sizes in POSIX"]);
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
