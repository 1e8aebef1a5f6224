//! A script's steps, and a job's bursts.

use iotrace_counters::Direction;
use iotrace_tests::Traced;

use super::logs::{MIB, SECOND, START, add, launch, saved, writes};
use super::{open, tips};
use crate::browser::Browser;

pub(super) fn a_scripts_files_show_who_wrote_read_and_deleted_them(page: &mut dyn Browser) {
    let line = "dd if=/dev/zero of=raw bs=1M count=3 status=none; head -c 2M raw > result; rm raw; :";
    open(page, &Traced::shell(line).run(), &[]);
    page.assert_shows("#steps .name", &["2. dd if=/dev/zero", "3. head -c 2M raw", "4. rm raw"]);
    let rows = "#steps .table:last-child td:not(:nth-child(6))";
    let raw = ["raw", "3.00 MiB", "2.\u{a0}dd", "2.00 MiB", "3.\u{a0}head", "deleted: could be local"];
    let result = ["result", "2.00 MiB", "3.\u{a0}head", "-", "-", "kept"];
    assert_eq!(page.texts(rows), [raw, result].concat());
}

pub(super) fn a_slow_checkpoint_stands_out(page: &mut dyn Browser) {
    let mut run = launch(1, 1, 600 * SECOND);
    for number in 1..=5 {
        let (start, nanos) =
            (START + number * 100 * SECOND, if number == 4 { 20 * SECOND } else { 4 * SECOND });
        let mut record = writes(&format!("ckpt_{number}.h5"), 0, [8, MIB, nanos]);
        record.set(Direction::Write.start(), start);
        record.set(Direction::Write.end(), start + nanos);
        add(&mut run, &record);
    }
    open(page, &saved([run]), &["1.iotrace"]);
    let tips = tips(page, "5 times, a checkpoint of 8.00 MiB every 100 s, taking 4.00 s, to ckpt_*.h5.");
    assert_eq!(
        (tips.len(), &tips[3][..]),
        (5, "checkpoint 4, 6 min 40 s into the job: 8.00 MiB (8,388,608 B) in 20.0 s")
    );
    assert_eq!(page.texts("#bursts .legend li"), ["as usual", "slow"]);
    page.assert_shows("#bursts .note", &["Slow: checkpoint 4 took 20.0 s"]);
}
