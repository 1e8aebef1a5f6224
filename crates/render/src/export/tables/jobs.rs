//! One row for each job.

use std::borrow::Cow;
use std::io;

use iotrace_analysis::{Gap, Job, seconds, units};

use iotrace_logfmt::RunInfo;

use super::{EachRow, Source, text};

struct JobRow<'a> {
    source: &'a Source<'a>,
    job: &'a Job,
    info: &'a RunInfo,
    gaps: Vec<Gap>,
}

columns! { JobRow<'a>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    log: Text = row.source.log.as_deref().map(text);
    format: Text = Cow::from(if row.job.main_run().is_from_darshan() { "darshan" } else { "iotrace" });
    uid: Integer = i64::from(row.info.uid);
    program: Text = units::program(&row.info.command).as_deref().map(text);
    command: Text = Cow::from(units::command(&row.job.command()));
    directory: Text = (!row.info.directory.is_empty()).then(|| text(&row.info.directory));
    start_time: Time = row.job.start();
    end_time: Time = row.job.end();
    run_seconds: Real = seconds::of(row.job.wall_nanos());
    mpi: Flag = row.info.mpi;
    ranks: Integer = i64::from(row.info.ranks);
    runs: Integer = row.job.runs().len() as i64;
    hosts: Integer = row.hosts();
    reads: Integer = row.job.moved().reads;
    writes: Integer = row.job.moved().writes;
    bytes_read: Integer = row.job.moved().bytes_read;
    bytes_written: Integer = row.job.moved().bytes_written;
    io_seconds: Real = seconds::of(row.job.io_nanos());
    elapsed_io_seconds: Real = seconds::of(row.job.elapsed_io_nanos());
    dropped_events: Integer = row.dropped_events();
    complete: Flag = row.gaps.is_empty();
    gaps: Text = row.gaps.iter().map(Gap::to_string).reduce(|all, gap| all + "; " + &gap).map(Cow::from);
}

impl JobRow<'_> {
    /// Darshan names a rank's host only in a trace.
    fn hosts(&self) -> Option<i64> {
        let hosts = self.job.hosts();
        hosts.iter().all(|host| !host.is_empty()).then_some(hosts.len() as i64)
    }

    /// Darshan does not say how many it dropped.
    fn dropped_events(&self) -> Option<i64> {
        (!self.job.main_run().is_from_darshan()).then(|| self.job.dropped_events())
    }
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    let job = source.job;
    each(&cells(&JobRow { source, job, info: &job.main_run().info, gaps: job.gaps() }))
}
