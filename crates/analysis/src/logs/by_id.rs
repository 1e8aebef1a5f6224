//! Finds a job by its id among the logs of many.

use std::path::{Path, PathBuf};

use iotrace_counters::Text;
use iotrace_logfmt::{Log, for_file_name};

use super::JobLabel;
use super::catalog::split_at_pauses;
use crate::{Job, Selection};

/// Whether `id` is `wanted`, or that of one of its steps, restarts or runs of `iotrace run`.
pub fn is_within_job(id: &[u8], wanted: &[u8]) -> bool {
    matches!(id.strip_prefix(wanted), Some([] | [b'.', ..]))
}

/// The logs of the jobs with the id `wanted` or, if there is none, of those [within it](is_within_job).
///
/// Where several users have such a job, or it has logs of both formats, only the caller's own and iotrace's count.
/// `skim` gives the labels in each of some logs.
pub fn logs_of_job(
    wanted: &Text,
    logs: impl Iterator<Item = PathBuf>,
    skim: impl Fn(Vec<PathBuf>) -> Vec<(JobLabel, PathBuf)>,
) -> Vec<(JobLabel, PathBuf)> {
    let mark = for_file_name(wanted);
    let (likely, others): (Vec<_>, Vec<_>) = logs.partition(|log| !is_named_for_another(log, &mark));
    let matching =
        |logs| Vec::from_iter(skim(logs).into_iter().filter(|log| is_within_job(&log.0.id, wanted)));
    let mut found = matching(likely);
    if found.is_empty() {
        found = matching(others);
    }
    let own = rustix::process::getuid().as_raw();
    let distance = |label: &JobLabel| (label.uid != own, label.id != *wanted, label.is_darshans);
    let nearest = found.iter().map(|log| distance(&log.0)).min();
    found.retain(|log| Some(distance(&log.0)) == nearest);
    found
}

/// The job with the id `wanted` or else those within it, oldest first, and how many earlier ones had that id too.
pub fn latest_with_id(wanted: &Text, logs: Vec<Log>, selection: &Selection) -> (Vec<Job>, usize) {
    let mut parts = Vec::from_iter(logs.into_iter().flat_map(Job::split));
    let has_itself = parts.iter().any(|(id, _)| id == wanted);
    parts.retain(|(id, _)| if has_itself { id == wanted } else { is_within_job(id, wanted) });
    let mut namesakes = split_at_pauses(parts);
    let latest = namesakes.pop().unwrap_or_default();
    (Job::group(latest.into_iter().map(|(_, log)| log), selection), namesakes.len())
}

/// Tracers put the job's id in the names that they choose, which spares opening years of logs.
fn is_named_for_another(log: &Path, mark: &str) -> bool {
    let name = log.file_stem().unwrap_or_default().to_string_lossy();
    let is_unique_part = |part: &str| part.len() == 16 && part.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_ours = name.rsplit_once("Z_").is_some_and(|(_, last)| is_unique_part(last));
    let is_darshans =
        name.split("_id").skip(1).any(|id| id.starts_with(|first: char| first.is_ascii_digit()));
    (is_ours || is_darshans) && !name.contains(&format!("_{mark}")) && !name.contains(&format!("_id{mark}"))
}
