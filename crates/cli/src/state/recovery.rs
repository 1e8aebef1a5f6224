//! Publishes the spools of jobs that were killed.
//!
//! Nothing is removed before it is in a log, and readers count a process once. So a recovery may be killed at any
//! moment, and repeated.

use std::collections::BTreeSet;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use iotrace_analysis::{Gap, Job, Selection, logs};
use iotrace_counters::Text;
use iotrace_live::{Batch, Contents, Destination, Handover, Identity, Life, Machine, Spool, handover_folder};
use serde::Serialize;

use super::spools_in;
use crate::output::{self, progress};
use crate::paths::{path_of, shown};
use crate::settings;

/// A launcher may return before its last ranks have got their signal.
const GRACE_FOR_RANKS: Duration = Duration::from_secs(2);

pub(crate) struct Recovery {
    /// Only these jobs; with none, all.
    pub(crate) jobs: Vec<String>,
    /// Jobs that the user knows to have ended on the hosts that we can't look at.
    pub(crate) ended: Vec<String>,
    /// Absolute: where logs go, in place of where each job would have written.
    pub(crate) log_folder: Option<Text>,
    /// Unix time in nanoseconds at which the jobs were killed, if the user knows.
    pub(crate) killed_at: Option<i64>,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) recovered: Vec<Recovered>,
    /// How many processes are alive.
    pub(crate) running: usize,
    /// Jobs that have dead ranks, which are left until the live ones end too.
    pub(crate) waiting: BTreeSet<Text>,
    /// Jobs with processes on other hosts, which may be alive.
    pub(crate) elsewhere: BTreeSet<Text>,
    /// Why states were left as they are.
    pub(crate) failures: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Recovered {
    pub(crate) log: Text,
    pub(crate) job_id: Text,
    pub(crate) processes: usize,
    pub(crate) incomplete: Vec<Gap>,
}

impl Report {
    /// Tells of the states that were left, and what to do about them.
    pub(crate) fn explain_leftovers(&self) {
        for job in &self.waiting {
            output::note(format_args!(
                "job {job} has both dead and live ranks; run `iotrace recover` once all have ended"
            ));
        }
        for job in &self.elsewhere {
            output::note(format_args!(
                "job {job} has state from another host; once it has ended there, run `iotrace recover --ended {job}`"
            ));
        }
        self.failures.iter().for_each(output::error);
    }
}

impl Recovery {
    pub(crate) fn run(&self, folder: &Path) -> anyhow::Result<Report> {
        let mut spools = spools_in(folder).with_context(|| format!("can't read {}", shown(folder)))?;
        // A host that went down took its spool with it, but not what other hosts had handed over.
        let handovers = handover_folder(&settings::variable).filter(|_| !self.ended.is_empty());
        let handovers = handovers.and_then(|folder| Spool::all_in(&folder).ok()).unwrap_or_default();
        let local = spools.len();
        spools.extend(handovers);

        let (here, start, mut report) = (Machine::this(), Instant::now(), Report::default());
        let bar = progress::steps("recovering", || spools.len());
        for (at, spool) in bar.wrap_iter(spools.iter().enumerate()) {
            let recover = |report: &mut Report| {
                let contents = loop {
                    let contents = self.contents(spool, &here, Handover::Leave)?;
                    match contents.filter(|contents| at < local || self.has_ended(contents)) {
                        Some(contents) if is_dying(&contents) && start.elapsed() < GRACE_FOR_RANKS => {
                            thread::sleep(Duration::from_millis(20) + start.elapsed() / 4)
                        }
                        Some(contents) => break contents,
                        None => return Ok(()),
                    }
                };
                if is_due(&contents, report) { self.publish(spool, &here, report) } else { Ok(()) }
            };
            recover(&mut report).unwrap_or_else(|error| report.failures.push(format!("{error:#}")));
        }
        Ok(report)
    }

    /// `None` unless the spool is of a job that was asked for.
    fn contents(
        &self,
        spool: &Spool,
        here: &Machine,
        handover: Handover,
    ) -> anyhow::Result<Option<Contents>> {
        let mut contents =
            Contents::of(spool, here, handover).with_context(|| format!("can't read {}", spool.path))?;
        if self.has_ended(&contents) {
            contents.assume_ended_elsewhere();
        }
        let is_named =
            self.has_ended(&contents) || contents.description().is_some_and(|job| is_among(job, &self.jobs));
        Ok((is_named || self.jobs.is_empty() && self.ended.is_empty()).then_some(contents))
    }

