//! One MPI launch, or one process without MPI.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::mem::take;

use iotrace_counters::{Brief, Counter, Layer, Rank, Record, Text};
use serde::{Deserialize, Serialize};

use crate::events::{EventDecoder, EventEncoder};
use crate::section::{FULL_LEN, Section, kind};
use crate::{Fact, Process, RecordDecoder, RecordEncoder, Schema, Striping, Traced, payload, topic};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunInfo {
    /// The same on all ranks of one launch, and on no other.
    pub id: u64,
    /// The same for all runs of one process tree or scheduler job step.
    pub job_id: Text,
    pub uid: u32,
    pub command: Vec<Text>,
    /// The working directory in which the job's first traced process started.
    pub directory: Text,
    pub mpi: bool,
    /// The size of `MPI_COMM_WORLD`; 1 without MPI.
    pub ranks: u32,
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    pub point: Text,
    pub fs_type: Text,
}

impl RunInfo {
    /// The mount that `path` lies under.
    pub fn mount_of(&self, path: &[u8]) -> Option<&Mount> {
        let holds = |mount: &&Mount| {
            path.strip_prefix(&mount.point[..])
                .is_some_and(|rest| mount.point.ends_with(b"/") || matches!(rest.first(), None | Some(b'/')))
        };
        self.mounts.iter().filter(holds).max_by_key(|mount| mount.point.len())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub info: RunInfo,
    pub schema: Schema,
    pub facts: BTreeSet<Fact>,
    pub processes: Vec<Process>,
    pub striping: Vec<Striping>,
    /// Records, events, and sections of a later version, which are passed on as they are.
    pub(crate) sections: Vec<Section>,
    open_records: RecordEncoder,
    open_events: EventEncoder,
}

impl Run {
    pub fn new(info: RunInfo, schema: Schema) -> Self {
        Self { info, schema, ..Self::default() }
    }

    /// Unix time in nanoseconds at which the first process started. Printed timestamps count from here.
    pub fn start(&self) -> i64 {
        self.processes.iter().map(|process| process.start).min().unwrap_or(0)
    }

    pub fn end(&self) -> i64 {
        self.processes.iter().map(|process| process.end).max().unwrap_or(0)
    }

    pub fn facts_on<'a>(&'a self, topic: &'a str) -> impl Iterator<Item = &'a Fact> {
        self.facts.iter().filter(move |fact| fact.topic == topic)
    }

    /// Whether the run was read from a log in Darshan's format.
    pub fn is_from_darshan(&self) -> bool {
        self.facts_on(topic::DARSHAN).next().is_some()
    }

    /// The value of a counter of one of this run's records; `None` if it was not measured.
    pub fn measured(&self, record: &Record, counter: Counter) -> Option<i64> {
        record.measured(counter).filter(|_| self.schema.measures(record.layer, counter))
    }

    /// Decodes the records, in no promised order. One name may have several in a layer, even on one rank.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.records_where(|_| true)
    }

    /// Faster than filtering [`records`](Self::records): `wanted` sees each before its counters are decoded.
    pub fn records_where(&self, wanted: impl Fn(&Record) -> bool + Copy) -> impl Iterator<Item = Record> {
        let decoders =
            self.payloads(kind::RECORDS, self.open_records.to_payload().into()).map(RecordDecoder::new);
        decoders.flat_map(move |mut decoder| std::iter::from_fn(move || decoder.next_where(wanted)))
    }

    /// Decodes the per-call trace, thread by thread.
    pub fn events(&self) -> impl Iterator<Item = Traced> {
        self.payloads(kind::EVENTS, self.open_events.bytes[..].into()).filter_map(EventDecoder::new).flatten()
    }

    fn payloads<'a>(&'a self, kind: u16, open: Cow<'a, [u8]>) -> impl Iterator<Item = Cow<'a, [u8]>> {
        // The reader keeps only sections that inflate and decode, so nothing is dropped here.
        let closed =
            self.sections.iter().filter(move |section| section.kind == kind).filter_map(Section::raw);
        closed.chain([open])
    }

    pub fn push_record(&mut self, record: &Record) {
        self.open_records.push(record);
        self.close_full_records();
    }

    /// As [`push_record`](Self::push_record), and compresses the records when they are many.
    pub fn add_record(&mut self, record: &Record) {
        self.push_record(record);
        self.compact();
    }

    pub fn push_brief(&mut self, name: &[u8], rank: Rank, brief: &Brief) {
        self.open_records.push_brief(name, rank, brief);
        self.close_full_records();
    }

    #[inline]
    fn close_full_records(&mut self) {
        if self.open_records.len() >= FULL_LEN {
            self.close_records();
        }
    }

    /// Events pack best when those of one thread are pushed together.
    pub fn push_event(&mut self, traced: &Traced) {
        if !self.open_events.takes(traced) || self.open_events.bytes.len() >= FULL_LEN {
            self.close_events();
        }
        self.open_events.push(traced);
    }

    /// Deflates the section that filled last. Called after each push, it keeps a large run small in memory.
    pub fn compact(&mut self) {
        if let Some(section) = self.sections.last_mut() {
            section.deflate();
        }
    }

