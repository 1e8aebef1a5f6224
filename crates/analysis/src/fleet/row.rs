//! What the `jobs` table says of one job.

use iotrace_counters::{NANOS_PER_SECOND, Record, Text};

use crate::diagnosis::{Diagnosis, USUAL_RANKS_PER_HOST};
use crate::{FileGroups, Gap, Job, Moved, units};

const NANOS_PER_HOUR: f64 = 3600.0 * NANOS_PER_SECOND as f64;

/// What is known of a job from outside its logs.
#[derive(Clone, Debug, Default)]
pub struct JobOrigin {
    /// The path of its log, unless it has several.
    pub log: Option<Text>,
    pub user: Option<Text>,
}

impl JobOrigin {
    /// What ties the rows of all tables together. Schedulers reuse job ids.
    pub fn key(&self, job: &Job) -> u64 {
        let (log, run) = (self.log.as_deref().unwrap_or(job.id()), job.main_run().info.id);
        Record::id_of(&[log, &run.to_le_bytes()].concat())
    }
}

/// `docs/export.md` explains each field as a column. Times are nanoseconds.
#[derive(Debug)]
pub struct JobRow {
    pub key: u64,
    pub id: Text,
    pub origin: JobOrigin,
    pub is_darshans: bool,
    pub uid: u32,
    pub program: Option<Text>,
    pub command: String,
    pub directory: Option<Text>,
    pub start: i64,
    pub end: i64,
    pub wall_nanos: i64,
    pub mpi: bool,
    pub ranks: u32,
    pub runs: usize,
    pub hosts: Option<usize>,
    pub moved: Moved,
    pub metadata_calls: i64,
    pub io_nanos: i64,
    pub elapsed_io_nanos: i64,
    pub dropped_events: Option<i64>,
    pub gaps: Option<String>,
    pub verdict: String,
    pub first_finding: Option<&'static str>,
    pub nanos_at_stake: i64,
    pub node_hours_at_stake: f64,
}

impl JobRow {
    pub fn of(files: &FileGroups, diagnosis: &Diagnosis, origin: JobOrigin) -> Self {
        let job = files.job;
        let (info, is_darshans) = (&job.main_run().info, job.main_run().is_from_darshan());
        // Darshan names a rank's host only in a trace.
        let hosts = Some(job.hosts()).filter(|hosts| hosts.iter().all(|host| !host.is_empty()));
        let hosts = hosts.map(|hosts| hosts.len());
        let nodes = hosts.map_or((f64::from(info.ranks) / USUAL_RANKS_PER_HOST).ceil(), |hosts| hosts as f64);
        let nanos_at_stake = nanos_at_stake(diagnosis);
        Self {
            key: origin.key(job),
            id: job.id().clone(),
            origin,
            is_darshans,
            uid: info.uid,
            program: units::program(&info.command),
            command: units::command(&job.command()),
            directory: Some(info.directory.clone()).filter(|directory| !directory.is_empty()),
            start: job.start(),
            end: job.end(),
            wall_nanos: job.wall_nanos(),
            mpi: info.mpi,
            ranks: info.ranks,
            runs: job.runs().len(),
            hosts,
            moved: job.moved(),
            metadata_calls: metadata_calls(files),
            io_nanos: job.io_nanos(),
            elapsed_io_nanos: job.elapsed_io_nanos(),
            // Darshan does not say how many it dropped.
            dropped_events: (!is_darshans).then(|| job.dropped_events()),
            gaps: job.gaps().iter().map(Gap::to_string).reduce(|all, gap| all + "; " + &gap),
            verdict: diagnosis.verdict.headline.clone(),
            first_finding: diagnosis.findings.first().map(|finding| finding.code),
            nanos_at_stake,
            node_hours_at_stake: nanos_at_stake as f64 / NANOS_PER_HOUR * nodes.max(1.0),
        }
    }
}

/// In POSIX and stdio, with those that failed: a server answers them too.
pub(super) fn metadata_calls(files: &FileGroups) -> i64 {
    let lowest = files.groups.iter().filter(|group| group.layer().is_lowest());
    lowest.map(|group| group.other_calls()).sum::<f64>() as i64
}

/// Findings may claim the same seconds, but together they can't save more than the run waited for I/O.
fn nanos_at_stake(diagnosis: &Diagnosis) -> i64 {
    let findings = || diagnosis.findings.iter().map(|finding| finding.nanos);
    let waits = diagnosis.verdict.parts.iter().rev().skip(1).map(|part| part.nanos);
    let most = findings().fold(waits.sum(), i64::max);
    findings().fold(0, i64::saturating_add).min(most)
}
