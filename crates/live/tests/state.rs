//! What the live state makes of calls, against a direct calculation. No library is preloaded here.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use iotrace_counters::{Counter, Direction, Kind, Layer, Rank, Record, Totals, latency_bin, size_bin};
use iotrace_live::state::{
    Access, Decoded, File, Location, Memory, Options, Sample, Sampler, Span, StackTable, State, Writer,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BLOCK: i64 = 4096;

struct Heap;

impl Memory for Heap {
    fn segment(&self, _offset: u64, bytes: usize) -> Option<&'static [AtomicU64]> {
        self.scratch(bytes / 8)
    }

    fn scratch(&self, words: usize) -> Option<&'static [AtomicU64]> {
        Some(Vec::leak((0..words).map(|_| AtomicU64::new(0)).collect()))
    }
}

/// A tick is a nanosecond.
fn state(memory: usize) -> &'static State {
    sampled_state(memory, None)
}

fn sampled_state(memory: usize, sampler: Option<&'static dyn Sampler>) -> &'static State {
    let options = Options {
        id: 1,
        memory,
        page_size: 4096,
        trace: true,
        origin: (0, 0),
        nanos_per_tick: || 1.0,
        sampler,
    };
    Box::leak(Box::new(State::new(&Heap, options).unwrap()))
}

fn file(writer: &Writer, name: &str) -> &'static File {
    let file = writer.file(name.as_bytes(), 0, || Some(Kind::File)).unwrap();
    file.set_alignment(BLOCK);
    file
}

fn access(direction: Direction, offset: i64, bytes: i64, span: Span) -> Access {
    Access { direction, bytes, span: Some(span), location: Some(Location { offset, buffer: 0 }) }
}

fn write_during(writer: &Writer, file: &'static File, bytes: i64, span: Span) {
    writer.entry(file, Layer::POSIX, false).data(access(Direction::Write, 0, bytes, span));
}

fn write(writer: &Writer, file: &'static File, bytes: i64) {
    write_during(writer, file, bytes, Span { start: 1, end: 2 });
}

fn records(state: &State) -> Vec<Record> {
    let mut records = Vec::new();
    state.view().records(Rank::One(0), |_, _| {}, |record| records.push(record.clone()));
    records
}

fn top_four(values: impl Iterator<Item = i64>) -> Vec<(i64, i64)> {
    let mut counts = BTreeMap::new();
    values.filter(|&value| value > 0).for_each(|value| *counts.entry(value).or_insert(0) += 1);
    let mut top: Vec<_> = counts.into_iter().map(|(value, count)| (count, value)).collect();
    top.sort_unstable_by(|a, b| b.cmp(a));
    top.into_iter().take(4).collect()
}

