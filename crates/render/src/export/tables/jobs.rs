//! One row for each job.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;

use iotrace_analysis::{Gap, Job, units};
use iotrace_counters::Totals;
use iotrace_logfmt::RunInfo;

use super::{EachRow, Source, seconds, text};

struct Row<'a> {
    source: &'a Source<'a>,
    job: &'a Job,
    info: &'a RunInfo,
    gaps: Vec<Gap>,
}

columns! { Row<'a>, |row|
    job_key: Id = row.source.key;
    job_id: Text = Cow::from(&row.source.job_id);
    log: Text = row.source.log.as_deref().map(text);
    format: Text = Cow::from(if row.job.main_run().is_from_darshan() { "darshan" } else { "iotrace" });
    uid: Integer = i64::from(row.info.uid);
    program: Text = row.info.command.first().and_then(|path| path.rsplit(|&byte| byte == b'/').next()).map(text);
    command: Text = Cow::from(units::command(&row.job.command()));
    directory: Text = (!row.info.directory.is_empty()).then(|| text(&row.info.directory));
    start_time: Time = row.job.start();
    end_time: Time = row.job.end();
    run_seconds: Real = seconds(row.job.wall_nanos());
    mpi: Flag = row.info.mpi;
    ranks: Integer = i64::from(row.info.ranks);
    runs: Integer = row.job.runs().len() as i64;
    hosts: Integer = row.hosts();
    reads: Integer = row.lowest(|totals| totals.reads);
    writes: Integer = row.lowest(|totals| totals.writes);
    bytes_read: Integer = row.lowest(|totals| totals.bytes_read);
    bytes_written: Integer = row.lowest(|totals| totals.bytes_written);
    io_seconds: Real = seconds(row.job.io_nanos());
    elapsed_io_seconds: Real = seconds(row.job.elapsed_io_nanos());
    dropped_events: Integer = row.dropped_events();
    complete: Flag = row.gaps.is_empty();
    gaps: Text = row.gaps.iter().map(Gap::to_string).reduce(|all, gap| all + "; " + &gap).map(Cow::from);
}

impl Row<'_> {
    fn lowest(&self, part: fn(&Totals) -> i64) -> i64 {
        self.job
            .totals()
            .iter()
            .filter(|totals| totals.layer.is_lowest())
            .map(part)
            .fold(0, i64::saturating_add)
    }

    /// Darshan names a rank's host only in a trace.
    fn hosts(&self) -> Option<i64> {
        let hosts: BTreeSet<_> = self.job.processes().map(|(_, process)| &process.host).collect();
        hosts.iter().all(|host| !host.is_empty()).then_some(hosts.len() as i64)
    }

    /// Darshan does not say how many it dropped.
    fn dropped_events(&self) -> Option<i64> {
        let dropped = self.job.processes().map(|(_, process)| process.dropped_events);
        (!self.job.main_run().is_from_darshan()).then(|| dropped.fold(0, i64::saturating_add))
    }
}

pub(super) fn rows(source: &Source, each: EachRow) -> io::Result<()> {
    let job = source.job;
    each(&cells(&Row { source, job, info: &job.main_run().info, gaps: job.gaps() }))
}
