//! One row for each span of time in which a process moved bytes in a layer.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::overview::{Bin, bins};
use iotrace_logfmt::Run;

use super::{EachRow, Source};

struct BinRow<'a, 'job> {
    source: &'a Source<'job>,
    run: &'a Run,
    bin: Bin,
}

columns! { BinRow<'a, '_>, |row|
    job_key: Id = row.source.key;
    run_id: Id = row.run.info.id;
    layer: Text = Cow::from(row.bin.layer.module());
    rank: Integer = i64::from(row.bin.rank);
    start_seconds: Real = row.source.since_start(row.bin.start);
    end_seconds: Real = row.source.since_start(row.bin.end);
    bytes_read: Integer = row.bin.bytes_read;
    bytes_written: Integer = row.bin.bytes_written;
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    for run in source.job.runs() {
        bins(source.job, run).try_for_each(|bin| each(&cells(&BinRow { source, run, bin })))?;
    }
    Ok(())
}