/// Most calls are short, and many repeat.
fn step() -> impl Strategy<Value = ((i64, u32, u32, bool), usize)> {
    let (gap, duration) = (prop_oneof![Just(0), -8..20_i64], prop_oneof![3 => 0..15_u32, 1 => 0..34_u32]);
    ((gap, 0..31_u32, duration, any::<bool>()), prop_oneof![9 => Just(1), 1 => 2..80_usize])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Each step is a gap, a size, a duration, whether the calls are nested, and how many they are. There are at most
    /// 32 distinct sizes and gaps.
    #[test]
    fn counters_match_a_direct_calculation(steps in prop::collection::vec(step(), 1..600)) {
        let calls = steps.into_iter().flat_map(|(call, times)| std::iter::repeat_n(call, times));
        let state = state(16 << 20);
        let writer = Writer::new(state, 1);
        let file = file(&writer, "/data");
        let (mut end, mut now, mut made) = (1 << 30, 1, Vec::new());
        for (gap, size, duration, nested) in calls {
            let (gap, bytes, nanos) = (gap * 512, (1_i64 << size) - 1, 1_i64 << duration);
            let span = Span { start: now, end: now + nanos };
            writer.entry(file, Layer::POSIX, nested).data(access(Direction::Read, end + gap, bytes, span));
            made.push((gap, end + gap, bytes, nanos, nested));
            (end, now) = (end + gap + bytes, now + nanos);
        }

        let [record] = &records(state)[..] else { panic!("not one record") };
        let (gaps, sizes) = (|| made.iter().skip(1).map(|call| call.0), || made.iter().map(|call| call.2));
        let nested = || made.iter().filter(|call| call.4);
        let expected = [
            (Counter::READS, made.len() as i64),
            (Counter::BYTES_READ, sizes().sum()),
            (Counter::CONSEC_READS, gaps().filter(|&gap| gap == 0).count() as i64),
            (Counter::SEQ_READS, gaps().filter(|&gap| gap >= 0).count() as i64),
            (Counter::FILE_NOT_ALIGNED, made.iter().filter(|call| call.1 % BLOCK != 0).count() as i64),
            (Counter::MAX_BYTE_READ, made.iter().filter(|call| call.2 > 0).map(|call| call.1 + call.2 - 1).max().unwrap_or(0)),
            (Counter::NESTED_READS, nested().count() as i64),
            (Counter::NESTED_BYTES_READ, nested().map(|call| call.2).sum()),
            (Counter::F_NESTED_TIME, nested().map(|call| call.3).sum()),
            (Counter::F_READ_TIME, now - 1),
            (Counter::F_MAX_READ_TIME, made.iter().map(|call| call.3).max().unwrap()),
        ];
        assert_eq!(expected.map(|(counter, _)| (counter, record.get(counter))), expected);
        for (bin, counter) in Counter::SIZE_READ.iter().enumerate() {
            assert_eq!(record.get(counter), sizes().filter(|&size| size_bin(size) == bin).count() as i64);
        }
        for (bin, counter) in Counter::LATENCY_READ.iter().enumerate() {
            assert_eq!(record.get(counter), made.iter().filter(|call| latency_bin(call.3) == bin).count() as i64);
        }
        assert_eq!(record.accesses().map(|top| (top.count, top.value)).collect::<Vec<_>>(), top_four(sizes()));
        assert_eq!(record.strides().map(|top| (top.count, top.value)).collect::<Vec<_>>(), top_four(gaps()));
        assert_eq!(state.view().heatmaps().iter().flat_map(|map| &map.read).sum::<i64>(), sizes().sum());
        let events = state.view().events().map(|(_, event)| (event.offset, event.length, event.end - event.start));
        assert!(events.eq(made.iter().map(|call| (Some(call.1), call.2, call.3))));
    }
}

/// Around the edges of the bins of size and latency, and of blocks.
fn amount() -> impl Strategy<Value = i64> {
    let edges = prop::sample::select(&[1, 100, 1000, 1024, BLOCK, 10_000, 1 << 20, 1 << 40][..]);
    (edges, -1..=1_i64).prop_map(|(edge, step)| edge + step)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Two files get the same calls, and one of them a counter that no brief holds.
    #[test]
    fn a_brief_says_what_the_whole_record_would(
        calls in prop::collection::vec((0..3, amount()), 0..5),
        only in prop::option::of((any::<bool>(), amount(), amount(), amount(), 0..3_usize)),
        knows_blocks: bool,
    ) {
        let state = state(1 << 18);
        let writer = Writer::new(state, 1);
        for name in ["/brief", "/whole"] {
            let file = if knows_blocks { file(&writer, name) } else { writer.file(name.as_bytes(), 0, || Some(Kind::File)).unwrap() };
            let entry = writer.entry(file, Layer::POSIX, false);
            entry.count(Counter::SEEKS, (name == "/whole").into());
            if let Some((writes, offset, bytes, ticks, buffer)) = only {
                let access = access(Direction::BOTH[usize::from(writes)], offset, bytes, Span { start: 7, end: 7 + ticks });
                entry.data(Access { location: Some(Location { offset, buffer }), ..access });
            }
            for &(call, ticks) in &calls {
                let span = Span { start: 1 + ticks, end: 1 + 2 * ticks };
                match call {
                    0 => (entry.open(span), entry.count(Counter::MODE, 0o640)).0,
                    1 => entry.close(span),
                    _ => (entry.meta(span), entry.count(Counter::STATS, 1)).0,
                }
            }
        }
        let [filled, mut whole] = records(state).try_into().unwrap();
        whole.set(Counter::SEEKS, 0);
        assert_eq!(filled.values(), whole.values());

        let mut briefs = Vec::new();
        state.view().decode(Rank::One(0), |decoded| {
            if let Decoded::Brief { name, brief, .. } = decoded {
                briefs.push((name.to_vec(), brief.totals(), brief.end()));
            }
        });
        let ends = [Counter::F_OPEN_END_TIMESTAMP, Counter::F_CLOSE_END_TIMESTAMP, Direction::Read.end(), Direction::Write.end()];
        let end = ends.map(|end| whole.get(end)).into_iter().max().unwrap();
        let is_brief = whole.get(Counter::OPENS) <= 1 && whole.get(Counter::CLOSES) <= 1;
        assert_eq!(briefs, Vec::from_iter(is_brief.then(|| (b"/brief".to_vec(), Totals::of(&whole), end))));
    }
}

