//! Finding a file in the table.

use super::logs::{MILLISECOND, SECOND, add, launch, saved, writes};
use super::open;
use crate::browser::{Browser, Key};

pub(super) const NAMES: &str = "#files tbody td:first-child";

pub(super) fn a_member_that_stands_out_has_a_row_and_its_series_opens(page: &mut dyn Browser) {
    let mut run = launch(1, 1, SECOND);
    for number in 0..5000 {
        let nanos = match number {
            1234 => 180 * MILLISECOND,
            77 => 5 * MILLISECOND,
            _ => 30_000 - number,
        };
        add(&mut run, &writes(&format!("sample_{number:05}.dat"), 0, [1, 4096, nanos]));
    }
    open(page, &saved([run]), &["1.iotrace"]);
    assert_eq!(page.texts(NAMES), ["sample_01234.dat", "sample_*.dat"]);
    assert_eq!(page.texts("#files tbody td:nth-child(7)"), ["1", "4,999"]);

    page.focus("#files [aria-expanded]");
    page.press(Key::Enter);
    assert_eq!(
        page.texts(".member td")[..10],
        ["sample_00077.dat", "POSIX", "1", "1", "-", "-", "1", "4.00 KiB", "1", "5.00 ms"]
    );
    assert_eq!(page.texts(".member").len(), 20);
    page.click(".remark button");
    assert_eq!(page.texts(".member").len(), 220);

    page.type_into("#files input", "/w/SAMPLE_02999.dat");
    assert_eq!(page.texts(NAMES), ["sample_*.dat", "sample_02999.dat"]);
    page.type_into("#files input", "sample_04999");
    assert_eq!(page.texts(NAMES), ["sample_*.dat", "This row holds 1 matching name: sample_04999.dat"]);
    page.type_into("#files input", "sample_05000.dat");
    assert_eq!(page.texts("#files output"), ["0 of 0 rows"]);
}

pub(super) fn names_stay_text_and_figures_sort_by_value(page: &mut dyn Browser) {
    let hostile = "<img src=x onerror=alert()>&amp;\"  `x`";
    let mut run = launch(1, 1, SECOND);
    run.info.command.push("</script><script>throw 1</script>".into());
    for (name, size) in [("part1", 1), ("part2", 1), ("part3", 1), ("middling", 900), (hostile, 2048)] {
        add(&mut run, &writes(name, 0, [1, size, MILLISECOND]));
    }
    open(page, &saved([run]), &["1.iotrace"]);
    assert_eq!(page.evaluate("document.images.length + document.scripts.length"), 1);

    // 2.00 KiB is more than 900 B, which a sort by text would miss.
    page.click("#files th:nth-child(8)");
    assert_eq!(page.each(NAMES, "(cell) => cell.innerText"), [hostile, "middling", "part*"]);
    page.click("#files th:nth-child(8)");
    assert_eq!(page.texts(NAMES).last().unwrap(), hostile);

    page.type_into("#files input", "PART posix");
    assert_eq!(page.texts("#files tbody td")[..3], ["part*", "POSIX", "3"]);
    assert_eq!(page.texts("#files output"), ["1 of 1 rows"]);
}
