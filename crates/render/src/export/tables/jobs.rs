//! One row for each job.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::fleet::JobRow;
use iotrace_analysis::seconds;

use super::{Cell, EachRow, Source, text};

columns! { JobRow, |row|
    job_key: Id = row.key;
    job_id: Text = text(&row.id);
    log: Text = row.origin.log.as_deref().map(text);
    format: Text = Cow::from(if row.is_darshans { "darshan" } else { "iotrace" });
    uid: Integer = i64::from(row.uid);
    program: Text = row.program.as_deref().map(text);
    command: Text = Cow::from(&row.command);
    directory: Text = row.directory.as_deref().map(text);
    start_time: Time = row.start;
    end_time: Time = row.end;
    run_seconds: Real = seconds::of(row.wall_nanos);
    mpi: Flag = row.mpi;
    ranks: Integer = i64::from(row.ranks);
    runs: Integer = row.runs as i64;
    hosts: Integer = row.hosts.map(|hosts| hosts as i64);
    reads: Integer = row.moved.reads;
    writes: Integer = row.moved.writes;
    bytes_read: Integer = row.moved.bytes_read;
    bytes_written: Integer = row.moved.bytes_written;
    io_seconds: Real = seconds::of(row.io_nanos);
    elapsed_io_seconds: Real = seconds::of(row.elapsed_io_nanos);
    dropped_events: Integer = row.dropped_events;
    complete: Flag = row.gaps.is_none();
    gaps: Text = row.gaps.as_deref().map(Cow::from);
    user: Text = row.origin.user.as_deref().map(text);
    metadata_calls: Integer = row.metadata_calls;
    verdict: Text = Cow::from(&row.verdict);
    first_finding: Text = row.first_finding.map(Cow::from);
    seconds_at_stake: Real = seconds::of(row.nanos_at_stake);
    node_hours_at_stake: Real = row.node_hours_at_stake;
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    each(&cells(&JobRow::of(source.files(), source.diagnosis(), source.origin.clone())))
}

pub(in crate::export) fn job_cells(row: &JobRow) -> Vec<Cell<'_>> {
    cells(row)
}
