//! Writes one run's dead states as one log, minding the logs that their job has already.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use iotrace_analysis::{Job, Selection};
use iotrace_counters::Text;
use iotrace_live::{Destination, Identity, Published, Snapshot};
use iotrace_logfmt::{Ending, Log};

use super::Recovered;
use super::survey::Dead;
use crate::log_files;
use crate::paths::{is_own_file, path_of, shown};

pub(super) struct Writer {
    log_folder: Option<Text>,
    /// By folder and job id. A job of many processes is looked up once.
    earlier: HashMap<(Text, Text), Earlier>,
}

/// What is known of the intact logs that a job has in one folder.
#[derive(Default)]
struct Earlier {
    processes: BTreeSet<u64>,
    /// By run: the logs of ranks that ended without `MPI_Finalize`, and their hosts.
    lone_ranks: HashMap<u64, Vec<(PathBuf, BTreeSet<Text>)>>,
}

impl Writer {
    pub(super) fn new(log_folder: Option<Text>) -> Self {
        Self { log_folder, earlier: HashMap::new() }
    }

    /// `None` if the states held nothing that was not in a log. Either way they are gone afterwards.
    pub(super) fn log(&mut self, states: &[Dead]) -> anyhow::Result<Option<Recovered>> {
        let mut pending: Vec<_> = states.iter().filter(|state| state.wanted).collect();
        pending.retain(|state| !self.earlier(&state.identity).processes.contains(&state.identity.id));
        pending.sort_by_key(|state| state.identity.rank);
        let recovered = pending.first().map(|first| self.publish(&first.identity, &pending)).transpose()?;
        for state in states {
            fs::remove_file(&state.path).with_context(|| format!("can't remove {}", shown(&state.path)))?;
        }
        Ok(recovered)
    }

    fn publish(&mut self, first: &Identity, states: &[&Dead]) -> anyhow::Result<Recovered> {
        let mut parts = Vec::new();
        for state in states {
            parts.push(Log::from(Snapshot::open(&state.path).with_context(|| shown(&state.path))?.to_run()));
        }
        // The name that the process itself would have chosen, so that the draft it may have left is cleared away.
        let start = parts[0].runs[0].start();
        let absorbed = self.lone_ranks(first, states, &mut parts);
        let log = Log::join(parts);

        let destination = self.destination(first);
        let published = destination.publish(first, start, |mut out| log.write(&mut out)).with_context(|| {
            let (job, place) = (&first.run.job_id, Text::from(destination.place()));
            format!("can't write the log of job {job} in {place} (its state is kept; --log-dir names another folder)")
        })?;
        // Should one stay, its ranks are still counted once.
        absorbed.iter().for_each(|path| drop(fs::remove_file(path)));

        let (Published::At(path) | Published::Beside(path)) = published;
        let incomplete = Job::group([log], &Selection::default()).iter().flat_map(Job::gaps).collect();
        Ok(Recovered { log: path, job_id: first.run.job_id.clone(), processes: states.len(), incomplete })
    }

    /// Adds the logs that ranks on the same hosts wrote alone. Those of other hosts are left to their own
    /// recoveries, which do not share our lock.
    fn lone_ranks(&mut self, first: &Identity, states: &[&Dead], parts: &mut Vec<Log>) -> Vec<PathBuf> {
        let hosts: BTreeSet<_> = states.iter().map(|state| state.identity.machine.host.clone()).collect();
        let candidates = self.earlier(first).lone_ranks.remove(&first.run.id).unwrap_or_default();
        let mut absorbed = Vec::new();
        for (path, _) in candidates.into_iter().filter(|(_, theirs)| theirs.is_subset(&hosts)) {
            if let Some(log) = log_files::read_intact(&path) {
                parts.push(log);
                absorbed.push(path);
            }
        }
        absorbed
    }

    fn destination(&self, process: &Identity) -> Destination {
        let own = process.destination.clone();
        self.log_folder.clone().map_or(own.clone(), |folder| Destination { folder, file: None, ..own })
    }

    fn earlier(&mut self, process: &Identity) -> &mut Earlier {
        let key = (process.destination.place().into(), process.run.job_id.clone());
        let other_folder = self.log_folder.as_ref();
        self.earlier.entry(key).or_insert_with(|| Earlier::of(process, other_folder))
    }
}

impl Earlier {
    fn of(process: &Identity, other_folder: Option<&Text>) -> Self {
        let destination = &process.destination;
        let folders =
            [Some(destination.place()), other_folder.map(|folder| &folder[..])].into_iter().flatten();
        let named = folders.flat_map(|folder| log_files::of_job(&process.run.job_id, &path_of(folder)));
        let exact = destination.file.as_ref().map(|file| path_of(file)).filter(|path| is_own_file(path));

        let mut earlier = Self::default();
        for path in named.chain(exact.clone()) {
            let Some(log) = log_files::read_intact(&path) else { continue };
            earlier
                .processes
                .extend(log.runs.iter().flat_map(|run| &run.processes).map(|process| process.id));
            if let [run] = &log.runs[..]
                && exact.is_none()
                && run.processes.iter().all(|process| process.ending != Ending::Finalized)
            {
                let hosts = run.processes.iter().map(|process| process.host.clone()).collect();
                earlier.lone_ranks.entry(run.info.id).or_default().push((path, hosts));
            }
        }
        earlier
    }
}
