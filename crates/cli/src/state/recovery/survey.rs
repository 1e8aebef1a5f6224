//! Sorts a folder's states into those that can be recovered and those that must be left alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use iotrace_live::{Identity, Life, Machine, Snapshot, SnapshotError};

use super::{Recovery, Report, is_among};
use crate::paths::shown;
use crate::state::{files_in, process};

/// Far longer than a live process takes to set its state up.
const SETUP_TIME: Duration = Duration::from_millis(500);

pub(super) struct Dead {
    pub(super) path: PathBuf,
    pub(super) identity: Identity,
    /// Whether it is worth a log. A rank always is, lest it count as missing.
    pub(super) wanted: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The states of each run that has no live process, by the run's id.
    pub(super) runs: BTreeMap<u64, Vec<Dead>>,
    /// States whose process seems to have died while making them. They hold no counts.
    pub(super) stillborn: Vec<PathBuf>,
    pub(super) report: Report,
}

impl Survey {
    pub(super) fn of(folder: &Path, recovery: &Recovery) -> io::Result<Self> {
        let (here, mut survey, mut living_launches) = (Machine::this(), Self::default(), BTreeSet::new());
        for path in files_in(folder)? {
            let snapshot = match Snapshot::open(&path) {
                Ok(snapshot) => snapshot,
                Err(error) => {
                    survey.pass_over(path, error, recovery);
                    continue;
                }
            };
            let (active, identity) = (snapshot.is_active(), snapshot.identity);
            let run = &identity.run;
            match process::life(&identity, &here) {
                _ if !recovery.covers(&run.job_id) => {}
                Life::Alive => {
                    survey.report.running += 1;
                    living_launches.extend(run.mpi.then_some(run.id));
                }
                Life::Elsewhere if !is_among(&run.job_id, &recovery.ended) => {
                    survey.report.elsewhere.insert(run.job_id.clone());
                }
                Life::Dead | Life::Elsewhere => {
                    survey.runs.entry(run.id).or_default().push(Dead {
                        path,
                        wanted: active || run.mpi,
                        identity,
                    });
                }
            }
        }
        for states in living_launches.iter().filter_map(|id| survey.runs.remove(id)) {
            survey.report.waiting.extend(states.into_iter().map(|state| state.identity.run.job_id));
        }
        Ok(survey)
    }

    fn pass_over(&mut self, path: PathBuf, error: SnapshotError, recovery: &Recovery) {
        match error {
            // Its process has just written its log.
            SnapshotError::Io(error) if error.kind() == io::ErrorKind::NotFound => {}
            SnapshotError::Unfinished if process::exists_for(&path) => {}
            SnapshotError::Unfinished => self.stillborn.push(path),
            // Nothing says that it is of the jobs that were asked for.
            _ if !recovery.covers(&Default::default()) => {}
            error => self.report.failures.push(format!("{}: {error}", shown(&path))),
        }
    }
}

/// In a shared folder such a state may be one that another host is making just now, so young ones get time.
pub(super) fn remove_stillborn(states: &[PathBuf]) {
    let age = |path: &PathBuf| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
    let youngest = states.iter().map(|path| age(path).unwrap_or_default()).min();
    thread::sleep(SETUP_TIME.saturating_sub(youngest.unwrap_or(SETUP_TIME)));
    for path in states.iter().filter(|path| matches!(Snapshot::open(path), Err(SnapshotError::Unfinished))) {
        // The next recovery tries again.
        let _ = fs::remove_file(path);
    }
}