/// A first access is stored in a form of its own until a second one comes.
#[test]
fn a_first_access_counts_the_same_whatever_follows_it() {
    let first = Location { offset: 100, buffer: 1 };
    let first =
        Access { location: Some(first), ..access(Direction::Read, 0, 50, Span { start: 10, end: 20_010 }) };
    let next = |direction| Some(access(direction, 150, 0, Span { start: 30_000, end: 30_000 }));
    for (reopens, second, reads, consecutive, switches) in [
        (false, None, 1, 0, 0),
        (false, next(Direction::Read), 2, 1, 0),
        (true, next(Direction::Read), 2, 0, 0),
        (false, next(Direction::Write), 1, 0, 1),
    ] {
        let state = state(1 << 20);
        let writer = Writer::new(state, 1);
        let entry = writer.entry(file(&writer, "/data"), Layer::POSIX, false);
        entry.data(first);
        if reopens {
            entry.open(Span { start: 25_000, end: 26_000 });
        }
        second.inspect(|&second| entry.data(second));

        let expected = [
            (Counter::READS, reads),
            (Counter::CONSEC_READS, consecutive),
            (Counter::RW_SWITCHES, switches),
            (Counter::BYTES_READ, 50),
            (Counter::MAX_BYTE_READ, 149),
            (Counter::MEM_NOT_ALIGNED, 1),
            (Counter::FILE_NOT_ALIGNED, reads + switches),
            (Counter::F_READ_TIME, 20_000),
            (Counter::F_READ_START_TIMESTAMP, 10),
            (Counter::MAX_READ_TIME_SIZE, 50),
            (Counter::LATENCY_READ.at(2), 1),
            (Counter::SIZE_READ.at(0), reads),
            (Counter::ACCESS_SIZE.at(0), 50),
        ];
        assert_eq!(expected.map(|(counter, _)| (counter, records(state)[0].get(counter))), expected);
        assert_eq!(state.view().heatmaps()[0].read.iter().sum::<i64>(), 50);
        assert_eq!(state.view().events().count() as i64, reads + switches);
    }
}

#[test]
fn records_keep_their_counters_in_order_and_inherit_none() {
    let state = state(1 << 20);
    let writer = Writer::new(state, 1);
    let dataset = writer.file(b"/file.h5:/set", 5, || Some(Kind::File)).unwrap();
    for layer in Layer::BUILT_IN {
        let busy = writer.entry(dataset, layer, false);
        busy.open(Span { start: 1, end: 2 });
        busy.data(access(Direction::Write, 0, 10, Span { start: 3, end: 4 }));
    }
    let idle = file(&writer, "/idle");
    Layer::BUILT_IN
        .into_iter()
        .for_each(|layer| writer.entry(idle, layer, false).meta(Span { start: 5, end: 6 }));

    let records = records(state);
    assert_eq!(records.len(), 2 * Layer::BUILT_IN.len());
    for record in records {
        assert!(record.values().is_sorted_by(|a, b| a.0 < b.0), "{record:?}");
        let is_dataset = record.member_name().is_some();
        let counters = [Counter::OPENS, Counter::WRITES, Counter::FILE_REC_ID];
        assert_eq!(counters.map(|counter| record.get(counter) != 0), [is_dataset; 3], "{record:?}");
    }
}

