//! The report: one offline page about a job, or about two side by side.

mod activity;
mod bursts;
mod calls;
mod comparison;
mod files;
mod findings;
mod header;
mod ranks;
mod setting;
mod sites;
mod steps;
mod time;
mod traces;
mod words;

use std::fmt::Display;

use iotrace_analysis::report::{Outline, Report};
use iotrace_counters::Direction;

pub use comparison::comparison;

use crate::html::{Colour, Page, Section};

/// The bytes of all sections together. With its shell, a page then stays under 2 MB.
const MOST_BYTES: usize = 1_900_000;

/// A job among all those of its page, whose charts share their scales.
#[derive(Clone, Copy)]
struct Side<'a> {
    outline: &'a Outline<'a>,
    all: &'a [&'a Outline<'a>],
    /// It starts each title.
    prefix: &'a str,
}

impl Side<'_> {
    fn greatest<I: IntoIterator<Item = i64>>(self, values: impl Fn(&Outline) -> I) -> i64 {
        self.all.iter().flat_map(|outline| values(outline)).max().unwrap_or(0)
    }
}

pub fn page(report: &Report) -> impl Display + use<> {
    let outline = &report.outline;
    let side = Side { outline, all: &[outline], prefix: "" };
    let mut sections = vec![
        Section::new("Verdict").with_all(time::verdict(side)).or_say(words::no_io(outline)),
        Section::new("Findings").with_all(findings::cards(&outline.diagnosis)),
        sites::section(report),
        time::section(report, side),
        ranks::section(report),
        Section::new("Activity")
            .with_all(activity::KINDS.into_iter().filter_map(|kind| activity::heatmap(side, kind)))
            .or_say(activity::why_absent(outline)),
        bursts::section(outline),
        steps::section(report),
        calls::histogram_section(side),
        calls::pattern_section(outline),
        traces::section(report),
    ];
    let setting = setting::section(outline);
    let used: usize = sections.iter().chain([&setting]).map(Section::len).sum();
    sections.extend([files::section(report, MOST_BYTES.saturating_sub(used)), setting]);
    Page {
        title: format!("I/O of {}", header::program(outline)),
        runs: vec![header::run(side)],
        notices: header::notices(&[outline]),
        tiles: header::tiles(outline),
        sections,
    }
}

fn colour(direction: Direction) -> Colour {
    direction.pick(Colour::READ, Colour::WRITE)
}