    fn close_records(&mut self) {
        self.sections.extend(take(&mut self.open_records).to_section());
    }

    fn close_events(&mut self) {
        let bytes = take(&mut self.open_events).bytes;
        self.sections.extend((!bytes.is_empty()).then(|| Section::new(kind::EVENTS, bytes)));
    }

    /// Moves the records into a run that has nothing else, but for those known to be of a process that is `spared`.
    pub fn split_off_records(&mut self, spared: impl Fn(u64) -> bool) -> Run {
        self.close_records();
        let is_taken =
            |section: &mut Section| section.kind == kind::RECORDS && !section.process.is_some_and(&spared);
        let sections = self.sections.extract_if(.., is_taken).collect();
        Self { sections, ..Self::default() }
    }

    /// The [key](crate::record_key) of each record. No counter is decoded.
    pub fn record_keys(&self) -> Vec<[u8; 8]> {
        let mut keys = Vec::new();
        for payload in self.payloads(kind::RECORDS, self.open_records.to_payload().into()) {
            each_name(&payload, |record, _| keys.push(crate::record_key(record)));
        }
        keys
    }

    /// Moves the records that are `wanted` to `take`. The others stay as they were stored, and so briefs stay short.
    pub fn take_records(&mut self, wanted: impl Fn(&Record) -> bool, mut take: impl FnMut(&Record)) {
        for section in self.split_off_records(|_| false).sections {
            let payload = section.raw().unwrap_or_default();
            if RecordDecoder::new(&payload).next_where(&wanted).is_none() {
                self.sections.push(section);
                continue;
            }
            each_name(&payload, |record, decoder| {
                let is_wanted = wanted(record);
                if let Some(brief) = decoder.brief().filter(|_| !is_wanted) {
                    self.push_brief(&record.name, record.rank, brief);
                    return self.compact();
                }
                decoder.fill(record);
                if is_wanted { take(record) } else { self.add_record(record) }
            });
        }
    }

    /// In a run of one process, notes that all sections are that one's, which lasts through a [join](Self::join).
    pub(crate) fn attribute_sections(&mut self) {
        self.close_records();
        self.close_events();
        if let [only] = &self.processes[..] {
            self.sections.iter_mut().for_each(|section| section.process = Some(only.id));
        }
    }

    pub(crate) fn is_divisible(&self) -> bool {
        self.sections.iter().all(|section| section.process.is_some())
    }

    /// Only for a run that [is divisible](Self::is_divisible).
    pub(crate) fn remove_processes(&mut self, is_unwanted: impl Fn(u64) -> bool) {
        self.processes.retain(|process| !is_unwanted(process.id));
        self.sections.retain(|section| !section.process.is_some_and(&is_unwanted));
    }

    /// Adds other processes of the same run.
    pub(crate) fn join(&mut self, mut other: Run) {
        other.close_records();
        other.close_events();
        if self.info.ranks < other.info.ranks {
            self.info = other.info;
        }
        self.schema.extend(&other.schema);
        self.facts.extend(other.facts);
        self.processes.append(&mut other.processes);
        self.striping.append(&mut other.striping);
        self.sections.append(&mut other.sections);
    }

    /// Writes the sections that one rank can write for all: the run's description and schema.
    pub fn write_description(&self, out: &mut impl Write) -> io::Result<()> {
        Section::new(kind::RUN, payload::encode(&self.info)).write(self.info.id, out)?;
        Section::new(kind::SCHEMA, self.schema.encode()).write(self.info.id, out)
    }

    /// Writes the facts, processes, records and events. Those of several ranks may follow each other.
    pub fn write_data(&self, out: &mut impl Write) -> io::Result<()> {
        let id = self.info.id;
        write_list(kind::FACTS, id, &self.facts, out)?;
        write_list(kind::PROCESSES, id, &self.processes, out)?;
        write_list(kind::STRIPING, id, &self.striping, out)?;
        let events = &self.open_events.bytes;
        let events = (!events.is_empty()).then(|| Section::new(kind::EVENTS, events.clone()));
        let open = [self.open_records.to_section(), events];
        self.sections.iter().chain(open.iter().flatten()).try_for_each(|section| section.write(id, out))
    }
}

/// `visit` gets each record of a payload without its counters, in memory that serves them all.
fn each_name(payload: &[u8], mut visit: impl FnMut(&mut Record, &RecordDecoder<&[u8]>)) {
    let (mut decoder, mut record) = (RecordDecoder::new(payload), Record::new(Layer::POSIX, Rank::All, ""));
    while decoder.next_name(&mut record) {
        visit(&mut record, &decoder);
    }
}

fn write_list<T: Serialize>(
    kind: u16,
    run: u64,
    items: impl IntoIterator<Item = T>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut items = items.into_iter().peekable();
    let mut raw = Vec::new();
    while let Some(item) = items.next() {
        payload::append_item(&item, &mut raw);
        if raw.len() >= FULL_LEN || items.peek().is_none() {
            Section::new(kind, take(&mut raw)).write(run, out)?;
        }
    }
    Ok(())
}