#[test]
fn a_frequent_size_is_found_among_many_rare_ones() {
    let state = state(1 << 20);
    let writer = Writer::new(state, 1);
    let file = file(&writer, "/data");
    (1..=500).chain([4096; 100]).chain(501..=1000).for_each(|bytes| write(&writer, file, bytes));
    let top = records(state)[0].accesses().next().unwrap();
    assert_eq!((top.value, top.count), (4096, 100));
}

#[test]
fn frequent_sizes_are_found_when_rare_ones_come_between_them() {
    let state = state(1 << 20);
    let writer = Writer::new(state, 1);
    let file = file(&writer, "/data");
    let late = (1001..=4000).flat_map(|rare| [rare, 4096, 4096, 1 << 16]);
    (1..=1000).chain(late).for_each(|bytes| write(&writer, file, bytes));
    let top: Vec<_> = records(state)[0].accesses().take(2).map(|top| (top.value, top.count)).collect();
    assert!(matches!(top[..], [(4096, 5990..=6000), (0x10000, 2990..=3000)]), "{top:?}");
}

#[test]
fn the_four_most_frequent_sizes_outlast_rare_ones_whatever_they_are() {
    for first in (5000..).step_by(997).take(40) {
        let state = state(1 << 20);
        let writer = Writer::new(state, 1);
        let file = file(&writer, "/data");
        let frequent = [first, first + 512, 3 * first, 7 * first + 1];
        let sizes = (1..=1000).flat_map(|rare| frequent.into_iter().chain([rare]));
        sizes.for_each(|bytes| write(&writer, file, bytes));
        let mut top: Vec<_> = records(state)[0].accesses().map(|top| (top.value, top.count)).collect();
        top.sort_unstable();
        assert_eq!(top.iter().map(|top| top.0).collect::<Vec<_>>(), frequent);
        assert!(top.iter().all(|top| (990..=1000).contains(&top.1)), "{top:?}");
    }
}

#[test]
fn racing_threads_give_each_of_many_files_one_record() {
    const FILES: usize = 20_000;
    let state = state(256 << 20);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                let writer = Writer::new(state, thread);
                let numbers = (0..2 * FILES).map(|step| (step + 100 * thread as usize) % FILES);
                numbers.for_each(|number| write(&writer, file(&writer, &format!("/{number}")), 10));
            });
        }
    });
    let records = records(state);
    assert_eq!(records.len(), FILES);
    assert!(records.iter().all(|record| record.get(Counter::WRITES) == 8));
}

#[test]
fn totals_stay_exact_past_the_memory_cap() {
    let state = state(*State::MEMORY.start());
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                let writer = Writer::new(state, thread);
                (0..5000).for_each(|number| write(&writer, file(&writer, &format!("/{number}")), 10));
            });
        }
    });
    let records = records(state);
    let total = |counter| records.iter().map(|record| record.get(counter)).sum::<i64>();
    assert_eq!((total(Counter::WRITES), total(Counter::BYTES_WRITTEN)), (40_000, 400_000));
    assert!(state.view().is_full() && records.iter().any(|record| record.kind == Kind::Condensed));
}

#[test]
fn an_access_that_is_condensed_is_held_against_its_own_files_blocks() {
    let state = state(*State::MEMORY.start());
    let writer = Writer::new(state, 1);
    let (late, span) = (file(&writer, "/late"), Span { start: 1, end: 2 });
    // Names leave room for details, which another layer then uses up.
    let others: Vec<_> = (0..5000).map(|number| file(&writer, &format!("/{number}"))).collect();
    others.iter().for_each(|other| writer.entry(other, Layer::STDIO, false).open(span));
    others[others.len() - 1].set_alignment(1);

    writer.entry(late, Layer::POSIX, false).data(access(Direction::Write, BLOCK / 2, 1, span));
    let record = records(state).into_iter().find(|record| record.layer == Layer::POSIX).unwrap();
    assert_eq!((record.kind, record.get(Counter::FILE_NOT_ALIGNED)), (Kind::Condensed, 1));
}

