//! Call sites, and the flame graph.

use iotrace_counters::{Activity, Layer, Record};
use iotrace_logfmt::{Charge, Frame, Source, Stack};

use super::comparison::small_writes;
use super::logs::{MILLISECOND, saved};
use super::open;
use crate::browser::{Browser, Key};

const HOSTILE: &str = "log<\"><img src=x>>";

pub(super) fn a_finding_names_its_lines_and_the_flame_graph_zooms_and_searches(page: &mut dyn Browser) {
    let mut run = small_writes(1, 2, &[("out.dat", 100)]);
    let stacks = &mut run.processes[0].stacks;
    for (function, line) in [("main", 5), ("save", 12), ("save_field", 20), ("save_mesh", 30), (HOSTILE, 40)]
    {
        let source = Source { function: function.into(), file: "/w/app.cc".into(), line };
        stacks.frames.push(Frame { object: "/w/app".into(), sources: vec![source], ..Frame::default() });
    }
    for (frames, milliseconds) in [(vec![2, 1, 0], 700), (vec![3, 1, 0], 200), (vec![4, 0], 100)] {
        let (record, nanos) = (Record::id_of(b"/w/out.dat"), milliseconds * MILLISECOND);
        let charge = Charge { activity: Activity::Write, layer: Layer::POSIX, record, rank: 0, nanos };
        stacks.stacks.push(Stack { frames, charges: vec![charge] });
    }
    open(page, &saved([run]), &["1.iotrace"]);
    let hostile_site = format!("app.cc:40 in {HOSTILE} (10%)");
    assert_eq!(
        page.texts(".finding li"),
        ["app.cc:20 in save_field (70%)", "app.cc:30 in save_mesh (20%)", &hostile_site]
    );
    assert_eq!(
        page.texts("#call-sites td")[..6],
        ["app.cc:20", "save_field", "700 ms", "70%", "POSIX write", "out.dat"]
    );
    assert_eq!(page.evaluate("document.images.length"), 0);

    // In percent of the graph's width: those of the hostile name, save_field and save_mesh.
    let widths = |page: &mut dyn Browser| {
        let width = "(frame) => Math.round(100 * frame.offsetWidth / frame.parentNode.offsetWidth)";
        page.each(".flame :is([title^=log], [title^=save_])", width)
    };
    assert_eq!(widths(page), [10, 70, 20]);
    page.click(".flame [title^='save ']");
    assert_eq!(widths(page), [0, 78, 22]);
    page.click("#call-sites figure button");
    assert_eq!(widths(page), [10, 70, 20]);

    page.focus(".flame");
    [Key::Down, Key::Down, Key::Down, Key::Enter].into_iter().for_each(|key| page.press(key));
    assert_eq!(page.texts("#call-sites .readout"), [format!("{HOSTILE} (app.cc:40): 100 ms, 10%")]);
    assert_eq!(widths(page), [100, 0, 0]);

    for (query, frames, result) in [
        ("SAVE", 3, "90.0% of the time"),
        ("write", 3, "100.0% of the time"),
        ("read", 0, "No frame matches"),
    ] {
        page.type_into("#call-sites figure input", query);
        assert_eq!(page.texts(".flame .found").len(), frames);
        assert_eq!(page.texts("#call-sites figure .tools output"), [result]);
    }
}
