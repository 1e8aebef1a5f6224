//! One row for each step of a job.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::steps::Step;
use iotrace_analysis::{seconds, units};

use super::{EachRow, Source, text};

struct StepRow<'a, 'job> {
    source: &'a Source<'job>,
    step: Step,
}

columns! { StepRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    step: Integer = i64::from(row.step.number);
    program: Text = units::program(&row.step.command).as_deref().map(text);
    command: Text = Cow::from(units::command(&row.step.command));
    runs: Integer = row.step.repeats as i64;
    ranks: Integer = row.step.ranks.map(i64::from);
    start_seconds: Real = seconds::of(row.step.start);
    end_seconds: Real = seconds::of(row.step.end);
    run_seconds: Real = seconds::of(row.step.run_nanos);
    reads: Integer = row.step.moved.reads;
    writes: Integer = row.step.moved.writes;
    bytes_read: Integer = row.step.moved.bytes_read;
    bytes_written: Integer = row.step.moved.bytes_written;
    io_seconds: Real = seconds::of(row.step.io_nanos);
    first_finding: Text = row.step.findings.first().map(|finding| Cow::from(finding.code));
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    let steps = Step::all(source.job, source.diagnosis());
    steps.into_iter().try_for_each(|step| each(&cells(&StepRow { source, step })))
}
