//! What of a spool goes into the job's log at one time: the parts, and the states of processes that are dead.
//!
//! Nothing is removed before it is in a log, and readers count a process once. So publishing may be killed at any
//! moment, and repeated.

use std::collections::BTreeSet;
use std::io::{self, Write};

use iotrace_counters::Text;
use iotrace_logfmt::{Ending, Fact, Log, Process, Run, Schema, UntracedProgram, topic};
use rustix::fs;

use crate::contents::Found;
use crate::{
    Contents, Destination, Fill, Identity, Label, Life, LogName, Part, Published, Snapshot, Spool, SpoolFile,
};

const REMOVED: &str = "The state folder was emptied while the job ran (systemd does that at logout, unless \
                       RemoveIPC=no), so the I/O of processes that had ended or were killed is missing.";
const JAILED: &str = "Processes in a chroot could not reach the state folder, so their I/O is missing.";
const STATELESS: &str = "Processes were killed for whose counters the state folder had no room, so their I/O is \
                         missing. Set IOTRACE_STATEDIR to a folder with more room.";
const UNREADABLE: &str =
    "What some processes left in the state folder can't be read, so their I/O is missing.";
const END_UNKNOWN: &str = "Nothing saw when a process was killed, so it ran at least as long as is shown.";

pub struct Batch {
    pub contents: Contents,
    /// The part of the process that publishes, which need not pass through the spool.
    pub own: Option<Part>,
    /// Unix time in nanoseconds at which the processes died whose parents did not hear of it, if that is known.
    pub killed_at: Option<i64>,
    /// No other process can have written a log of this job.
    pub is_first: bool,
    /// How the job's outermost process ended, if that is known.
    pub exit_status: Option<i32>,
    /// What is worth a log even if no process is.
    facts: Vec<Fact>,
    untraced: Vec<UntracedProgram>,
}

impl Batch {
    pub fn new(mut contents: Contents) -> Self {
        let gone = contents.earlier_log.as_ref().filter(|log| fs::stat(&log[..]).is_err()).map(|log| {
            let text =
                format!("The job's earlier I/O was written to {log}, which has been moved or removed.");
            Fact::new(topic::INCOMPLETE, "log-removed", text)
        });
        let stated = [
            (contents.lacks_jailed_parts, "chroot", JAILED),
            (contents.lacks_states, "state-lost", STATELESS),
            (!contents.unreadable.is_empty(), "unreadable-state", UNREADABLE),
        ];
        let stated = stated.into_iter().filter(|fact| fact.0);
        let facts =
            stated.map(|(_, code, text)| Fact::new(topic::INCOMPLETE, code, text)).chain(gone).collect();
        let (exit_status, untraced) =
            (contents.failure, UntracedProgram::added_up(contents.untraced.drain(..)));
        Self { contents, own: None, killed_at: None, is_first: false, exit_status, facts, untraced }
    }

    /// Something other than we has emptied the spool. `leader` found that out.
    pub fn note_removal(&mut self, leader: &Identity) {
        self.facts.push(Fact::new(topic::INCOMPLETE, "state-removed", REMOVED));
        self.contents.leaders.push(Found::ended(leader));
    }

    pub fn process_count(&self) -> usize {
        self.labels().count() + self.dead().len()
    }

    /// Whether there is nothing for a log.
    pub fn is_empty(&self) -> bool {
        let has_log = self.contents.has_launched || self.contents.earlier_log.is_some();
        let has_news = self.facts.iter().any(|fact| fact.subject != "unreadable-state".into())
            || self
                .untraced
                .iter()
                .any(|program| has_log || program.total_bytes() >= UntracedProgram::NOTABLE_BYTES)
            || has_log && self.exit_status.is_some_and(|status| status != 0);
        self.process_count() == 0 && !(has_news && self.contents.description().is_some())
    }

    /// Writes one log after the other, which together read as one.
    pub fn write(&self, mut out: &mut dyn Write) -> io::Result<()> {
        self.contents.parts.iter().try_for_each(|part| part.copy_log(out))?;
        self.own.iter().try_for_each(|part| part.log.write(&mut out))?;
        for state in self.dead() {
            self.log_of(state)?.write(&mut out)?;
        }
        self.run_of_facts().map_or(Ok(()), |run| Log::from(run).write(&mut out))
    }

    pub fn to_log(&self) -> io::Result<Log> {
        let mut bytes = Vec::new();
        self.write(&mut bytes)?;
        if bytes.is_empty() { Ok(Log::default()) } else { Log::from_bytes(&bytes).map_err(io::Error::other) }
    }

    /// Adds it to the job's log of this node. `None` if it is empty.
    pub fn publish(&self, destination: &Destination) -> io::Result<Option<Published>> {
        self.publish_as(destination, &mut |out| self.write(out))
    }

    /// As [`publish`](Self::publish), for a caller that has made more of its log.
    pub fn publish_as(&self, destination: &Destination, fill: Fill) -> io::Result<Option<Published>> {
        let Some(label) = self.main_label().filter(|_| !self.is_empty()) else { return Ok(None) };
        let node = self.contents.description().unwrap_or(&label.identity);
        // A guest's label is trusted with the program's name alone.
        let mut named = node.clone();
        named.run.command = label.identity.run.command.clone();
        let name = LogName::own(&named, label.start).of_node(&node.machine, !self.is_first);
        for first_rank in
            self.dead().iter().filter(|state| state.identity.run.mpi && state.identity.rank == 0)
        {
            destination.remove_draft(&LogName::own(&first_rank.identity, 0));
        }
        destination.publish(&name, fill).map(Some)
    }

