//! When a thread takes its stack: each time that it has spent another interval in the calls that the program made.

use std::cell::Cell;

use iotrace_counters::{Activity, Layer};

use super::lookup_cache::CachedLookup;
use super::{Entry, State, Writer};

/// A process with less I/O than this is sampled only by chance, so that a script of short commands pays little.
const FIRST_INTERVAL_NANOS: f64 = 500_000.0;
/// If the stack of a call this long can't be taken, its time goes to the unknown stack.
const LONG_CALL_NANOS: f64 = 20_000_000.0;
/// Of a thread. More would fill the table, and so slow the pace of true samples.
const MOST_MAPPINGS: u8 = 16;

/// What the calling thread's stack is to be charged with.
#[derive(Clone, Copy)]
pub struct Sample {
    pub activity: Activity,
    pub layer: Layer,
    pub record: u64,
    pub ticks: i64,
}

pub trait Sampler: Sync {
    /// Returns the next interval in ticks, or `None` if the stack can't be taken just now.
    fn charge_stack(&self, state: &'static State, sample: Sample) -> Option<i64>;
}

pub(super) struct Countdown {
    /// Ticks of I/O until the next sample.
    left: Cell<i64>,
    /// What that sample stands for.
    interval: Cell<i64>,
    random: Cell<u64>,
    mappings_noted: Cell<u8>,
}

impl Countdown {
    pub(super) fn new(state: &State, tid: u32) -> Self {
        let interval = state.ticks_in(FIRST_INTERVAL_NANOS).max(1);
        let random = Cell::new(state.options.id ^ u64::from(tid));
        let countdown = Self {
            left: Cell::new(i64::MAX),
            interval: Cell::new(interval),
            random,
            mappings_noted: Cell::new(0),
        };
        if state.options.sampler.is_some() {
            countdown.left.set(countdown.random_below(interval));
        }
        countdown
    }

    fn random_below(&self, limit: i64) -> i64 {
        self.random.set(xxhash_rust::xxh3::xxh3_64(&self.random.get().to_le_bytes()));
        (self.random.get() % limit.max(1) as u64) as i64
    }
}

impl Entry<'_> {
    /// Counts the time of a call that is inside no other.
    #[inline(always)]
    pub(super) fn count_down(self, activity: Activity, ticks: i64) {
        let left = &self.writer.countdown.left;
        left.set(left.get().wrapping_sub(ticks));
        if left.get() < 0 {
            Self::sample(self.writer, self.cached, self.layer, activity);
        }
    }

    /// Charges all the intervals that ended within this call. A whole entry would be put in memory on every call.
    #[cold]
    #[inline(never)]
    fn sample(writer: &Writer, cached: &CachedLookup, layer: Layer, activity: Activity) {
        let (state, countdown) = (writer.state, &writer.countdown);
        let (overdue, interval) = (countdown.left.get().saturating_neg(), countdown.interval.get());
        // Gaps vary, so that samples don't fall in step with a loop. Of a long call, only the last few need be drawn.
        let mut ended = (overdue / interval - 4).max(0);
        let mut left = ended * interval - overdue;
        while left < 0 {
            (ended, left) = (ended + 1, left + interval / 2 + 1 + countdown.random_below(interval));
        }
        let sample =
            Sample { activity, layer, record: cached.id.get(), ticks: ended.saturating_mul(interval) };
        let next = match state.options.sampler.and_then(|sampler| sampler.charge_stack(state, sample)) {
            Some(next) => next.max(1),
            // The thread's next call gets a short time, which is as likely to go the other way.
            None if overdue < state.ticks_in(LONG_CALL_NANOS) => return,
            None => {
                state.new_charge(0, sample).inspect(|charge| charge.ticks.add(sample.ticks));
                interval
            }
        };
        countdown.interval.set(next);
        countdown.left.set((left as f64 * next as f64 / interval as f64) as i64);
    }

    /// Makes sure that the stack of an `mmap` is known. It stands for the reads that page faults will make.
    pub fn note_mapping_stack(self) {
        let (state, noted) = (self.writer.state, &self.writer.countdown.mappings_noted);
        if let Some(sampler) =
            state.options.sampler.filter(|_| !self.is_nested && noted.get() < MOST_MAPPINGS)
        {
            noted.set(noted.get() + 1);
            let (layer, record) = (self.layer, self.cached.id.get());
            sampler.charge_stack(state, Sample { activity: Activity::Read, layer, record, ticks: 1 });
        }
    }
}
