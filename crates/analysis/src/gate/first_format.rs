//! Baselines of format 1 were recorded when less was counted. A run is compared with one as it would have looked then.

use std::collections::BTreeSet;

use iotrace_counters::{Counter, Layer, Record};
use iotrace_logfmt::{Run, topic};

use super::baseline::Baseline;
use crate::Job;
use crate::job::with_contents;
use crate::profile::{FilePattern, Metric, Profile, TemporaryNames};

/// Metadata calls that went unseen.
const LATER_CALLS: [Counter; 8] = [
    Counter::LISTINGS,
    Counter::WALKED,
    Counter::REALPATHS,
    Counter::XATTRS,
    Counter::FILE_SYSTEM_STATS,
    Counter::STATS_BY_NUMBER,
    Counter::MAP_ADVISES,
    Counter::OBJECT_CALLS,
];
/// Folders that were not tracked, unless the job was told to or ran in them.
const LATER_FOLDERS: [&[u8]; 4] = [b"/var/", b"/usr/", b"/opt/", b"/dev/shm"];
pub(super) const LATER_METRICS: [Metric; 3] =
    [Metric::UnbufferedReads, Metric::UnbufferedWrites, Metric::SynchronousWrites];

/// Whether the job's log is as old as that format, or is Darshan's.
pub(super) fn is_as_old(job: &Job) -> bool {
    let is_old = |run: &Run| {
        run.schema.layers().iter().any(|layer: Layer| !run.schema.measures(layer, Counter::F_OPEN_TIME))
    };
    job.runs().iter().any(is_old)
}

/// The job with the names by which it opened its files, and without the calls and processes that went unseen.
pub(super) fn view(job: &Job) -> Job {
    let without_later_calls = |mut record: Record| {
        record.add(Counter::META_CALLS, -record.sum(LATER_CALLS).min(record.get(Counter::META_CALLS)));
        record
    };
    let (adopted, mut seen): (Vec<_>, Vec<_>) =
        job.runs_as_logged().iter().partition(|run| run.facts_on(topic::ADOPTED).next().is_some());
    seen.extend(
        adopted
            .into_iter()
            .filter(|_| job.runs().iter().all(|run| run.facts_on(topic::ADOPTED).next().is_some())),
    );
    job.with_runs(
        seen.iter()
            .map(|run| with_contents(run, run.records().map(without_later_calls), std::iter::empty()))
            .collect(),
    )
}

impl Baseline {
    /// `job` is a [`view`].
    pub(super) fn first_format_profile(&self, job: &Job) -> Profile {
        let mut profile = Profile::of(job, TemporaryNames::Marked);
        profile.align(self.patterns.keys());
        let known_files: BTreeSet<_> = self.patterns.keys().map(FilePattern::file).collect();
        let known_libraries: BTreeSet<_> =
            self.patterns.keys().map(|pattern| (pattern.file(), pattern.layer.library())).collect();
        profile.files.retain(|file| {
            let pattern = &file.pattern;
            if pattern.is_lookups() || !known_files.contains(pattern.file()) {
                return !LATER_FOLDERS.iter().any(|folder| file.identity.name.starts_with(folder));
            }
            // NetCDF was not traced, nor a second HDF5. The layers below tell what changed.
            !pattern.is_in_library() || known_libraries.contains(&(pattern.file(), pattern.layer.library()))
        });
        profile
    }
}
