//! One row for each call in the per-call trace.

use std::borrow::Cow;
use std::io;

use iotrace_logfmt::{Run, Traced};

use super::{EachRow, Source};

struct EventRow<'a, 'job> {
    source: &'a Source<'job>,
    run: &'a Run,
    call: Traced,
    name: Option<&'a String>,
}

columns! { EventRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    run_id: Id = row.run.info.id;
    layer: Text = Cow::from(row.call.event.layer.module());
    rank: Integer = i64::from(row.call.rank);
    thread: Integer = i64::from(row.call.thread);
    record_id: Id = row.call.event.record;
    name: Text = row.name.map(Cow::from);
    operation: Text = Cow::from(row.call.event.direction.pick("read", "write"));
    offset: Integer = row.call.event.offset;
    length: Integer = row.call.event.length;
    start_seconds: Real = row.source.since_start(row.call.event.start);
    end_seconds: Real = row.source.since_start(row.call.event.end);
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    for run in source.job.traced_runs() {
        let names = source.job.event_names(run);
        for call in source.job.events_of(run) {
            each(&cells(&EventRow { source, run, call, name: names.get(&call.event.record) }))?;
        }
    }
    Ok(())
}
