//! A job as logs in Darshan's format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use iotrace_analysis::{Gap, Job};
use iotrace_darshan::EXTENSION;
use iotrace_logfmt::{Fact, topic};

use super::file::write_seeking_log;
use super::{note, progress};
use crate::paths::shown;

/// Writes a job to `path`. One that Darshan's format can't hold in one log goes on in `<stem>-2.darshan` and so on.
pub(crate) fn write(job: &Job, path: &Path) -> anyhow::Result<()> {
    write_avoiding(job, path, &mut BTreeSet::new())
}

/// `taken` holds the paths that must not be written to, and gains those that were.
pub(crate) fn write_avoiding(job: &Job, path: &Path, taken: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    let items = |job: &Job| job.record_count() + job.event_count();
    let narrow = || job.runs().iter().map(|run| job.narrowed(run)).collect();
    let mut runs: Vec<_> = progress::through("converting", slice::from_ref(job), items, narrow);
    if !job.main_run().info.mpi && !job.main_run().is_from_darshan() {
        // The processes share one log, and so one command line.
        runs.iter_mut().for_each(|run| run.info.command = job.command());
    }
    // Darshan's format has no place for damage, deaths or missing ranks but a sentence.
    if let Some(gap) = job.gaps().into_iter().find(|gap| !matches!(gap, Gap::Stated(_))) {
        let fact = Fact::new(topic::INCOMPLETE, "gap", gap.to_string());
        runs.iter_mut().for_each(|run| run.facts.extend([fact.clone()]));
    }
    let numbered = (2..).map(|number| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.{EXTENSION}"));
        path.with_file_name(name)
    });
    let free = [path.to_owned()].into_iter().chain(numbered).filter(|path| taken.insert(path.clone()));
    for (index, (group, path)) in iotrace_darshan::split(&runs).into_iter().zip(free).enumerate() {
        write_seeking_log(&path, |out| iotrace_darshan::write(&group, out))?;
        if index > 0 {
            let what = if group[0].info.mpi { "another MPI launch" } else { "the other processes" };
            note(format_args!("a Darshan log holds one launch, so {what} went to {}", shown(&path)));
        }
    }
    Ok(())
}
