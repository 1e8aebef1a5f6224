//! The per-call trace, a tab-separated row for each call.

use std::collections::HashMap;
use std::io::{self, Write};

use iotrace_analysis::Job;
use iotrace_counters::Unit;
use iotrace_logfmt::{Run, Traced};
use serde::Serialize;

use super::header;
use crate::value::Value;

#[derive(Serialize)]
pub(super) struct Call<'a> {
    module: &'static str,
    rank: u32,
    thread: u32,
    operation: &'static str,
    offset: Value,
    length: Value,
    start: Value,
    end: Value,
    name: &'a str,
}

/// The escaped names of a run's records, by id.
pub(super) struct Names(HashMap<u64, String>);

impl Names {
    pub(super) fn of(run: &Run) -> Self {
        Self(run.records().map(|record| (record.id, record.name.to_string())).collect())
    }

    pub(super) fn calls<'a>(&'a self, job: &'a Job, run: &'a Run) -> impl Iterator<Item = Call<'a>> {
        let start = run.start();
        job.events_of(run).map(move |Traced { rank, thread, event }| Call {
            module: event.layer.module(),
            rank,
            thread,
            operation: event.direction.pick("read", "write"),
            offset: Value::new(Unit::Bytes, event.offset, start),
            length: Value::Integer(event.length),
            start: Value::Nanos(event.start.saturating_sub(start)),
            end: Value::Nanos(event.end.saturating_sub(start)),
            name: self.0.get(&event.record).map_or("UNKNOWN", String::as_str),
        })
    }
}

pub(super) fn dropped(run: &Run) -> i64 {
    run.processes.iter().fold(0, |sum, process| sum.saturating_add(process.dropped_events))
}

pub(super) fn write(job: &Job, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    header::write_module("TRACE", out)?;
    writeln!(out, "# dropped events: {}", dropped(run))?;
    writeln!(
        out,
        "#<module>\t<rank>\t<thread>\t<operation>\t<offset>\t<length>\t<start>\t<end>\t<file name>"
    )?;
    let mut row = Vec::new();
    for call in Names::of(run).calls(job, run) {
        row.clear();
        write!(row, "{}\t{}\t{}\t{}\t", call.module, call.rank, call.thread, call.operation)?;
        for value in [call.offset, call.length, call.start, call.end] {
            value.push_to(&mut row);
            row.push(b'\t');
        }
        writeln!(row, "{}", call.name)?;
        out.write_all(&row)?;
    }
    Ok(())
}