#[test]
fn a_file_that_got_a_record_keeps_its_later_calls_past_the_memory_cap() {
    let state = state(4 << 20);
    let writer = Writer::new(state, 1);
    for _epoch in 0..3 {
        (0..20_000).for_each(|number| write(&writer, file(&writer, &format!("/{number}")), 10));
    }
    let (condensed, own): (Vec<_>, Vec<_>) =
        records(state).into_iter().partition(|record| record.kind == Kind::Condensed);
    assert!(own.len() > 5000 && own.iter().all(|record| record.get(Counter::WRITES) == 3));
    assert_eq!(condensed[0].get(Counter::WRITES), 3 * (20_000 - own.len() as i64));
}

#[test]
fn overlapping_calls_of_two_threads_are_not_timed_twice() {
    let state = state(1 << 20);
    for (thread, span) in [(1, Span { start: 100, end: 300 }), (2, Span { start: 200, end: 400 })] {
        let writer = Writer::new(state, thread);
        write_during(&writer, file(&writer, "/data"), 10, span);
    }
    assert_eq!(records(state)[0].get(Counter::F_WRITE_TIME), 300);
}

/// Every stack is empty, and takes 4 µs to walk. It refuses calls on the file `refused`.
#[derive(Default)]
struct SteadySampler(Mutex<(Option<StackTable>, i64)>);

impl Sampler for SteadySampler {
    fn charge_stack(&self, state: &'static State, sample: Sample) -> Option<i64> {
        let (table, samples) = &mut *self.0.lock().unwrap();
        let table = table.get_or_insert_with(|| StackTable::new(state));
        (sample.record != Record::id_of(b"refused")).then(|| {
            *samples += 1;
            table.charge(&[], sample);
            table.next_interval(4000)
        })
    }
}

/// Makes each round's calls, and returns the number of samples and the nanoseconds charged to each file.
fn sample_rounds(rounds: usize, calls: impl Fn(usize) -> Vec<(String, i64)>) -> (i64, BTreeMap<u64, i64>) {
    let sampler: &SteadySampler = Box::leak(Box::default());
    let state = sampled_state(64 << 20, Some(sampler));
    let writer = Writer::new(state, 1);
    for (name, nanos) in (0..rounds).flat_map(calls) {
        writer.entry(file(&writer, &name), Layer::POSIX, false).meta(Span { start: 1, end: 1 + nanos });
    }
    let mut charged = BTreeMap::new();
    for charge in state.view().stacks(0).stacks.iter().flat_map(|stack| &stack.charges) {
        *charged.entry(charge.record).or_default() += charge.nanos;
    }
    (sampler.0.lock().unwrap().1, charged)
}

#[test]
fn samples_fall_where_the_time_is_and_take_under_half_a_percent_of_it() {
    for (rounds, calls) in [
        (100_000, [("a", 7_000), ("b", 2_000), ("c", 1_000)]),
        // A round as long as an interval.
        (1000, [("a", 1_120_000), ("b", 320_000), ("c", 160_000)]),
        (300, [("long", 9_000_000), ("tiny", 200), ("c", 1_000_000)]),
        (30, [("refused", 900_000_000), ("tiny", 200), ("c", 100_000_000)]),
    ] {
        let (samples, charged) =
            sample_rounds(rounds, |_| calls.map(|(name, nanos)| (name.into(), nanos)).into());
        let total = (rounds as i64 * calls.iter().map(|call| call.1).sum::<i64>()) as f64;
        assert!(samples as f64 * 4000.0 < 0.005 * total, "{samples} samples");
        for (name, nanos) in calls {
            let found = charged.get(&Record::id_of(name.as_bytes())).copied().unwrap_or(0);
            let error = (found - rounds as i64 * nanos).abs() as f64 / total;
            assert!(error < if name == "tiny" { 0.002 } else { 0.04 }, "{name} is off by {error}");
        }
    }
}

#[test]
fn charges_grow_as_the_logarithm_of_files() {
    let (samples, charged) = sample_rounds(100_000, |round| vec![(round.to_string(), 10_000_000)]);
    assert!(samples < 12 * 1024, "{samples} samples");
    assert!((0.99..1.01).contains(&(charged.values().sum::<i64>() as f64 / 1e12)));
}