    /// Gives it to the job's leader on another host. False if that one takes nothing, or no longer does.
    pub fn hand_over(&self, destination: &Destination) -> bool {
        let (Some(path), Some(label)) = (destination.handover.clone(), self.main_label()) else {
            return false;
        };
        self.is_empty() || Spool { path }.hand_in(&label, &mut |out| self.write(out)).is_ok()
    }

    /// Removes what is in a log now, and the spool too if that leaves no process in it.
    pub fn clear(self, log: Option<&Published>) {
        let contents = &self.contents;
        let (ended, living): (Vec<_>, Vec<_>) =
            contents.processes().partition(|found| found.life == Life::Dead);
        let remove = |path: &Text| _ = fs::unlink(&path[..]);
        contents.spent.iter().for_each(remove);
        // The leaders go last, since they say where the log goes.
        ended.iter().rev().for_each(|found| remove(&found.path));
        if living.is_empty() {
            contents.notes.iter().for_each(remove);
            contents.other_folders.iter().for_each(|folder| _ = fs::rmdir(&folder[..]));
            contents.spool.remove_if_empty();
        } else if let Some(log) = log {
            let link = contents.spool.path_of(SpoolFile::Published, 0, 0);
            remove(&link);
            let _ = fs::symlink(&log.path()[..], &link[..]);
        }
    }

    fn labels(&self) -> impl Iterator<Item = &Label> {
        self.contents.parts.iter().map(|part| &part.label).chain(self.own.iter().map(|part| &part.label))
    }

    /// Those that are worth a log. A job that was killed is shown to its end, even if its script did no I/O itself.
    fn dead(&self) -> Vec<&Found> {
        let dead = || self.contents.states.iter().filter(|state| state.life == Life::Dead);
        let has_io = self.labels().next().is_some() || dead().any(|state| state.is_active);
        dead().filter(|state| state.is_active || has_io && self.is_outermost(&state.identity)).collect()
    }

    fn is_outermost(&self, process: &Identity) -> bool {
        let started_it = |leader: &Identity| leader.destination.held && leader.pid == process.parent_pid;
        let mut leaders = self.contents.leaders.iter().map(|leader| &leader.identity);
        leaders.any(|leader| {
            leader.machine == process.machine && (leader.pid == process.pid || started_it(leader))
        })
    }

    fn log_of(&self, state: &Found) -> io::Result<Log> {
        let mut run = Snapshot::open_owned(&state.path, state.owner).map_err(io::Error::other)?.to_run();
        if let [process @ Process { ending: Ending::Died, .. }] = &mut run.processes[..] {
            // A note from before the process started is of an earlier one with its pid.
            let heard = [
                (&self.contents.deaths, process.pid),
                (&self.contents.deaths_of_children, process.parent_pid),
            ]
            .into_iter()
            .find_map(|(deaths, pid)| {
                deaths.get(&pid).filter(|death| death.time + CLOCK_TICK >= process.start)
            });
            let known = heard.map(|death| death.time).or(self.killed_at);
            process.signal = heard.and_then(|death| death.signal);
            let last_sign = if self.is_outermost(&state.identity) { self.contents.last_change } else { 0 };
            process.end = process.end.max(known.unwrap_or(last_sign));
            run.facts.extend(known.is_none().then(|| Fact::new(topic::DEGRADED, "end-unknown", END_UNKNOWN)));
        }
        Ok(run.into())
    }

    /// Of the process that names the log: as in a summary, a rank or else the one that ran longest.
    fn main_label(&self) -> Option<Label> {
        let label =
            |identity: &Identity| Label { identity: identity.clone(), start: identity.start, end: i64::MAX };
        let dead =
            self.dead().into_iter().filter(|state| state.is_active).map(|state| label(&state.identity));
        let weight = |label: &Label| (label.identity.run.mpi, label.end.saturating_sub(label.start));
        let main = self.labels().cloned().chain(dead).max_by_key(weight);
        main.or_else(|| self.contents.description().map(label))
    }

    /// The facts join the main process's run. Where there is no process, they get one.
    fn run_of_facts(&self) -> Option<Run> {
        let untraced = self.untraced.iter().map(UntracedProgram::to_fact);
        let facts: BTreeSet<_> = self
            .facts
            .iter()
            .cloned()
            .chain(untraced)
            .chain(self.exit_status.map(Fact::exit_status))
            .collect();
        let Label { identity, start, .. } =
            self.main_label().filter(|_| !facts.is_empty() && !self.is_empty())?;
        let mut run = Run::new(identity.run, Schema::default());
        run.facts = facts;
        let (id, pid, host, end) = (identity.id, identity.pid, identity.machine.host, crate::system::now());
        let stand_in = Process { id, pid, host, start, end, ending: Ending::Exited(0), ..Process::default() };
        run.processes.extend((self.process_count() == 0).then_some(stand_in));
        Some(run)
    }
}

/// Times of files lag by up to so many nanoseconds.
const CLOCK_TICK: i64 = 10_000_000;
