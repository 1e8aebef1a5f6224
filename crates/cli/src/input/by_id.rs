//! From `--job ID` to jobs.

use std::path::PathBuf;

use anyhow::bail;
use iotrace_analysis::logs::{self, RunningJob};
use iotrace_analysis::{Job, Selection};
use iotrace_counters::Text;

use super::fleet::skim;
use super::loading::{self, read_all};
use crate::output::{self, progress};
use crate::paths::shown;
use crate::state::{self, Pending};

/// At least one job, oldest first. They are looked for in `places`, or else in the log folder.
pub(super) fn jobs(id: &str, places: &[PathBuf], selection: &Selection) -> anyhow::Result<Vec<Job>> {
    let (id, folder) = (Text::from(id), loading::log_folder());
    let spinner = progress::spinner("finding the job");
    let (all, running) = match places {
        [] => (Vec::from_iter(folder.all_logs().flatten()), loading::running_jobs(&folder)),
        _ => (Vec::from_iter(logs::under_each(places)?.flatten()), Pending::bound_for(places)),
    };
    drop(spinner);
    let found = logs::logs_of_job(&id, all.into_iter(), labels_in);
    let mut files = Vec::from_iter(found.iter().map(|(_, path)| path.clone()));
    files.sort();
    files.dedup();
    let mut all = read_all(&files)?;
    for job in running.iter().filter(|job| logs::is_within_job(job.id(), &id)) {
        all.push(job.read()?);
    }
    let (jobs, namesakes) = logs::latest_with_id(&id, all, selection);
    if jobs.is_empty() {
        let places = Vec::from_iter(places.iter().map(|place| shown(place))).join(", ");
        let places = if places.is_empty() { loading::name_of(&folder) } else { places };
        let advice = state::recoverable().unwrap_or("`iotrace jobs` lists those that are there");
        bail!("there is no log of the job {id} in {places}: {advice}");
    }
    if namesakes > 0 {
        output::note(format_args!("{} jobs have had the id {id}; this is the latest", namesakes + 1));
    }
    Ok(jobs)
}

fn labels_in(paths: Vec<PathBuf>) -> Vec<(logs::JobLabel, PathBuf)> {
    let mut found = Vec::new();
    skim(paths, |path, labels| found.extend(labels.into_iter().flatten().map(|label| (label, path.clone()))));
    found
}
