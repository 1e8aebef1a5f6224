//! The report: one offline page about a job, or about two side by side.

mod activity;
mod calls;
mod comparison;
mod files;
mod findings;
mod setting;
mod time;

use std::fmt::Display;

use iotrace_analysis::report::Report;
use iotrace_counters::Direction;

pub use comparison::comparison;

use crate::html::{Colour, Page, Section};
use crate::units::{self, bytes, count, duration, percent};

pub fn page(report: &Report) -> impl Display + use<> {
    let sections = vec![
        Section::new("Verdict").with_all(time::verdict(report, "")),
        Section::new("Findings").with_all(findings::cards(&report.diagnosis)),
        Section::new("Time")
            .with_all(time::by_layer(report, "Time by layer"))
            .with_all(time::by_worker(report)),
        Section::new("Activity").note(activity::note(report)).with_all(activity::heatmaps(report, "")),
        Section::new("Sizes and latencies").with_all(calls::histograms(report, "")),
        Section::new("Patterns").with_all(calls::patterns(report)).with_all(calls::most_frequent(report)),
        Section::new("Trace").with_all(activity::offsets(report)),
        Section::new("Files").note(files::note(report)).with_all(files::table(report)),
        Section::new("Job").with_all(setting::tables(report)),
    ];
    Page {
        title: format!("I/O of {}", program(report)),
        subtitle: units::command(&report.summary.command),
        tiles: tiles(report).into_iter().map(|(label, value)| (label.to_owned(), value)).collect(),
        sections,
    }
}

fn program(report: &Report) -> String {
    let name = units::program(&report.summary.command).filter(|name| !name.is_empty());
    name.map_or_else(|| "a job".to_owned(), |name| name.to_string())
}

fn tiles(report: &Report) -> [(&'static str, String); 7] {
    let summary = &report.summary;
    [
        ("Run time", duration(summary.wall_nanos)),
        ("In I/O, by estimate", duration(summary.io_nanos)),
        ("Share in I/O", percent(summary.io_share())),
        ("Read", bytes(summary.bytes_read)),
        ("Written", bytes(summary.bytes_written)),
        ("Files", count(summary.file_count as i64)),
        if summary.ranks() > 0 {
            ("Ranks", count(summary.ranks()))
        } else {
            ("Processes", count(summary.other_processes as i64))
        },
    ]
}

fn colour(direction: Direction) -> Colour {
    direction.pick(Colour::READ, Colour::WRITE)
}

fn calls_of(direction: Direction) -> &'static str {
    direction.pick("reads", "writes")
}
