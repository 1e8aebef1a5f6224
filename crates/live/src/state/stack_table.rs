//! Keeps sampled stacks in the state, each frame and stack once, and sets the pace of sampling.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use iotrace_counters::{Activity, Layer};
use iotrace_logfmt::{Charge, Frame, Stack, Stacks, payload};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::Blob;
use super::plain::{Plain, Word, plain};
use super::{Priority, Sample, State, View};

const FRAME_LABEL: u8 = 5;
const STACK_LABEL: u8 = 6;
/// Frames and stacks take at most this, and at most a sixteenth of the state.
const MOST_BYTES: usize = 2 << 20;
/// The interval doubles with each so many charges.
const CHARGES_PER_DOUBLING: usize = 1024;
const SHORTEST_INTERVAL_NANOS: f64 = 100_000.0;
/// Intervals grow to this many times the cost of a sample.
const COST_FACTOR: i64 = 400;
/// Until then, the I/O time so far has so many intervals: the most that this time pays for, within this range.
const EARLY_COST_NANOS: f64 = 500_000.0;
const EARLY_INTERVALS: (i64, i64) = (10, 100);

plain! {
    16 => pub(super) struct StackCharge {
        /// The stack's number; 0 for an unknown one.
        stack: AtomicU32,
        layer: AtomicU8,
        activity: AtomicU8,
        record: AtomicU64,
        pub(super) ticks: Word,
    }
}

/// The number of a frame in a [`StackTable`].
pub type FrameNumber = u32;

/// It allocates from the heap, and serves one thread at a time.
pub struct StackTable {
    state: &'static State,
    /// Of frames and stacks, by a hash of their content. Numbers start at 1.
    numbers: BTreeMap<u64, u32>,
    charges: BTreeMap<(u32, u64, Layer, u8), &'static StackCharge>,
    bytes_left: usize,
    ticks_charged: i64,
    typical_cost: i64,
}

impl StackTable {
    pub fn new(state: &'static State) -> Self {
        let (numbers, charges) = Default::default();
        let bytes_left = MOST_BYTES.min(state.options.memory / 16);
        Self { state, numbers, charges, bytes_left, ticks_charged: 0, typical_cost: state.ticks_in(4_000.0) }
    }

    /// `None` if the table is full.
    pub fn frame(&mut self, frame: &Frame) -> Option<FrameNumber> {
        self.number(FRAME_LABEL, &payload::encode(frame))
    }

    /// `frames` has the innermost first.
    pub fn charge(&mut self, frames: &[FrameNumber], sample: Sample) {
        let bytes = Vec::from_iter(frames.iter().flat_map(|frame| frame.to_le_bytes()));
        let stack = self.number(STACK_LABEL, &bytes).unwrap_or(0);
        let key = (stack, sample.record, sample.layer, sample.activity as u8);
        let charge = self.charges.get(&key).copied().or_else(|| {
            let charge = self.state.new_charge(stack, sample)?;
            self.charges.insert(key, charge);
            Some(charge)
        });
        charge.inspect(|charge| charge.ticks.add(sample.ticks));
        self.ticks_charged = self.ticks_charged.saturating_add(sample.ticks);
    }

    /// The I/O time until a thread's next sample, after one that took `cost`.
    pub fn next_interval(&mut self, cost: i64) -> i64 {
        // A sample that met new code or was preempted says little of the next.
        let typical = self.typical_cost.max(8);
        self.typical_cost = (7 * typical + cost.clamp(0, 2 * typical)) / 8;
        let shortest = self.state.ticks_in(SHORTEST_INTERVAL_NANOS);
        let early = self.state.ticks_in(EARLY_COST_NANOS) / self.typical_cost.max(1);
        let early = early.clamp(EARLY_INTERVALS.0, EARLY_INTERVALS.1);
        let interval = (self.ticks_charged / early).min(COST_FACTOR * self.typical_cost).max(shortest);
        interval.saturating_mul(1 << (self.charges.len() / CHARGES_PER_DOUBLING).min(24))
    }

    fn number(&mut self, label: u8, content: &[u8]) -> Option<u32> {
        let hash = xxh3_64(content) ^ u64::from(label);
        if let Some(&number) = self.numbers.get(&hash) {
            return Some(number);
        }
        let number = self.numbers.len() as u32 + 1;
        let bytes = [&number.to_le_bytes(), content].concat();
        let words = Blob::words(bytes.len());
        self.bytes_left = self.bytes_left.checked_sub(words.next_multiple_of(8) * 8)?;
        Blob::create(&self.state.arena, self.state.reserve(words, Priority::NewFile)?, label, &bytes)?;
        self.numbers.insert(hash, number);
        Some(number)
    }
}

impl State {
    /// For the calls of the sample's kind, with no time yet.
    pub(super) fn new_charge(&self, stack: u32, sample: Sample) -> Option<&'static StackCharge> {
        let room = self.reserve(StackCharge::WORDS, Priority::NewFile)?;
        let (_, charge) = self.arena.claim::<StackCharge>(room, StackCharge::WORDS)?;
        charge.stack.store(stack, Relaxed);
        charge.record.store(sample.record, Relaxed);
        charge.layer.store(sample.layer.number(), Relaxed);
        charge.activity.store(sample.activity as u8, Relaxed);
        Some(charge)
    }
}

impl<'a> View<'a> {
    pub fn stacks(self, rank: u32) -> Stacks {
        let (mut frames, mut indexes) = (Vec::new(), BTreeMap::new());
        for (number, content) in self.numbered(FRAME_LABEL) {
            indexes.insert(number, frames.len() as u32);
            frames.push(payload::decode(content).unwrap_or_default());
        }
        let stack = |(number, content): (u32, &[u8])| {
            let numbers = content.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number));
            let frames = numbers.map_while(|number| indexes.get(&number).copied()).collect();
            (number, Stack { frames, charges: Vec::new() })
        };
        let mut stacks: BTreeMap<_, _> = self.numbered(STACK_LABEL).map(stack).collect();
        for (_, charge, _) in self.arena.all::<StackCharge>() {
            let layer = Layer::BUILT_IN.get(usize::from(charge.layer.load(Relaxed)));
            let activity = Activity::ALL.get(usize::from(charge.activity.load(Relaxed)));
            if let (Some(&layer), Some(&activity), ticks @ 1..) = (layer, activity, charge.ticks.get()) {
                let (record, nanos) = (charge.record.load(Relaxed), self.nanos(ticks).max(1));
                let stack = stacks.entry(charge.stack.load(Relaxed)).or_default();
                stack.charges.push(Charge { activity, layer, record, rank: rank.into(), nanos });
            }
        }
        let stacks = Vec::from_iter(stacks.into_values().filter(|stack| !stack.charges.is_empty()));
        if stacks.is_empty() { Stacks::default() } else { Stacks::merged(&[Stacks { frames, stacks }]) }
    }

    fn numbered(self, label: u8) -> impl Iterator<Item = (u32, &'a [u8])> {
        self.kept(label)
            .filter_map(<[u8]>::split_first_chunk)
            .map(|(&number, rest)| (u32::from_le_bytes(number), rest))
    }
}
