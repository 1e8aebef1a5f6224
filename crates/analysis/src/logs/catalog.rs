//! Which of many logs belong together, so that each job can be loaded whole while no other is in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::{Damage, Log, Run, RunInfo};

use super::{LoadError, read};
use crate::{Job, Selection};

/// Schedulers reuse ids, and Darshan may take a pid for one. Logs that lie further apart are of two jobs.
const LONGEST_PAUSE: i64 = 7 * 86_400 * NANOS_PER_SECOND;

/// What the logs of one job have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobLabel {
    pub id: Text,
    /// Where root's processes became other users, it is root's.
    pub uid: u32,
    /// A job that has logs of both formats would count twice if they were joined.
    pub is_darshans: bool,
}

impl JobLabel {
    /// Those of the jobs in a log. Of an intact log, little is decoded.
    pub fn all_in(path: &Path) -> Result<Vec<Self>, LoadError> {
        let mut uids = BTreeMap::<Text, u32>::new();
        let note = |info: RunInfo| {
            uids.entry(info.job_id).and_modify(|uid| *uid = info.uid.min(*uid)).or_insert(info.uid);
        };
        if iotrace_logfmt::skim(path, note).is_some() {
            return Ok(uids.into_iter().map(|(id, uid)| Self { id, uid, is_darshans: false }).collect());
        }
        match iotrace_darshan::skim(path) {
            Some((id, uid)) => Ok(vec![Self { id, uid, is_darshans: true }]),
            None => Ok(Self::split(read(path)?).map(|(label, _)| label).collect()),
        }
    }

    fn split(log: Log) -> impl Iterator<Item = (Self, Log)> {
        Job::split(log).into_iter().map(|(id, log)| {
            let described = log.runs.iter().filter(|run| run.info.job_id == id);
            let uid = described.map(|run| run.info.uid).min().unwrap_or(0);
            (Self { id, uid, is_darshans: log.runs.iter().any(Run::is_from_darshan) }, log)
        })
    }
}

/// Takes about as much memory as the paths do.
#[derive(Default)]
pub struct Catalog {
    /// Each with the hash of one of its labels.
    logs: Vec<(u64, Box<Path>)>,
    /// A merged log ties its jobs together, so that it is read once. Leads from a hash to a smaller one.
    ties: HashMap<u64, u64>,
}

impl Catalog {
    pub fn add(&mut self, path: Box<Path>, labels: &[JobLabel]) {
        let roots: Vec<_> = labels.iter().map(|label| self.root_of(hash(label))).collect();
        let Some(&least) = roots.iter().min() else { return };
        self.ties.extend(roots.into_iter().filter(|&root| root != least).map(|root| (root, least)));
        self.logs.push((least, path));
    }

    fn root_of(&self, hash: u64) -> u64 {
        std::iter::successors(Some(hash), |hash| self.ties.get(hash).copied()).last().unwrap_or(hash)
    }

    pub fn log_count(&self) -> usize {
        self.logs.len()
    }

    /// Sets of logs such that no job is in two, in the order of their first paths.
    pub fn into_sets(mut self) -> impl Iterator<Item = Vec<Box<Path>>> {
        let mut logs = std::mem::take(&mut self.logs);
        logs.iter_mut().for_each(|(hash, _)| *hash = self.root_of(*hash));
        logs.sort_unstable_by(|a, b| (a.0, a.1.as_os_str()).cmp(&(b.0, b.1.as_os_str())));
        let mut starts =
            Vec::from_iter((0..logs.len()).filter(|&at| at == 0 || logs[at - 1].0 != logs[at].0));
        starts.sort_unstable_by_key(|&start| logs[start].1.as_os_str());
        starts.into_iter().map(move |start| {
            let set = logs[start..].iter().take_while(|log| log.0 == logs[start].0);
            set.map(|(_, path)| path.clone()).collect()
        })
    }
}

pub struct FoundJob<'a> {
    pub job: Job,
    pub label: JobLabel,
    /// `None` if it has several logs.
    pub log: Option<&'a Path>,
}

/// The jobs in a set of logs. A log for which `read` has none leaves them incomplete.
pub fn jobs_in_set<'a>(
    paths: &'a [Box<Path>],
    selection: &Selection,
    mut read: impl FnMut(&Path) -> Option<Log>,
) -> Vec<FoundJob<'a>> {
    let (mut parts, mut seen, mut lost) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new(), None);
    for path in paths {
        // Copies would count once anyway, but only after all of them had been decoded and held in memory.
        let contents = (paths.len() > 1).then(|| hash_of_small_file(path)).flatten();
        if contents.is_some_and(|contents| seen.contains(&contents)) {
            continue;
        }
        let Some(log) = read(path) else {
            lost = Some(Damage::Other(LoadError::at(path, "it can't be read").to_string()));
            continue;
        };
        seen.extend(contents);
        JobLabel::split(log).for_each(|(label, log)| parts.entry(label).or_default().push((&**path, log)));
    }
    let mut found = Vec::new();
    for (label, parts) in parts {
        for mut parts in split_at_pauses(parts) {
            parts[0].1.damage.extend(lost.clone());
            let log = (parts.len() == 1).then(|| parts[0].0);
            let jobs = Job::group(parts.into_iter().map(|(_, log)| log), selection);
            found.extend(jobs.into_iter().map(|job| FoundJob { job, label: label.clone(), log }));
        }
    }
    found
}

/// Oldest first.
pub(super) fn split_at_pauses<T>(mut parts: Vec<(T, Log)>) -> Vec<Vec<(T, Log)>> {
    let start = |log: &Log| log.runs.iter().map(Run::start).filter(|&start| start != 0).min().unwrap_or(0);
    parts.sort_by_cached_key(|(_, log)| start(log));
    let (mut jobs, mut end) = (Vec::<Vec<_>>::new(), 0);
    for part in parts {
        let goes_on = end == 0 || start(&part.1).saturating_sub(end) <= LONGEST_PAUSE;
        end = part.1.runs.iter().map(Run::end).fold(end, i64::max);
        match jobs.last_mut().filter(|_| goes_on) {
            Some(job) => job.push(part),
            None => jobs.push(vec![part]),
        }
    }
    jobs
}

fn hash_of_small_file(path: &Path) -> Option<u64> {
    const SMALL_LEN: u64 = 1 << 20;
    path.metadata().ok().filter(|file| file.len() <= SMALL_LEN)?;
    std::fs::read(path).ok().map(|bytes| hash(&bytes))
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
