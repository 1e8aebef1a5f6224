//! A job: the runs that share a job id, seen through a selection.

mod gaps;
mod launches;
mod progress;
mod rewritten;
mod shared_files;
mod steps;
mod time;
mod trace;
mod true_names;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use iotrace_counters::{Counter, Layer, Rank, Record, Text, Totals};
use iotrace_logfmt::{Damage, Ending, Fact, Log, Process, Resources, Run, Striping, topic};

pub(crate) use gaps::describe_untraced;
pub use gaps::{Gap, Unseen};
pub use launches::Launch;
pub(crate) use rewritten::with_contents;
pub use shared_files::WithSharedFiles;
pub(crate) use time::{busy_nanos, io_nanos};
pub use trace::dropped_events;
pub use workers::WorkerTotals;

use crate::sites::SampledStacks;
use crate::{Moved, Selection};
use progress::Observer;
use true_names::TrueNames;

/// Has at least one run. Records stay compressed, and each iteration decodes them anew.
#[derive(Debug)]
pub struct Job {
    /// With the files' [true names](true_names).
    log: Log,
    /// The runs as they were logged, if any name differs there.
    as_logged: Option<Vec<Run>>,
    selection: Selection,
    totals: OnceLock<Vec<Totals>>,
    /// By layer: how many ranks worked side by side on the selected records.
    ranks_at_work: OnceLock<BTreeMap<Layer, f64>>,
    stacks: OnceLock<SampledStacks>,
    step_numbers: OnceLock<Vec<u32>>,
    observer: Observer,
}

impl Job {
    /// Sorts the runs of `logs` into jobs, oldest first. A log's damage goes to every job that it has a run of.
    pub fn group(logs: impl IntoIterator<Item = Log>, selection: &Selection) -> Vec<Job> {
        let mut parts = BTreeMap::<Text, Vec<Log>>::new();
        for (id, log) in logs.into_iter().flat_map(Self::split) {
            parts.entry(id).or_default().push(log);
        }
        let job = |parts| {
            let mut job = Self::new(Log::join(parts), selection.clone());
            if let Some(names) = TrueNames::of(&job.log.runs) {
                let runs = job
                    .log
                    .runs
                    .iter()
                    .map(|run| rewritten::with_true_names(run, &names, &mut job.selection))
                    .collect();
                job.as_logged = Some(std::mem::replace(&mut job.log.runs, runs));
            }
            job
        };
        let mut jobs: Vec<_> = parts.into_values().map(job).collect();
        jobs.sort_by_cached_key(Job::start);
        jobs
    }

    /// What a log holds of each job id, each with all of its damage.
    pub(crate) fn split(log: Log) -> BTreeMap<Text, Log> {
        // A run whose description is lost most likely belongs with the others in its log.
        let known = log.runs.iter().map(|run| &run.info.job_id).find(|id| !id.is_empty()).cloned();
        let mut parts = BTreeMap::new();
        for run in log.runs {
            let own = Some(run.info.job_id.clone()).filter(|id| !id.is_empty());
            let part = parts.entry(own.or_else(|| known.clone()).unwrap_or_default());
            part.or_insert_with(|| Log { runs: Vec::new(), damage: log.damage.clone() }).runs.push(run);
        }
        parts
    }

    /// The log has a run, and its names are true already.
    pub(crate) fn new(log: Log, selection: Selection) -> Self {
        let (totals, ranks_at_work, stacks, step_numbers, observer) = Default::default();
        Self { log, as_logged: None, selection, totals, ranks_at_work, stacks, step_numbers, observer }
    }

    /// The same job with other runs, at least one, whose names stay as they are.
    pub(crate) fn with_runs(&self, runs: Vec<Run>) -> Self {
        Self::new(Log { runs, damage: self.log.damage.clone() }, self.selection.clone())
    }

    /// With the names by which files were opened.
    pub(crate) fn runs_as_logged(&self) -> &[Run] {
        self.as_logged.as_deref().unwrap_or(self.runs())
    }

    /// Each MPI launch as a job of its own, without the script around it. A job with none stays whole.
    pub fn into_launches(self) -> Vec<Job> {
        if !self.main_run().info.mpi {
            return vec![self];
        }
        self.runs().iter().filter(|run| run.info.mpi).map(|run| self.with_runs(vec![run.clone()])).collect()
    }

    pub fn id(&self) -> &Text {
        &self.main_run().info.job_id
    }

    /// What `iotrace run` was given, or else the command of the main run.
    pub fn command(&self) -> Vec<Text> {
        let given = self.runs().iter().find_map(|run| run.facts_on(topic::COMMAND).next());
        given.map_or_else(|| self.main_run().info.command.clone(), Fact::words)
    }

    /// That of the job's outermost process, or where the log lacks it, of the first process that it has.
    pub fn exit_status(&self) -> i32 {
        let stated = self
            .facts(topic::EXIT_STATUS)
            .into_iter()
            .filter_map(|fact| fact.value.to_string().parse().ok())
            .max();
        let processes = || self.runs().iter().flat_map(|run| &run.processes);
        let first =
            processes().min_by_key(|process| process.start).map(|process| (&process.host, process.pid));
        let of_first = |process: &Process| match process.ending {
            Ending::Exited(status) if Some((&process.host, process.pid)) == first => Some(status),
            _ => None,
        };
        stated.or_else(|| processes().find_map(of_first)).unwrap_or(0)
    }

