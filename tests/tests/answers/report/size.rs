//! The report of jobs too large to run here.

use std::sync::LazyLock;

use iotrace_counters::trace::Event;
use iotrace_counters::{Activity, Direction, Heatmap, Layer, Record};
use iotrace_logfmt::{Charge, Frame, Run, Source, Stack, Traced};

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

/// As many different stacks as a flame graph takes, and a trace that is all over four files.
fn add_stacks_and_trace(run: &mut Run, name: fn(u32) -> String) {
    let record = |file: u32| Record::id_of(format!("/w/{}", name(file % 4)).as_bytes());
    let stacks = &mut run.processes[0].stacks;
    for frame in 0..1000 {
        let source = Source { function: format!("f{frame}{:_<200}", "").into(), ..Source::default() };
        stacks.frames.push(Frame { sources: vec![source], ..Frame::default() });
        let charge = Charge {
            activity: Activity::Write,
            layer: Layer::POSIX,
            record: record(frame),
            rank: 0,
            nanos: 1000,
        };
        stacks.stacks.push(Stack { frames: vec![frame], charges: vec![charge] });
    }
    for call in 0..30_000_u32 {
        let [rank, time, place, way] =
            [0, 16, 32, 48].map(|shift| (Record::id_of(&call.to_le_bytes()) >> shift) as u16);
        let (layer, direction, offset) =
            (Layer::POSIX, Direction::BOTH[usize::from(way % 2)], Some(place.into()));
        let start = START + i64::from(time) * 3_000_000;
        let event =
            Event { layer, direction, record: record(call), offset, length: 1, start, end: start + 1000 };
        run.push_event(&Traced { rank: u32::from(rank) % RANKS, thread: 0, event });
    }
}

#[test]
fn where_the_names_alone_would_not_fit_the_filter_names_the_row_that_may_hold_one() {
    fn random(file: u32) -> String {
        let id = Record::id_of(&file.to_le_bytes());
        if file.is_multiple_of(2) {
            format!("blob_{id:016x}{:016x}.bin", !id)
        } else {
            format!("z{}", letters(id))
        }
    }
    let mut run = large_job(random);
    add_stacks_and_trace(&mut run, random);
    let (sandbox, page) = (saved([run]), &mut Chromium::start());
    open(page, &sandbox, &["1.iotrace"]);
    assert!(page.texts(".flame i").len() == 800 && page.texts("#trace figure").len() >= 2);
    assert!(sandbox.size("page.html") < MOST_BYTES as i64, "{} bytes", sandbox.size("page.html"));
    let last_blob = (FILES / 2..FILES).step_by(2).map(random).max().unwrap();
    for (name, row) in [(last_blob, "blob_*.bin"), (random(FILES - 3), "The rest")] {
        page.type_into("#files input", &name);
        let shown = page.texts("#files td:first-child");
        assert!(shown[0].starts_with(row) && shown[1].starts_with("This row may hold it"), "{shown:?}");
    }
}
