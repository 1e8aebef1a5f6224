//! The dump of Darshan's log version 1.18: 140 `CP_*` rows for each file.

use std::io::{self, Write};

use iotrace_analysis::Job;
use iotrace_analysis::overview::{ClassicRecord, classic_records};
use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::Run;

use super::header;
use super::value::Value;

/// How much of the end of a name that layout kept, in characters.
const SUFFIX_LEN: usize = 11;

/// Scripts for that layout expect these lines, though they describe no part of our log.
const LAYOUT: &str = "\
# darshan log version: 1.18
# size of file statistics: 1152 bytes
# size of job statistics: 28 bytes";

const LEGEND: &str = "
# Columns: the rank (-1 for a file that all ranks shared), the file's id, a counter,
# its value (-1 if it was not measured), and the end of the file's name.

# CP_POSIX_F* count calls on streams. Bytes, sizes, strides and alignment cover descriptors and streams.
# Opens other than CP_POSIX_*, *_AGG_*, CP_EXTENT_* and CP_COMBINER_* are MPI-IO's. CP_F_* are seconds.

#<rank>\t<file>\t<counter>\t<value>\t<name suffix>";

pub(super) fn write(job: &Job, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (start, end) = (run.start(), run.end());
    writeln!(out, "{LAYOUT}")?;
    header::write_owner(&run.info, out)?;
    header::write_span(start, end, out)?;
    writeln!(out, "# nprocs: {}", run.info.ranks)?;
    writeln!(out, "# run time: {}", end / NANOS_PER_SECOND - start / NANOS_PER_SECOND + 1)?;
    header::write_warnings(run, out)?;
    writeln!(out, "{LEGEND}")?;
    for record in classic_records(job, run) {
        let (rank, id, suffix) = (record.rank.number(), record.id, suffix(&record.name));
        values(&record, start)
            .try_for_each(|(name, value)| writeln!(out, "{rank}\t{id}\t{name}\t{value}\t...{suffix}"))?;
    }
    Ok(())
}

pub(super) fn values(record: &ClassicRecord, start: i64) -> impl Iterator<Item = (&'static str, Value)> {
    record.values().map(move |counter| (counter.name, Value::new(counter.unit, counter.value, start)))
}

fn suffix(name: &[u8]) -> Text {
    let starts_character = |&at: &usize| name[at] & 0xc0 != 0x80;
    name[(0..name.len()).rev().filter(starts_character).nth(SUFFIX_LEN - 1).unwrap_or(0)..].into()
}
