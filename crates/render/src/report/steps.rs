//! A script's steps, and the files that went from one to another.

use iotrace_analysis::report::Report;
use iotrace_analysis::steps::{FileFlow, Step, StepBytes};

use crate::html::{Cell, Row, Section, Table};
use crate::steps::command;
use crate::units::{self, bytes, count, duration, known, percent, series, shorten};

const MOST_ROWS: usize = 200;
const NAME_WIDTH: usize = 120;
const LISTED_STEPS: usize = 4;

pub(super) fn section(report: &Report) -> Section {
    let (steps, files) = (&report.workflow.steps, &report.workflow.files);
    let is_script = steps.len() > 1;
    let files = Vec::from_iter(files.iter().filter(|file| is_script || file.temporary));
    let note = match files.iter().any(|file| file.local_candidate) {
        true => {
            "Files that the job wrote and deleted, and that no two hosts shared, could go on a node's own storage."
        }
        false => "The job's commands, and which of them wrote and read each large file.",
    };
    Section::new("Steps")
        .note(note)
        .with_all(is_script.then(|| step_table(steps)))
        .with_all(file_table(&files, steps))
        .or_say("The job has one step, and the log shows no file that it wrote and then deleted.")
}

fn step_table(steps: &[Step]) -> Table {
    let headings = ["Step", "Runs", "Start", "Ran", "I/O time", "In I/O", "Read", "Written", "Findings"];
    let rows = steps.iter().map(|step| {
        let codes = Vec::from_iter(step.findings.iter().map(|finding| finding.code));
        Row::new([
            Cell::name(format!("{}. {}", step.number, shorten(&command(step), NAME_WIDTH))),
            Cell::amount(step.repeats as i64, count),
            Cell::number(step.start as f64, duration(step.start)),
            Cell::amount(step.run_nanos, duration),
            Cell::amount(step.io_nanos, duration),
            Cell::number(step.io_share(), percent(step.io_share())),
            Cell::amount(step.moved.bytes_read, bytes),
            Cell::amount(step.moved.bytes_written, bytes),
            Cell::text(codes.join(" ")),
        ])
    });
    Table::of_first(MOST_ROWS, headings, rows)
}

fn file_table(files: &[&FileFlow], steps: &[Step]) -> Option<Table> {
    let names = |sides: &[StepBytes]| {
        let name = |side: &StepBytes| {
            let program = units::program(&steps[side.step as usize - 1].command).unwrap_or_default();
            format!("{}.\u{a0}{program}", side.step)
        };
        let more = (sides.len() > LISTED_STEPS).then(|| format!("and {} more", sides.len() - LISTED_STEPS));
        let names = Vec::from_iter(sides.iter().take(LISTED_STEPS).map(name).chain(more));
        Cell::text(known((!names.is_empty()).then(|| names.join(", "))))
    };
    let rows = files.iter().map(|file| {
        Row::new([
            Cell::name(series(&file.name, file.files, NAME_WIDTH)),
            Cell::amount(file.bytes_written(), bytes),
            names(&file.writers),
            Cell::amount(file.bytes_read(), bytes),
            names(&file.readers),
            Cell::text(known(file.fs_type.as_ref())),
            match (file.local_candidate, file.temporary) {
                (true, _) => Cell::text("deleted: could be local").judged(false),
                (false, true) => Cell::text("deleted, but hosts shared it"),
                (false, false) => Cell::text("kept"),
            },
        ])
    });
    Table::of_first(MOST_ROWS, ["File", "Written", "Written by", "Read", "Read by", "On", "At the end"], rows)
        .filled()
}
