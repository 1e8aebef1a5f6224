//! Copies of jobs without their names, which still get the same diagnosis.
//!
//! A copy is built from nothing, out of what is known to be harmless. Structs are taken apart field by field, so that
//! one with a new field does not compile until that has been decided here. Stand-ins are counted out or drawn at
//! random, never derived from a name, so no name can be found again by trying.

mod facts;
mod names;
mod public_words;
mod stacks;

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};

use iotrace_counters::{Kind, Record, Text, Unit};
use iotrace_logfmt::{Component, Damage, Log, Mount, Process, Run, RunInfo, Stacks, Striping, Traced};

use crate::units::program;
use crate::{Folding, Job};
use names::{Names, letters};

/// `nobody`'s.
const UID: u32 = 65_534;
const JOB_ID_START: &str = "anonymous-";

pub fn is_anonymized(run: &Run) -> bool {
    run.info.uid == UID && run.info.job_id.starts_with(JOB_ID_START.as_bytes())
}

/// A name gets the same stand-in in all jobs that pass through one of these, so they can be compared.
#[derive(Default)]
pub struct Anonymizer {
    names: Names,
    /// Ids are hashes of names, and of a scheduler's ids. The key is never stored.
    key: RandomState,
}

/// By the old id of a record: the new one.
type RecordIds = HashMap<u64, u64>;

impl Anonymizer {
    /// Of what the job's selection leaves.
    pub fn job(&mut self, job: &Job) -> Job {
        self.names.folding = Folding::of(job.runs());
        let ids: RecordIds = job.records().map(|record| (record.id, self.renamed(&record).id)).collect();
        let job_id = Text::from(format!("{JOB_ID_START}{:08x}", self.id(&(job.id(), job.start())) as u32));
        let mut commands = HashMap::new();
        let runs = job.runs().iter().zip(job.step_numbers()).enumerate().map(|(index, (run, &step))| {
            let command =
                commands.entry(step).or_insert_with(|| self.command(&run.info.command, step)).clone();
            let mut copy = self.run(&job.narrowed(run), job_id.clone(), command, &ids);
            // As after a reduction, the first process has the stacks of all.
            if let Some(first) = copy.processes.first_mut() {
                first.stacks = self.stacks(job.stacks(), index, &ids);
            }
            copy
        });
        let runs = runs.collect();
        let damage = job.damage().iter().map(|damage| match damage {
            Damage::Other(_) => Damage::Other("a part of it is lost".into()),
            Damage::Section { .. } | Damage::Truncated | Damage::Undescribed | Damage::Overlap => {
                damage.clone()
            }
        });
        Job::new(Log { runs, damage: damage.collect() }, job.selection().clone().without_paths())
    }

    fn id(&self, old: &impl Hash) -> u64 {
        self.key.hash_one(old)
    }

    fn record_id(&self, old: u64, ids: &RecordIds) -> u64 {
        ids.get(&old).copied().unwrap_or_else(|| self.id(&old))
    }

    /// The arguments serve only to tell steps apart, so one word for the step takes their place.
    fn command(&mut self, words: &[Text], step: u32) -> Vec<Text> {
        let step = format!("step-{}", letters(step as usize)).into();
        program(words).map_or(Vec::new(), |program| vec![self.names.program(&program), step])
    }

    fn run(&mut self, run: &Run, job_id: Text, command: Vec<Text>, ids: &RecordIds) -> Run {
        let RunInfo { id, job_id: _, uid: _, command: _, directory, mpi, ranks, mounts: _ } = &run.info;
        let (id, directory) = (self.id(id), self.names.path(directory));
        let info = RunInfo {
            id,
            job_id,
            uid: UID,
            command,
            directory,
            mpi: *mpi,
            ranks: *ranks,
            mounts: Vec::new(),
        };
        let (mut copy, mut mounts) = (Run::new(info, run.schema.clone()), BTreeSet::new());
        for record in run.records() {
            let mount = run.info.mount_of(record.file_name());
            mounts.extend(mount.map(|Mount { point, fs_type }| (point, fs_type)));
            copy.add_record(&self.record(&record, ids));
        }
        for (point, fs_type) in mounts {
            copy.info
                .mounts
                .push(Mount { point: self.names.path(point), fs_type: self.names.fs_type(fs_type) });
        }
        for Traced { rank, thread, mut event } in run.events() {
            event.record = self.record_id(event.record, ids);
            copy.push_event(&Traced { rank, thread, event });
            copy.compact();
        }
        copy.facts = run.facts.iter().filter_map(|fact| self.fact(fact)).collect();
        copy.processes = run.processes.iter().map(|process| self.process(process.clone())).collect();
        copy.striping = run.striping.iter().map(|file| self.striping(file)).collect();
        copy
    }

    /// With no counters yet.
    fn renamed(&mut self, record: &Record) -> Record {
        let is_label =
            matches!(record.kind, Kind::Standard | Kind::Condensed) && public_words::is_label(&record.name);
        let file = if is_label { record.name.clone() } else { self.names.path(record.file_name()) };
        let mut copy = match record.member_name() {
            Some(member) if !is_label => {
                Record::of_member(record.layer, record.rank, &file, &self.names.path(member))
            }
            _ => Record::new(record.layer, record.rank, file),
        };
        copy.kind = record.kind;
        copy
    }

    fn record(&mut self, record: &Record, ids: &RecordIds) -> Record {
        let mut copy = self.renamed(record);
        for &(counter, value) in record.values() {
            match counter.definition().map(|definition| definition.unit) {
                // A dataset has its file's new id already.
                Some(Unit::Id) if copy.get(counter) != 0 => {}
                Some(Unit::Id) if record.measured(counter).is_some() => {
                    copy.set(counter, self.record_id(value as u64, ids) as i64)
                }
                Some(_) => copy.set(counter, value),
                // A later version's counter may be an id.
                None => {}
            }
        }
        copy
    }

    fn process(&mut self, process: Process) -> Process {
        #[rustfmt::skip]
        let Process {
            id, host, regions, stacks: _,
            rank: _, pid: _, parent_pid: _, start: _, end: _, ending: _, totals: _, threads: _, heatmaps: _,
            excluded: _, unnamed: _, kernel: _, seen: _, dropped_events: _, resources: _, signal: _,
        } = &process;
        let (stacks, regions) =
            (Stacks::default(), regions.iter().map(|region| self.region(region)).collect());
        Process { id: self.id(id), host: self.names.host(host), stacks, regions, ..process }
    }

    fn striping(&mut self, Striping { id: _, rank, name, components }: &Striping) -> Striping {
        let name = self.names.path(name);
        let components = components.iter().map(|component| {
            let Component {
                pool,
                stripe_size: _,
                pattern: _,
                flags: _,
                start: _,
                end: _,
                mirror: _,
                targets: _,
            } = component;
            Component { pool: self.names.word(pool), ..component.clone() }
        });
        Striping { id: Record::id_of(&name), rank: *rank, name, components: components.collect() }
    }
}
