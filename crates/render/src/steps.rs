//! A script or workflow step by step.

use std::io::{self, Write};

use iotrace_analysis::seconds;
use iotrace_analysis::steps::{FileFlow, Step, StepBytes, Workflow};
use serde_json::{Value, json};

use crate::findings;
use crate::style::{FAINT, HEADING, paint};
use crate::table::Table;
use crate::units::{self, bytes, count, duration, known, or_dash, percent, series, shorten};

const COMMAND_WIDTH: usize = 44;
const NAME_WIDTH: usize = 36;
const LISTED_FILES: usize = 8;
const LISTED_STEPS: usize = 4;
const LISTED_FINDINGS: usize = 3;

pub fn text(workflow: &Workflow, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{}", table(&workflow.steps))?;
    write_findings(&workflow.steps, out)?;
    let (local, others): (Vec<_>, Vec<_>) = workflow.files.iter().partition(|file| file.local_candidate);
    write_files("Large files", &others, out)?;
    write_files("Written and deleted within the job: candidates for local storage", &local, out)
}

fn table(steps: &[Step]) -> Table {
    let mut table = Table::new([
        ">Step",
        "Command",
        ">Runs",
        ">Ranks",
        ">Start",
        ">Ran",
        ">I/O time",
        ">In I/O",
        ">Read",
        ">Written",
    ]);
    for step in steps {
        table.row([
            step.number.to_string(),
            shorten(&command(step), COMMAND_WIDTH),
            count(step.repeats as i64),
            known(step.ranks),
            duration(step.start),
            duration(step.run_nanos),
            or_dash(step.io_nanos, duration),
            percent(step.io_share()),
            or_dash(step.moved.bytes_read, bytes),
            or_dash(step.moved.bytes_written, bytes),
        ]);
    }
    table
}

/// Without the program's folders, which would take the room of its arguments.
pub(crate) fn command(step: &Step) -> String {
    let arguments = step.command.iter().skip(1).cloned();
    units::command(&Vec::from_iter(units::program(&step.command).into_iter().chain(arguments)))
}

fn write_findings(steps: &[Step], out: &mut dyn Write) -> io::Result<()> {
    if steps.iter().any(|step| !step.findings.is_empty()) {
        writeln!(out, "\n{} {}", paint(HEADING, "Findings"), paint(FAINT, findings::POINTER_TO_DIAGNOSE))?;
    }
    for step in steps {
        for finding in step.findings.iter().take(LISTED_FINDINGS) {
            let subject = finding.name.as_ref().map(|name| series(name, finding.files, NAME_WIDTH));
            let line = findings::line(finding.severity, finding.code, subject, &finding.headline);
            let stake = paint(FAINT, format!("(about {})", duration(finding.nanos)));
            writeln!(out, "Step {}: {line} {stake}", step.number)?;
        }
    }
    Ok(())
}

fn write_files(heading: &str, files: &[&FileFlow], out: &mut dyn Write) -> io::Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["File", ">Written", "By step", ">Read", "By step", "On"]);
    for file in files.iter().take(LISTED_FILES) {
        let note = if file.temporary && !file.local_candidate { ", deleted" } else { "" };
        table.row([
            series(&file.name, file.files, NAME_WIDTH) + note,
            or_dash(file.bytes_written(), bytes),
            numbers(&file.writers),
            or_dash(file.bytes_read(), bytes),
            numbers(&file.readers),
            known(file.fs_type.as_ref()),
        ]);
    }
    write!(out, "\n{}\n{table}", paint(HEADING, heading))?;
    if let more @ 1.. = files.len().saturating_sub(LISTED_FILES) {
        writeln!(out, "{}", paint(FAINT, format!("and {} more, which --json lists", count(more as i64))))?;
    }
    Ok(())
}

/// `2, 3`.
fn numbers(steps: &[StepBytes]) -> String {
    let listed = steps.iter().take(LISTED_STEPS).map(|side| side.step.to_string());
    let listed = Vec::from_iter(listed.chain((steps.len() > LISTED_STEPS).then(|| "…".to_owned())));
    known((!listed.is_empty()).then(|| listed.join(", ")))
}

/// A list with an object for each step, which has the files that the step wrote or read.
pub fn json(workflow: &Workflow) -> Value {
    let step = |step: &Step| {
        let is_used =
            |file: &&FileFlow| file.writers.iter().chain(&file.readers).any(|side| side.step == step.number);
        json!({
            "step": step.number,
            "program": units::program(&step.command),
            "command": step.command,
            "runs": step.repeats,
            "ranks": step.ranks,
            "start_seconds": seconds::of(step.start),
            "end_seconds": seconds::of(step.end),
            "run_seconds": seconds::of(step.run_nanos),
            "reads": step.moved.reads,
            "writes": step.moved.writes,
            "bytes_read": step.moved.bytes_read,
            "bytes_written": step.moved.bytes_written,
            "io_seconds": seconds::of(step.io_nanos),
            "io_share": step.io_share(),
            "findings": step.findings,
            "files": Vec::from_iter(workflow.files.iter().filter(is_used)),
        })
    };
    workflow.steps.iter().map(step).collect()
}
