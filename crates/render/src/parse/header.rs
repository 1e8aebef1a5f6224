//! The comment lines that describe a run, under darshan-parser's keys.

use std::cmp::Reverse;
use std::io::{self, Write};

use iotrace_analysis::{Job, seconds};
use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::{Run, RunInfo, topic};

use crate::units::local_time;

/// The version of Darshan's log whose counters and text these are.
const DARSHAN_LAYOUT: &str = "3.41";

/// Of one run, or with `None` of the whole job.
pub(super) fn write(job: &Job, run: Option<&Run>, out: &mut dyn Write) -> io::Result<()> {
    let runs = run.map_or(job.runs(), std::slice::from_ref);
    let (start, end) = run.map_or((job.start(), job.end()), |run| (run.start(), run.end()));
    let run = run.unwrap_or_else(|| job.main_run());

    for (key, ours) in [("darshan log version", DARSHAN_LAYOUT), ("compression method", "ZLIB")] {
        let stated = run.facts_on(topic::DARSHAN).find(|fact| *fact.subject == *key.as_bytes());
        writeln!(out, "# {key}: {}", stated.map_or_else(|| ours.into(), |fact| fact.value.clone()))?;
    }
    write_owner(&run.info, out)?;
    writeln!(out, "# jobid: {}", run.info.job_id)?;
    write_span(start, end, out)?;
    writeln!(out, "# nprocs: {}", runs.iter().map(|run| u64::from(run.info.ranks)).sum::<u64>())?;
    writeln!(out, "# run time: {:.4}", seconds::of(end.saturating_sub(start)))?;
    let metadata = if run.is_from_darshan() { topic::DARSHAN_METADATA } else { topic::VERSION };
    for fact in run.facts_on(metadata) {
        let key = if *fact.subject == *b"iotrace" { "lib_ver".into() } else { fact.subject.clone() };
        writeln!(out, "# metadata: {key} = {}", fact.value)?;
    }
    for fact in run.facts_on(topic::HINT) {
        writeln!(out, "# hint:\t{}\t{}", fact.subject, fact.value)?;
    }
    write_warnings(run, out)?;

    writeln!(out, "\n# mounted file systems")?;
    let mut mounts: Vec<_> = run.info.mounts.iter().collect();
    mounts.sort_by_key(|mount| Reverse(mount.point.len()));
    mounts.iter().try_for_each(|mount| writeln!(out, "# mount entry:\t{}\t{}", mount.point, mount.fs_type))
}

pub(super) fn write_owner(info: &RunInfo, out: &mut dyn Write) -> io::Result<()> {
    let words: Vec<_> = info.command.iter().map(Text::to_string).collect();
    writeln!(out, "# exe: {}\n# uid: {}", words.join(" "), info.uid)
}

pub(super) fn write_span(start: i64, end: i64, out: &mut dyn Write) -> io::Result<()> {
    [("start", start), ("end", end)].into_iter().try_for_each(|(edge, time)| {
        writeln!(out, "# {edge}_time: {}", time / NANOS_PER_SECOND)?;
        writeln!(out, "# {edge}_time_asci: {}", local_time(time, "%a %b %e %H:%M:%S %Y"))
    })
}

pub(super) fn write_warnings(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut notices = run.facts_on(topic::DEGRADED).chain(run.facts_on(topic::BLIND_SPOT));
    notices.try_for_each(|fact| writeln!(out, "# WARNING: {}", fact.value))
}

/// Opens a module's part.
pub(super) fn write_module(module: &str, out: &mut dyn Write) -> io::Result<()> {
    let rule = "*".repeat(55);
    writeln!(out, "\n# {rule}\n# {module} module data\n# {rule}\n")
}
