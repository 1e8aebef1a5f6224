//! The page of two jobs.

use iotrace_logfmt::Run;

use super::logs::{MIB, MILLISECOND, SECOND, add, launch, saved, writes};
use super::{figure, open};
use crate::browser::Browser;

/// It writes each file in calls of 16 B, of which a thousand take 10 ms.
pub(super) fn small_writes(id: u64, seconds: i64, files: &[(&str, i64)]) -> Run {
    let mut run = launch(id, 1, seconds * SECOND);
    for &(name, thousands) in files {
        add(&mut run, &writes(name, 0, [thousands * 1000, 16, thousands * 10 * MILLISECOND]));
    }
    run
}

pub(super) fn findings_match_by_rule_and_subject(page: &mut dyn Browser) {
    let sandbox = saved([
        small_writes(1, 10, &[("out_1.dat", 100)]),
        small_writes(2, 10, &[("other.dat", 100)]),
        small_writes(3, 10, &[("out_2.dat", 400), ("extra.dat", 50)]),
    ]);
    open(page, &sandbox, &["1.iotrace", "2.iotrace"]);
    assert_eq!(page.texts(".finding .name"), ["other.dat", "out_1.dat"]);
    assert_eq!(page.texts(".finding em"), ["Only in the new run", "Only in the old run"]);
    assert_eq!(page.texts(".badge"), ["medium", "fixed"]);
    page.assert_shows(".run", &["Old: Job 1, started 2026-01-1", "New: Job 2, started 2026-01-1"]);

    open(page, &sandbox, &["1.iotrace", "3.iotrace", "--layer", "posix"]);
    page.assert_shows("header .notice", &["--layer (POSIX)"]);
    page.assert_shows(".finding em.bad", &["In both runs, it grew: ", "(4.5× more)"]);
    assert_eq!(page.texts(".finding dl > *")[..2], ["New in", "extra.dat"]);
    open(page, &sandbox, &["3.iotrace", "1.iotrace"]);
    page.assert_shows(".finding em.good", &["In both runs, it shrank: ", "(4.5× less)"]);
}

pub(super) fn charts_share_scales_and_changes_sort_by_size(page: &mut dyn Browser) {
    let job = |id, seconds, calls: [i64; 3], nanos| {
        let mut run = launch(id, 1, seconds * SECOND);
        ["a", "b", "c"]
            .iter()
            .zip(calls)
            .for_each(|(name, calls)| add(&mut run, &writes(name, 0, [calls, MIB, nanos])));
        run
    };
    let sandbox = saved([job(1, 8, [100, 100, 9000], SECOND), job(2, 2, [300, 1200, 100], SECOND / 10)]);
    open(page, &sandbox, &["1.iotrace", "2.iotrace"]);
    assert_eq!(page.texts(".tiles .good")[..2], ["better: 4.0× less", "better: 10× less"]);
    assert_eq!(page.each("#time .bars i", "(bar) => bar.style.width"), ["100%", "10%"]);
    assert_eq!(
        page.each("#verdict .bars i", "(bar) => bar.style.width"),
        ["37.5%", "62.5%", "3.75%", "21.25%"]
    );
    let [old, new] = ["Old", "New"].map(|side| {
        let figure = figure(page, &format!("{side}: Sizes in POSIX"));
        page.texts(&format!("{figure} :is(.y, .title)"))
    });
    assert_eq!(old, new);

    const CHANGE: &str = "#changes td:last-child";
    page.type_into("#changes input", "writes");
    assert_eq!(page.texts(CHANGE), ["90× less, better", "12× more, worse", "3.0× more, worse"]);
    page.click("#changes th:last-child");
    assert_eq!(page.texts(CHANGE), ["12× more, worse", "3.0× more, worse", "90× less, better"]);

    open(page, &sandbox, &["2.iotrace", "1.iotrace"]);
    assert_eq!(page.texts(".tiles .bad")[0], "worse: 4.0× more");
}