    /// The runs as they were logged, not filtered. Damage becomes a fact, which a log that is written from them keeps.
    pub fn into_log(mut self) -> Log {
        self.log.runs = self.as_logged.unwrap_or(self.log.runs);
        let stated = |damage| Fact::new(topic::INCOMPLETE, "damage", Gap::Damaged(damage).to_string());
        self.log.runs[0].facts.extend(self.log.damage.drain(..).map(stated));
        self.log
    }

    /// Oldest first, and not filtered.
    pub fn runs(&self) -> &[Run] {
        &self.log.runs
    }

    /// The run that stands for the job: the MPI launch with the most ranks, or else the longest process.
    pub fn main_run(&self) -> &Run {
        let weight = |run: &&Run| (run.info.mpi, run.info.ranks, run.end().saturating_sub(run.start()));
        self.runs().iter().rev().max_by_key(weight).expect("a job has a run")
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    pub fn damage(&self) -> &[Damage] {
        &self.log.damage
    }

    /// Unix time in nanoseconds.
    pub fn start(&self) -> i64 {
        self.runs().iter().map(Run::start).filter(|&start| start != 0).min().unwrap_or(0)
    }

    pub fn end(&self) -> i64 {
        self.runs().iter().map(Run::end).max().unwrap_or(0)
    }

    /// From the start of the first process to the end of the last.
    pub fn wall_nanos(&self) -> i64 {
        self.end().saturating_sub(self.start()).max(0)
    }

    /// The selected records of all runs.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.runs().iter().flat_map(|run| self.records_of(run))
    }

    pub fn records_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Record> {
        self.records_where(run, |_| true)
    }

    /// Faster than filtering [`records_of`](Self::records_of): `wanted` sees each before its counters are decoded.
    pub fn records_where<'a>(
        &'a self,
        run: &'a Run,
        wanted: impl Fn(&Record) -> bool + Copy,
    ) -> impl Iterator<Item = Record> {
        self.observer.follow(run.records_where(move |record| wanted(record) && self.selection.has(record)))
    }

    /// The Lustre layouts of a run's selected files. They go with the POSIX layer.
    pub fn striping_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Striping> {
        run.striping.iter().filter(|file| {
            let rank = u32::try_from(file.rank).map_or(Rank::All, Rank::One);
            self.selection.has(&Record::new(Layer::POSIX, rank, file.name.clone()))
        })
    }

    /// The processes of the selected ranks.
    pub(crate) fn processes(&self) -> impl Iterator<Item = (&Run, &Process)> {
        let all = self.runs().iter().flat_map(|run| run.processes.iter().map(move |process| (run, process)));
        all.filter(|(_, process)| self.has_process(process))
    }

    /// The kernel's accounts of those processes, added up. `None` if the log has none.
    pub fn resources(&self) -> Option<Resources> {
        self.processes().filter_map(|(_, process)| process.resources).reduce(|sum, more| Resources {
            cpu_nanos: sum.cpu_nanos.saturating_add(more.cpu_nanos),
            major_faults: sum.major_faults.saturating_add(more.major_faults),
            storage_bytes_read: sum.storage_bytes_read.saturating_add(more.storage_bytes_read),
            storage_bytes_written: sum.storage_bytes_written.saturating_add(more.storage_bytes_written),
        })
    }

    /// Those of the selected ranks. An empty name stands for any that are not known.
    pub fn hosts(&self) -> BTreeSet<&Text> {
        self.processes().map(|(_, process)| &process.host).collect()
    }

    fn has_process(&self, process: &Process) -> bool {
        self.selection.has_rank(Rank::One(process.rank))
    }

    /// The distinct facts of all runs on one [topic](iotrace_logfmt::topic).
    pub fn facts<'a>(&'a self, topic: &'a str) -> BTreeSet<&'a Fact> {
        self.runs().iter().flat_map(|run| run.facts_on(topic)).collect()
    }

    /// Whether any run has this counter. Darshan's logs lack all that are our own.
    pub fn measures(&self, layer: Layer, counter: Counter) -> bool {
        self.runs().iter().any(|run| run.schema.measures(layer, counter))
    }

    /// The first call resolves the frames, for which it may read the job's programs.
    pub fn stacks(&self) -> &SampledStacks {
        self.stacks.get_or_init(|| SampledStacks::of(self))
    }

    /// What the selected records moved in POSIX and stdio.
    pub fn moved(&self) -> Moved {
        Moved::in_lowest(self.totals())
    }

    /// The selected records, added up by layer. The first call decodes them all.
    pub(crate) fn totals(&self) -> &[Totals] {
        self.totals.get_or_init(|| {
            let mut totals = Vec::new();
            self.records().for_each(|record| Totals::of(&record).add_to(&mut totals));
            totals
        })
    }

    /// Spares [`totals`](Self::totals) its pass, for a caller that has just made one.
    pub(crate) fn remember_totals(&self, totals: Vec<Totals>) {
        self.totals.get_or_init(|| totals);
    }
}
