//! The report of jobs too large to run here.

use std::sync::LazyLock;

use iotrace_counters::{Heatmap, Layer, Record};
use iotrace_logfmt::Run;

use super::files::NAMES;
use super::logs::{SECOND, START, add, launch, saved, writes};
use super::open;
use crate::browser::{Browser, Chromium};

const RANKS: u32 = 512;
const FILES: u32 = 100_000;
const BINS: u32 = 200;
const MOST_BYTES: usize = 2_000_000;

/// Different from one number to the next, so that no two cells of a heatmap can be drawn as one.
fn scattered(number: u32) -> i64 {
    1 << (Record::id_of(&number.to_le_bytes()) % 24)
}

/// Letters for digits, so that the names form no series.
fn letters(number: u64) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect()
}

fn member(file: u32) -> String {
    format!("projects/climate/ensemble/restart-{}.dat", letters(file.into()))
}

/// Its last file is the slowest.
fn large_job(name: fn(u32) -> String) -> Run {
    let mut run = launch(1, RANKS, i64::from(BINS) * SECOND);
    for process in &mut run.processes {
        let bins = |salt| (0..BINS).map(|bin| scattered((process.rank * BINS + bin) * 2 + salt)).collect();
        let heatmap =
            |layer| Heatmap { layer, start: START, bin_nanos: SECOND, read: bins(0), written: bins(1) };
        process.heatmaps = vec![heatmap(Layer::POSIX), heatmap(Layer::MPI_IO)];
    }
    for file in 0..FILES {
        let nanos = if file == FILES - 1 { 100 * SECOND } else { 1000 };
        add(&mut run, &writes(&name(file), file % RANKS, [1, scattered(file), nanos]));
    }
    run
}

pub(super) fn a_page_of_512_ranks_and_100_000_files_is_under_2_mb_and_finds_each(page: &mut dyn Browser) {
    static PAGE: LazyLock<String> = LazyLock::new(|| {
        saved([large_job(member)]).cli(["report", "1.iotrace", "-o", "-"]).succeeds().stdout
    });
    assert!(PAGE.len() < MOST_BYTES, "{} bytes", PAGE.len());
    page.open(&saved([]).write("page.html", &*PAGE));
    let names = page.texts(NAMES);
    assert_eq!((names.len(), &names[0]), (20, &member(FILES - 1)));

    // What is left over has the most writes, and still stays below the files.
    page.click("#files th:nth-child(7)");
    assert_eq!(page.texts("#files tbody td:nth-child(7)"), ["1"; 20]);
    assert_eq!(page.texts("#files tfoot td:nth-child(7)"), ["98,000"]);
    assert_eq!(page.texts("#files output"), ["21 of 2001 rows"]);

    page.type_into("#files input", "-ppppo.dat");
    assert_eq!(
        page.texts("#files td:first-child"),
        ["The rest: 98,000 names", &format!("This row holds 1 matching name: {}", member(99_998))]
    );
}

#[test]
fn where_the_names_alone_would_not_fit_the_filter_names_the_row_that_may_hold_one() {
    fn random(file: u32) -> String {
        let id = Record::id_of(&file.to_le_bytes());
        if file % 2 == 0 { format!("blob_{id:016x}{:016x}.bin", !id) } else { format!("z{}", letters(id)) }
    }
    let (sandbox, page) = (saved([large_job(random)]), &mut Chromium::start());
    open(page, &sandbox, &["1.iotrace"]);
    assert!(sandbox.size("page.html") < MOST_BYTES as i64, "{} bytes", sandbox.size("page.html"));
    let last_blob = (FILES / 2..FILES).step_by(2).map(random).max().unwrap();
    for (name, row) in [(last_blob, "blob_*.bin"), (random(FILES - 3), "The rest")] {
        page.type_into("#files input", &name);
        let shown = page.texts("#files td:first-child");
        assert!(shown[0].starts_with(row) && shown[1].starts_with("This row may hold it"), "{shown:?}");
    }
}
