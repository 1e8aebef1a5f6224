//! Which code spent the time in I/O: a flame graph, and the call sites.

use askama::Template;
use iotrace_analysis::report::{FlameFrame, Report};
use iotrace_analysis::sites::SiteTotals;

use crate::html::{Cell, Figure, Html, Row, Section, Table};
use crate::sites::NO_STACKS;
use crate::units::{counted, duration, known, path, percent, shorten};

const MOST_SITES: usize = 100;
/// The names of C++'s templates have no limit.
const LABEL_WIDTH: usize = 120;

#[derive(Template)]
#[template(path = "flame.html")]
struct Flame<'a> {
    /// The first is the whole.
    frames: &'a [FlameFrame],
}

impl Flame<'_> {
    fn share(&self, nanos: &i64) -> f64 {
        (*nanos as f64 / self.frames[0].nanos as f64 * 1e7).round() / 1e7
    }

    fn label(&self, frame: &FlameFrame) -> String {
        shorten(&frame.label, LABEL_WIDTH)
    }

    fn tip(&self, frame: &FlameFrame) -> String {
        format!("{}: {}, {}", self.label(frame), duration(frame.nanos), percent(self.share(&frame.nanos)))
    }
}

pub(super) fn section(report: &Report) -> Section {
    let (section, graph) = (Section::new("Call sites"), &report.flame);
    if graph.frames.is_empty() {
        return section.or_say(&format!("There are none to show, since {NO_STACKS}."));
    }
    let left_out = match graph.left_out {
        0 => String::new(),
        narrow => format!("It lacks {} that would be too narrow.", counted(narrow as i64, "frame")),
    };
    let figure = Figure::plain("Flame graph of I/O time", Html::of(&Flame { frames: &graph.frames }))
        .note("Each box is called by the one above it, and is as wide as its sampled time, added up over ranks and threads.")
        .note("A click or Enter zooms in on a box, and Escape zooms out.")
        .note(left_out);
    let row = |SiteTotals { site, nanos, operation, path: name }: &SiteTotals| {
        Row::new([
            Cell::name(site.location.place().unwrap_or("unknown".into())),
            Cell::name(shorten(&known(site.location.function.as_ref()), LABEL_WIDTH)),
            Cell::amount(*nanos, duration),
            Cell::number(site.share, percent(site.share)),
            Cell::label(operation),
            Cell::name(shorten(&path(name, &report.outline.summary.directory), LABEL_WIDTH)),
        ])
    };
    let headings = ["Site", "Function", "Time", "Share", "Mostly", "On"];
    section.with(figure).with(Table::of_first(MOST_SITES, headings, report.sites.iter().map(row)))
}
