//! One row for each region that a job's program named.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::regions::RegionTotals;
use iotrace_analysis::seconds;

use super::{EachRow, Source};

struct RegionRow<'a, 'job> {
    source: &'a Source<'job>,
    totals: RegionTotals,
}

columns! { RegionRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    region: Text = Cow::from(&row.totals.region);
    entries: Integer = row.totals.entries;
    processes: Integer = row.totals.processes;
    seconds: Real = seconds::of(row.totals.nanos);
    io_seconds: Real = seconds::of(row.totals.io_nanos);
    reads: Integer = row.totals.reads;
    writes: Integer = row.totals.writes;
    bytes_read: Integer = row.totals.bytes_read;
    bytes_written: Integer = row.totals.bytes_written;
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    RegionTotals::all(source.job)
        .into_iter()
        .try_for_each(|totals| each(&cells(&RegionRow { source, totals })))
}
