//! Who did the I/O, and when.

use iotrace_counters::trace::Event;
use iotrace_counters::{Counter, Direction, Layer, Rank};
use iotrace_logfmt::Traced;

use super::logs::{
    MIB, MILLISECOND, SECOND, START, add, as_darshans, calls, launch, saved, shared_and_own_files, writes,
};
use super::{figure, open, tips};
use crate::browser::{Browser, Key};

pub(super) fn a_shared_file_of_darshans_is_not_shared_out(page: &mut dyn Browser) {
    let mut run = launch(1, 64, 100 * SECOND);
    let mut shared = calls(Direction::Write, "out.dat", Rank::All, [1000, MIB, 64 * SECOND]);
    for (counter, value) in [
        (Counter::SLOWEST_RANK_BYTES, 900 * MIB),
        (Counter::F_SLOWEST_RANK_TIME, 2 * SECOND),
        (Counter::FASTEST_RANK, 9),
        (Counter::FASTEST_RANK_BYTES, MIB),
        (Counter::F_FASTEST_RANK_TIME, SECOND),
    ] {
        shared.set(counter, value);
    }
    run.push_record(&shared);
    open(page, &as_darshans(run), &["job.darshan"]);
    let bytes = [
        "rank 0: in shared files 900 MiB (943,718,400 B)",
        "rank 9: in shared files 1.00 MiB (1,048,576 B)",
        "not split by rank: 99.0 MiB (103,809,024 B)",
    ];
    assert_eq!(tips(page, "Bytes by rank in POSIX"), bytes);
    assert_eq!(tips(page, "Time by rank in POSIX")[2], "not split by rank: 61.0 s");
    assert_eq!(page.texts("#time figcaption"), ["Time by layer"]);
    page.assert_shows("#time p", &["does not tell each rank's"]);
    page.assert_shows("#activity p", &["neither heatmaps nor a trace"]);
    page.assert_shows("#trace p", &["no trace of single calls"]);
    page.assert_shows("#sizes-and-latencies p", &["does not tell how long"]);
}

pub(super) fn a_trace_gives_ranks_over_time_on_the_jobs_clock(page: &mut dyn Browser) {
    let mut run = launch(1, 4, 80 * SECOND);
    let mut trace = |name: &str, rank: u32, [count, size, nanos]: [i64; 3], start: i64| {
        let record = writes(name, rank, [count, size, count * nanos]);
        add(&mut run, &record);
        for call in 0..count {
            let (start, offset) =
                (START + start + call * nanos, Some((i64::from(rank) * count + call) * size));
            let (layer, direction) = (Layer::POSIX, Direction::Write);
            let event = Event {
                layer,
                direction,
                record: record.id,
                offset,
                length: size,
                start,
                end: start + nanos,
            };
            run.push_event(&Traced { rank, thread: 0, event });
        }
    };
    (0..4).for_each(|rank| {
        trace("out.dat", rank, [1, MIB, 300 * MILLISECOND], (40 + 8 * i64::from(rank)) * SECOND + MILLISECOND)
    });
    trace("tiny.sm", 0, [80, 1, 1000], SECOND);
    let sandbox = as_darshans(run);
    open(page, &sandbox, &["job.darshan"]);
    assert_eq!(
        page.texts("#trace figcaption"),
        ["/w/out.dat: who and when", "/w/out.dat: where in the file"]
    );
    for (caption, first_value) in [
        ("POSIX writes", "rank 0, 800 ms to 1.60 s: 80 B written"),
        ("/w/out.dat: who and when", "rank 0, 40.0 s to 41.0 s: 1 write"),
        ("/w/out.dat: where in the file", "offset 0 B to 128 KiB, 40.0 s to 41.0 s: 1 write by rank 0"),
    ] {
        assert_eq!(focused_value(page, caption), first_value);
    }

    open(page, &sandbox, &["job.darshan", "--path", "out.dat", "--rank", "2-3"]);
    assert_eq!(focused_value(page, "POSIX writes"), "rank 2, 56.0 s to 56.8 s: 1,048,576 B written");
}

pub(super) fn keys_and_the_pointer_reach_exact_values(page: &mut dyn Browser) {
    let mut run = shared_and_own_files();
    add(&mut run, &writes("many.txt", 1, [9_000_000, 10, SECOND]));
    open(page, &saved([run]), &["7.iotrace"]);
    let mut after = |keys: &[Key]| {
        keys.iter().for_each(|&key| page.press(key));
        page.texts(".readout:not(:empty)").concat()
    };
    // A chart is one stop for Tab, so the first is a few stops past the links at the top.
    assert!((0..20).any(|_| after(&[Key::Tab]).ends_with("of the run")));

    let sizes = [
        "up to 100 B: 9,000,000 writes",
        "over 100 B, up to 1 KiB: 16 writes",
        "over 100 KiB, up to 1 MiB: 528 writes",
    ];
    assert_eq!(tips(page, "Sizes in POSIX"), sizes);
    assert_eq!(focused_value(page, "Sizes in POSIX"), sizes[0]);
    page.press(Key::Right);
    assert_eq!(page.texts(".readout:not(:empty)"), [sizes[1]]);

    assert_eq!(focused_value(page, "POSIX writes"), "rank 0, 0 s to 1.00 s: 1,048,576 B written");
    page.press(Key::Right);
    assert_eq!(page.texts(".readout:not(:empty)"), ["rank 0, 4.00 s to 5.00 s: 1,024 B written"]);
    page.point_at("#activity .chart", [0.05, 0.015]);
    page.wait_for("document.querySelector('#activity .readout').value === 'rank 31, 0 s to 1.00 s: 33,554,432 B written'");
    page.press(Key::Down);
    assert_eq!(page.texts("#activity .readout"), ["rank 30, 0 s to 1.00 s: 32,505,856 B written"]);
    page.move_pointer(1, 1);
}

/// What a chart says when the keyboard comes to it.
#[track_caller]
fn focused_value(page: &mut dyn Browser, caption: &str) -> String {
    let figure = figure(page, caption);
    page.focus(&format!("{figure} .chart"));
    page.texts(&format!("{figure} .readout")).concat()
}
