//! Puts the parts of runs into Darshan's modules: one record per name and rank, under Darshan's ids.

use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Counter, Heatmap, Layer, Rank, Record};
use iotrace_logfmt::{Run, Striping};

use super::describe::ranks_of;
use super::ordered_events::OrderedEvents;
use crate::hash::id_of;
use crate::job::Job;
use crate::layout::{self, Layout};
use crate::module::Module;
use crate::names::Names;
use crate::region::RegionWriter;
use crate::seconds::Origin;
use crate::{dxt, heatmap, lustre};

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub(super) names: Names,
    origin: Origin,
    /// Darshan's id for each of ours.
    ids: HashMap<u64, u64>,
    /// By layer, rank in the log and id.
    records: BTreeMap<(Layer, i64, u64), (Record, &'a Run)>,
    /// By layer, rank and id: the reads and the writes.
    traces: BTreeMap<(Layer, u32, u64), [OrderedEvents; 2]>,
    hosts: HashMap<u32, &'a [u8]>,
    heatmaps: BTreeMap<(u32, Layer), Heatmap>,
    /// Each with its rank in the log.
    striping: Vec<(&'a Striping, i64)>,
}

impl<'a> Contents<'a> {
    pub(super) fn of(runs: &[&'a Run], job: &Job) -> Self {
        let mut contents = Self { origin: Origin(job.start), ..Self::default() };
        let mut first_rank = 0u32;
        for run in runs {
            // Darshan's reader aborts on a rank that the job does not have.
            let place = move |rank: u32| first_rank.saturating_add(rank).min(job.ranks - 1);
            contents.add_records(run, place);
            contents.add_processes(run, place, job.end.unwrap_or(job.start));
            contents.add_events(run, place);
            for file in &run.striping {
                contents.names.insert(file.id, &file.name);
                let rank = u32::try_from(file.rank).map_or(-1, |rank| place(rank).into());
                contents.striping.push((file, rank));
            }
            first_rank = first_rank.saturating_add(ranks_of(run));
        }
        contents
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &[u8]> {
        self.records.values().map(|(record, _)| record.file_name())
    }

    /// Enters a name, and returns its id in the log. An id that is not our hash is Darshan's already.
    fn name(&mut self, id: u64, name: &[u8]) -> u64 {
        let theirs = if id == Record::id_of(name) { id_of(name) } else { id };
        self.ids.insert(id, theirs);
        self.names.insert(theirs, name);
        theirs
    }

    fn add_records(&mut self, run: &'a Run, place: impl Fn(u32) -> u32) {
        for record in
            run.records_where(|record| record.layer.columns().first().is_some_and(|first| first.in_darshan))
        {
            let id = self.name(record.id, &record.name);
            let file = record.get(Counter::FILE_REC_ID) as u64;
            if record.member_len > 0 && file != 0 {
                self.name(file, record.file_name());
            }
            let rank = match record.rank {
                Rank::All => -1,
                Rank::One(rank) => place(rank).into(),
            };
            let entry = self.records.entry((record.layer, rank, id));
            entry.and_modify(|(earlier, _)| earlier.merge(&record)).or_insert((record, run));
        }
    }

    fn add_processes(&mut self, run: &'a Run, place: impl Fn(u32) -> u32, end: i64) {
        // PyDarshan needs all heatmaps on one grid. A log of Darshan's keeps its own.
        let theirs = run.processes.iter().find_map(|process| process.heatmaps.first());
        let theirs =
            theirs.filter(|first| run.is_from_darshan() && first.read.len() <= Heatmap::DARSHAN_BINS);
        let start = self.origin.0;
        let grid = |layer| match theirs {
            Some(first) => Heatmap::grid(layer, start, first.bin_nanos, first.read.len()),
            None => Heatmap::darshan_grid(layer, start, end),
        };
        let wanted =
            |map: &&Heatmap| heatmap::LAYERS.contains(&map.layer) && (theirs.is_some() || !map.is_idle());
        for process in &run.processes {
            let rank = place(process.rank);
            self.hosts.insert(rank, &process.host);
            for map in process.heatmaps.iter().filter(wanted) {
                let (id, name) = heatmap::identity(map.layer);
                self.names.insert(id, name.as_bytes());
                self.heatmaps.entry((rank, map.layer)).or_insert_with(|| grid(map.layer)).add(map);
            }
        }
    }

    fn add_events(&mut self, run: &Run, place: impl Fn(u32) -> u32) {
        for traced in run.events().filter(|traced| matches!(traced.event.layer, Layer::POSIX | Layer::MPI_IO))
        {
            // Darshan's tools drop or misprint a record without a name.
            let Some(&record) = self.ids.get(&traced.event.record) else { continue };
            let both = self.traces.entry((traced.event.layer, place(traced.rank), record)).or_default();
            both[traced.event.direction as usize].push(traced.event);
        }
    }

    /// Returns the module's version.
    pub(super) fn encode(&self, module: Module, region: &mut RegionWriter) -> u32 {
        match module {
            Module::Counters(layer) => self.encode_records(layer, region),
            Module::Dxt(layer) => self.encode_traces(layer, region),
            Module::Heatmap => {
                self.heatmaps.iter().for_each(|(&(rank, _), map)| heatmap::encode(map, rank, region));
                heatmap::VERSION
            }
            Module::Lustre => {
                self.striping.iter().for_each(|&(file, rank)| lustre::encode(file, rank, region));
                lustre::VERSION
            }
            Module::Context(_) | Module::Storage(_) | Module::Unknown(_) => 0,
        }
    }

    fn encode_records(&self, layer: Layer, region: &mut RegionWriter) -> u32 {
        let version = layout::current_version(layer);
        let layout = Layout::of(layer, version);
        for (&(_, rank, id), (record, run)) in self.records.iter().filter(|(key, _)| key.0 == layer) {
            region.words([id as i64, rank]);
            region.words(layout.encode(self.origin, |counter| {
                let value = run.measured(record, counter)?;
                let is_id = matches!(counter, Counter::FILE_REC_ID | Counter::RENAMED_FROM);
                Some(is_id.then(|| self.ids.get(&(value as u64))).flatten().map_or(value, |&id| id as i64))
            }));
            region.end_record();
        }
        version
    }

    fn encode_traces(&self, layer: Layer, region: &mut RegionWriter) -> u32 {
        for (&(_, rank, id), [reads, writes]) in self.traces.iter().filter(|(key, _)| key.0 == layer) {
            let host = self.hosts.get(&rank).copied().unwrap_or_default();
            let events = ([writes.count, reads.count], writes.iter().chain(reads.iter()));
            dxt::encode((id, rank), host, events, self.origin, region);
        }
        dxt::version(layer)
    }
}
