//! The per-call trace, a tab-separated row for each call.

use std::collections::HashMap;
use std::io::{self, Write};

use iotrace_analysis::{Job, dropped_events};
use iotrace_counters::Unit;
use iotrace_logfmt::{Run, Traced};
use serde::Serialize;

use super::header;
use super::value::Value;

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

pub(super) fn calls<'a>(
    job: &'a Job,
    run: &'a Run,
    names: &'a HashMap<u64, String>,
) -> impl Iterator<Item = Call<'a>> {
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
        name: names.get(&event.record).map_or("UNKNOWN", String::as_str),
    })
}

pub(super) fn write(job: &Job, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    header::write_module("TRACE", out)?;
    writeln!(out, "# dropped events: {}", dropped_events(&run.processes))?;
    writeln!(
        out,
        "#<module>\t<rank>\t<thread>\t<operation>\t<offset>\t<length>\t<start>\t<end>\t<file name>"
    )?;
    let mut row = Vec::new();
    for call in calls(job, run, &job.event_names(run)) {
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
