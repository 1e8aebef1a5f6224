//! What is written is read back, and damage is never silent.

use iotrace_counters::trace::Event;
use iotrace_counters::{Counter, Definition, Direction, Kind, Layer, Rank, Record, Text};
use iotrace_logfmt::{Fact, Log, Process, ReadError, Run, RunInfo, Schema, Traced, topic};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn record() -> impl Strategy<Value = Record> {
    let counters: Vec<_> = Definition::ALL.iter().flat_map(|definition| definition.members.iter()).collect();
    let identity = (select(&Layer::BUILT_IN[..]), any::<Option<u32>>(), 0..4_u8, any::<Option<u64>>());
    let names = (vec(any::<u8>(), 0..300), any::<Option<[u8; 3]>>());
    (identity, names, vec((select(counters), any::<i64>()), 0..40)).prop_map(
        |(identity, (file, member), values)| {
            let (layer, rank, kind, id) = identity;
            let rank = rank.map_or(Rank::All, Rank::One);
            let mut record = match member {
                Some(member) => Record::of_member(layer, rank, &file, &member),
                None => Record::new(layer, rank, Text(file)),
            };
            (record.kind, record.id) = (Kind::from_number(kind).unwrap(), id.unwrap_or(record.id));
            values.into_iter().for_each(|(counter, value)| record.set(counter, value));
            record
        },
    )
}

/// Each record differs from the one before it in a few counters, so that most of it is not stored again.
fn similar_records() -> impl Strategy<Value = Vec<Record>> {
    let change = (any::<prop::sample::Index>(), 0..2_u16, prop_oneof![-1..2_i64, any::<i64>()]);
    (record(), vec(vec(change, 0..4), 1..40)).prop_map(|(mut record, steps)| {
        let change_and_copy = |changes: Vec<(prop::sample::Index, u16, i64)>| {
            for (at, step, value) in changes {
                record.set(Counter::OPENS, 1);
                let counter = Counter(at.get(record.values()).0.0 + step);
                record.set(counter, if counter.definition().is_some() { value } else { 0 });
            }
            record.clone()
        };
        steps.into_iter().map(change_and_copy).collect()
    })
}

fn event() -> impl Strategy<Value = Traced> {
    let kinds = (0..2_u32, select(&Layer::BUILT_IN[..]), select(&Direction::BOTH[..]), 0..3_u64);
    (kinds, any::<(Option<i64>, i64, i64, i64)>()).prop_map(|(kinds, (offset, length, start, end))| {
        let (thread, layer, direction, record) = kinds;
        Traced { rank: 0, thread, event: Event { layer, direction, record, offset, length, start, end } }
    })
}

fn run_of(process: u64, records: &[Record], events: &[Traced]) -> Run {
    let info =
        RunInfo { id: 7, job_id: "job".into(), command: vec!["app".into()], ranks: 1, ..RunInfo::default() };
    let mut run = Run::new(info, Schema::current(Layer::BUILT_IN));
    run.processes.push(Process { id: process, host: "node".into(), ..Process::default() });
    run.facts.insert(Fact::new(topic::VERSION, "MPI", "4.1"));
    records.iter().for_each(|record| run.push_record(record));
    events.iter().for_each(|event| run.push_event(event));
    run
}

fn bytes_of(run: &Run) -> Vec<u8> {
    let mut bytes = Vec::new();
    Log::from(run.clone()).write(&mut bytes).unwrap();
    bytes
}

fn numbered(count: i64) -> Vec<Record> {
    let record = |number| {
        let mut record = Record::new(Layer::POSIX, Rank::One(0), format!("/data/{number}"));
        record.set(Counter::BYTES_READ, number);
        record
    };
    (0..count).map(record).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn logs_round_trip(records in prop_oneof![vec(record(), 0..40), similar_records()], events in vec(event(), 0..40)) {
        let written = run_of(1, &records, &events);
        let log = Log::from_bytes(&bytes_of(&written)).unwrap();
        let [read] = &log.runs[..] else { panic!("{} runs", log.runs.len()) };
        assert_eq!(log.damage, []);
        assert_eq!((&read.info, &read.schema), (&written.info, &written.schema));
        assert_eq!((&read.facts, &read.processes), (&written.facts, &written.processes));
        assert_eq!(read.records().collect::<Vec<_>>(), records);
        assert_eq!(read.events().map(|traced| traced.event).collect::<Vec<_>>(), events.iter().map(|traced| traced.event).collect::<Vec<_>>());
    }

    #[test]
    fn a_changed_byte_or_a_cut_is_noticed(records in vec(record(), 1..20), at: prop::sample::Index, flip in 1..=255_u8) {
        let mut bytes = bytes_of(&run_of(1, &records, &[]));
        let at = at.index(bytes.len());
        assert!(Log::from_bytes(&bytes[..at]).map_or(true, |log| !log.damage.is_empty()));
        bytes[at] ^= flip;
        if let Ok(log) = Log::from_bytes(&bytes) {
            assert_ne!(log.damage, []);
            assert!(log.runs[0].records().all(|record| records.contains(&record)));
        }
    }
}

#[test]
fn a_damaged_section_costs_only_itself() {
    let mut bytes = bytes_of(&run_of(1, &numbered(60_000), &[]));
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let log = Log::from_bytes(&bytes).unwrap();
    assert_eq!(log.damage.len(), 1);
    assert!((30_000..60_000).contains(&log.runs[0].records().count()));
}

#[test]
fn joined_logs_count_each_process_once() {
    let [first, second] = [1, 2].map(|process| bytes_of(&run_of(process, &numbered(3), &[])));
    let log = Log::from_bytes(&[&first[..], &second, &first].concat()).unwrap();
    assert_eq!((log.runs.len(), log.damage.len()), (1, 0));
    assert_eq!((log.runs[0].processes.len(), log.runs[0].records().count()), (2, 6));
}

#[test]
fn unreadable_files_are_told_apart() {
    assert!(matches!(Log::from_bytes(b""), Err(ReadError::Empty)));
    assert!(matches!(Log::from_bytes(b"#!/bin/sh\necho hello"), Err(ReadError::Foreign)));
    assert!(matches!(Log::from_bytes(b"\x89IOTRACE\x09\0\0\0"), Err(ReadError::Newer(9))));
}
