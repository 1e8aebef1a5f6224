//! `diff` shows two runs side by side.

use serde_json::json;

use crate::support::{WRITE_OUT, assert_has, logs, work};

#[test]
fn the_same_io_in_another_folder_is_no_difference() {
    let (old, new) = (work(&[WRITE_OUT, "write a1 1 1"]).run(), work(&[WRITE_OUT, "write a2 1 1"]).run());
    assert_has(&old.cli(["diff", &logs(&old), &logs(&new)]).succeeds().stdout, "The runs did the same I/O");
    assert_has(&old.cli(["diff", &logs(&old), &logs(&new), "--all"]).succeeds().stdout, "out.dat");
}

#[test]
fn any_difference_shows_and_the_worst_comes_first() {
    let old = work(&["write a.dat 100 10", "write gone.dat 1 1", WRITE_OUT]).run();
    let new = work(&["write a.dat 101 10", "write out.dat 3200 4096"]).run();
    let diff = old.cli(["diff", &logs(&old), &logs(&new), "--json"]).exits(1).json();
    let row = |place: usize, metric: &str| {
        diff["places"][place]["rows"].as_array().unwrap().iter().find(|row| row["metric"] == metric).cloned()
    };
    assert_eq!(
        row(0, "writes"),
        Some(json!({"metric": "writes", "old": 100, "new": 3200, "movement": "worse"}))
    );
    assert_eq!(
        row(1, "writes"),
        Some(json!({"metric": "writes", "old": 100, "new": 101, "movement": "changed"}))
    );

    let text = old.cli(["diff", &logs(&old), &logs(&new)]).exits(1).stdout;
    assert_has(&text, "32× more, worse");
    assert_has(&text, "gone.dat (gone)");
    old.cli(["diff", &logs(&old), "missing.iotrace"]).exits(2);
}