    fn has_ended(&self, contents: &Contents) -> bool {
        contents.description().is_some_and(|job| is_among(job, &self.ended))
    }

    fn publish(&self, spool: &Spool, here: &Machine, report: &mut Report) -> anyhow::Result<()> {
        let _lock = spool.lock().with_context(|| format!("can't lock {}", spool.path))?;
        // Again, since another may have published while we waited.
        let Some(found) = self.contents(spool, here, Handover::Leave)? else { return Ok(()) };
        let is_over = found.processes().all(|process| process.life == Life::Dead);
        let closed = if is_over { self.contents(spool, here, Handover::Close)? } else { None };
        let mut contents = closed.unwrap_or(found);
        report.failures.extend(contents.unreadable.iter().map(|(path, error)| format!("{path}: {error}")));
        let Some(job) = contents.description().cloned() else {
            Batch::new(contents).clear(None);
            return Ok(());
        };
        let own = job.destination.clone();
        let destination = self.log_folder.clone().map_or(own.clone(), |folder| Destination {
            folder,
            job_folder: None,
            file: None,
            ..own
        });
        if contents.killed().next().is_some() {
            let logged = logged_processes(&job, &destination);
            contents.forget(|process| logged.contains(&process));
        }
        let mut batch = Batch::new(contents);
        batch.killed_at = self.killed_at;
        let (job_id, processes) = (job.run.job_id, batch.process_count());
        let published = batch.publish(&destination).with_context(|| {
            let place = Text::from(destination.place());
            format!("can't write the log of job {job_id} in {place} (its state is kept; --log-dir names another folder)")
        })?;
        batch.clear(published.as_ref());
        if let Some(log) = published.map(|published| published.path().clone()) {
            let jobs = Job::group(logs::read_intact(&path_of(&log)), &Selection::default());
            report.recovered.push(Recovered {
                log,
                job_id,
                processes,
                incomplete: jobs.iter().flat_map(Job::gaps).collect(),
            });
        }
        Ok(())
    }
}

/// Whether a launch has both dead and live ranks.
fn is_dying(contents: &Contents) -> bool {
    let living = contents.states.iter().filter(|state| state.life == Life::Alive && state.identity.run.mpi);
    let launches: BTreeSet<_> = living.map(|state| state.identity.run.id).collect();
    contents.killed().any(|dead| launches.contains(&dead.run.id))
}

/// Whether to publish now. A job that goes on does that by itself, so it is disturbed only for what was killed.
fn is_due(contents: &Contents, report: &mut Report) -> bool {
    let Some(job) = contents.description().map(|job| job.run.job_id.clone()) else { return true };
    let any_is = |life| contents.processes().any(|process| process.life == life);
    report.running += contents.states.iter().filter(|state| state.life == Life::Alive).count();
    report.elsewhere.extend(any_is(Life::Elsewhere).then(|| job.clone()));
    if is_dying(contents) {
        report.waiting.insert(job);
        return false;
    }
    let is_held =
        contents.leaders.iter().any(|leader| leader.life != Life::Dead && leader.identity.destination.held);
    !any_is(Life::Alive) && !any_is(Life::Elsewhere) || !is_held && contents.killed().next().is_some()
}

/// A process may be killed after its counts are in a log, and before its state is removed.
fn logged_processes(job: &Identity, destination: &Destination) -> BTreeSet<u64> {
    let places = BTreeSet::from([job.destination.place(), destination.place()]);
    let named = places.into_iter().flat_map(|folder| logs::of_job(&job.run.job_id, &path_of(folder)));
    let exact =
        job.destination.file.as_ref().map(|file| path_of(file)).filter(|path| logs::is_own_file(path));
    let runs = named.chain(exact).filter_map(|path| logs::read_intact(&path)).flat_map(|log| log.runs);
    runs.flat_map(|run| run.processes).map(|process| process.id).collect()
}

/// A scheduler's job id also names its steps: `1234` names `1234.0`.
fn is_among(job: &Identity, list: &[String]) -> bool {
    let is_named = |id: &Text, name: &String| {
        id.strip_prefix(name.as_bytes()).is_some_and(|rest| matches!(rest.first(), None | Some(b'.')))
    };
    list.iter().any(|name| is_named(&job.run.job_id, name) || is_named(&job.scheduler_job, name))
}
