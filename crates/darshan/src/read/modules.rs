//! Turns the records of each module into parts of a run.

use iotrace_counters::{Counter, Kind, Layer, Rank, Record, Unit};
use iotrace_logfmt::{Run, RunInfo, Schema, Striping, Traced};

use super::ranks::Ranks;
use crate::dxt::{self, Trace};
use crate::error::Fault;
use crate::header::Slot;
use crate::job::Job;
use crate::layout::{self, Layout};
use crate::module::Module;
use crate::names::Names;
use crate::region::{Budget, Region};
use crate::seconds::Origin;
use crate::{heatmap, lustre};

pub(super) fn is_readable(slot: &Slot) -> bool {
    let newest = match slot.module {
        Module::Counters(layer) => layout::current_version(layer),
        Module::Dxt(layer) => dxt::version(layer) + 1,
        Module::Heatmap => heatmap::VERSION,
        Module::Lustre => lustre::VERSION,
        Module::Context(_) | Module::Storage(_) | Module::Unknown(_) => return false,
    };
    (1..=newest).contains(&slot.version)
}

pub(super) struct Reader<'a> {
    run: Run,
    ranks: Ranks<'a>,
    names: &'a Names,
    budget: &'a Budget,
    origin: Origin,
    empty: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(job: &'a Job, info: RunInfo, names: &'a Names, budget: &'a Budget) -> Self {
        let (run, ranks) = (Run::new(info, Schema::default()), Ranks::new(job, budget));
        Self { run, ranks, names, budget, origin: Origin(job.start), empty: true }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.empty
    }

    pub(super) fn finish(mut self) -> Run {
        self.run.processes = self.ranks.into_processes();
        self.run
    }

    /// Keeps the records before a fault.
    pub(super) fn module(&mut self, slot: &Slot, region: &mut Region) -> Result<(), Fault> {
        match slot.module {
            _ if !is_readable(slot) => Ok(()),
            Module::Counters(layer) => self.counters(layer, slot.version, region),
            Module::Dxt(layer) => self.each(region, |this, region, id, rank| {
                this.trace(Trace::decode(region, (layer, slot.version), id, this.origin)?, one(rank)?)
            }),
            Module::Heatmap => self.each(region, |this, region, id, rank| {
                let heatmap = heatmap::decode(region, id, this.origin)?;
                this.ranks.process(one(rank)?)?.heatmaps.extend(heatmap);
                Ok(())
            }),
            Module::Lustre => self.each(region, |this, region, id, rank| {
                let (components, name) = (lustre::decode(region, slot.version)?, this.names.of(id));
                this.budget.spend(name.len() + size_of::<Striping>())?;
                this.run.striping.push(Striping { id, rank: rank.number(), name, components });
                Ok(())
            }),
            Module::Context(_) | Module::Storage(_) | Module::Unknown(_) => Ok(()),
        }
    }

    /// Reads the id and rank that each record starts with, and leaves the rest of it to `take`.
    fn each(
        &mut self,
        region: &mut Region,
        mut take: impl FnMut(&mut Self, &mut Region, u64, Rank) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while region.has_more()? {
            let [id, rank] = region.array()?;
            let rank = match u32::try_from(rank) {
                Ok(rank) if rank < self.run.info.ranks => Rank::One(rank),
                _ if rank == -1 => Rank::All,
                _ => return Err(Fault::Malformed("a record is of a rank that the job does not have")),
            };
            take(self, region, id as u64, rank)?;
            self.empty = false;
        }
        Ok(())
    }

    fn counters(&mut self, layer: Layer, version: u32, region: &mut Region) -> Result<(), Fault> {
        let layout = Layout::of(layer, version);
        layout.counters().chain([Counter::RANKS]).for_each(|counter| self.run.schema.insert(layer, counter));
        let mut words = Vec::new();
        self.each(region, |this, region, id, rank| {
            words.clear();
            words.extend(region.words(layout.word_count() as i64)?);
            let mut record = Record::new(layer, rank, this.names.of(id));
            // Many records can share one long name.
            this.budget.spend(record.name.len())?;
            (record.id, record.kind) = (id, kind_of(&record.name));
            layout.decode(&words, this.origin, &mut record);
            this.record(record)
        })
    }

    fn record(&mut self, mut record: Record) -> Result<(), Fault> {
        if record.layer.has_members() {
            let file = self.names.get(record.get(Counter::FILE_REC_ID) as u64);
            record.member_len = member_len(&record.name, file.map(|name| &name[..])) as u32;
        }
        if record.rank == Rank::All {
            record.set(Counter::RANKS, self.run.info.ranks.into());
        }
        self.run.info.mpi |= record.rank == Rank::All || record.layer == Layer::MPI_IO;
        let timestamps = record.values().iter().filter(|entry| entry.0.unit() == Some(Unit::Timestamp));
        self.ranks.saw_call_at(timestamps.map(|entry| entry.1).max().unwrap_or(0));
        self.ranks.add(&record)?;
        self.run.push_record(&record);
        Ok(())
    }

    fn trace(&mut self, Trace { host, mut events }: Trace, rank: u32) -> Result<(), Fault> {
        self.ranks.process(rank)?.host = host;
        events.sort_by_key(|&(thread, event)| (thread, event.end));
        for events in events.chunk_by(|a, b| a.0 == b.0) {
            let thread = self.ranks.number_of_thread(rank, events[0].0)?;
            events.iter().for_each(|&(_, event)| self.run.push_event(&Traced { rank, thread, event }));
        }
        Ok(())
    }
}

fn one(rank: Rank) -> Result<u32, Fault> {
    match rank {
        Rank::One(rank) => Ok(rank),
        Rank::All => Err(Fault::Malformed("a record of one rank is marked as shared")),
    }
}

fn kind_of(name: &[u8]) -> Kind {
    match name {
        b"<STDIN>" | b"<STDOUT>" | b"<STDERR>" => Kind::Standard,
        b"<condensed>" => Kind::Condensed,
        _ => Kind::File,
    }
}

/// The length of `:<member>` in `<file>:<member>`. Both may hold colons, and old logs don't name the file.
fn member_len(name: &[u8], file: Option<&[u8]>) -> usize {
    let colon = file
        .filter(|file| name.strip_prefix(*file).is_some_and(|rest| rest.starts_with(b":")))
        .map(<[u8]>::len)
        .or_else(|| name.windows(2).position(|pair| pair == b":/"))
        .or_else(|| name.iter().rposition(|&byte| byte == b':'));
    colon.map_or(0, |at| name.len() - at)
}
