//! The page on a phone and on paper.

use iotrace_counters::Counter;
use iotrace_logfmt::Ending;
use iotrace_tests::Sandbox;

use super::comparison::small_writes;
use super::logs::{MILLISECOND, add, saved, shared_and_own_files, writes};
use super::open;
use crate::browser::Browser;

const PHONE: u32 = 390;
const A4: [f64; 2] = [21.0, 29.7];
const LETTER: [f64; 2] = [21.59, 27.94];

/// Job 7 has more files than the table shows at first, with long names, a finding that is folded and one
/// that names a command.
fn two_jobs() -> Sandbox {
    let mut run = shared_and_own_files();
    run.processes[5].ending = Ending::Died;
    for (letter, kibibytes) in ('g'..='z').zip(101..) {
        let name =
            format!("a/rather/deep/folder/of/the/project/with/its/results/and/more/results/{letter}.out");
        add(&mut run, &writes(&name, 1, [1, kibibytes * 1024, kibibytes * 1000]));
    }
    add(&mut run, &writes("two  spaces.txt", 2, [400_000, 16, 4000 * MILLISECOND]));
    let mut synced = writes("synced.db", 3, [2000, 1 << 20, 200 * MILLISECOND]);
    synced.set(Counter::FSYNCS, 2000);
    synced.set(Counter::F_SYNC_TIME, 190 * MILLISECOND);
    add(&mut run, &synced);
    saved([run, small_writes(8, 10, &[("out.dat", 100)])])
}

pub(super) fn a_phone_shows_names_with_their_figures_and_readable_charts(page: &mut dyn Browser) {
    let sandbox = two_jobs();
    page.set_width(PHONE);
    for logs in [&["8.iotrace", "7.iotrace"][..], &["7.iotrace"]] {
        open(page, &sandbox, logs);
        let scrolling = page.each("html, .scroll", "(box) => box.scrollWidth - box.clientWidth");
        assert!(scrolling.len() > 2 && scrolling.iter().all(|pixels| pixels == 0), "{logs:?}: {scrolling:?}");
        let size = "(text) => parseFloat(getComputedStyle(text).fontSize)";
        let sizes = page.each(".chart :is(span, b), .plot .title, .legend li, td", size);
        assert!(sizes.len() > 50 && sizes.iter().all(|pixels| pixels.as_f64() >= Some(11.0)), "{sizes:?}");
    }
    let labelled = "(cell) => cell.offsetWidth ? getComputedStyle(cell, '::before').content.length > 4 && cell.dataset.label + ' ' + cell.textContent : ''";
    assert_eq!(
        page.each("#files tbody tr:first-child td", labelled)[5..8],
        ["", "Writes 400,000", "Written 6.10 MiB"]
    );
    assert_eq!(page.each(".finding .name", "(name) => name.innerText")[0], "two  spaces.txt");
    assert!(!page.texts("main").concat().contains('`'));
    page.assert_shows(".finding dd code", &["iotrace recover"]);
}

pub(super) fn a_printout_holds_all_rows_columns_and_fixes(page: &mut dyn Browser) {
    open(page, &two_jobs(), &["7.iotrace"]);
    let folded_fix = page.texts(".finding:not([open]) dd:last-child").remove(0);
    let (rows, captions) = (page.texts("#files tbody tr"), page.texts("h2"));
    assert_eq!(rows.len(), 20);
    for paper in [A4, LETTER] {
        let text = page.printout(paper);
        let of_files = (101..=120).map(|number| format!("{number} KiB 1 {number} µs"));
        for phrase in of_files.chain([folded_fix.clone()]).chain(captions.clone()) {
            assert!(text.replace(' ', "").contains(&phrase.replace(' ', "")), "no {phrase:?} in {text}");
        }
    }
    page.wait_for("document.querySelectorAll('#files tbody tr').length === 20");
}
