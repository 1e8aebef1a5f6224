//! When a thread takes its stack: each time that it has spent another interval in the calls that the program made.

use std::cell::Cell;

use iotrace_counters::{Activity, Layer};

use super::{Entry, State};

/// A process with less I/O than this is sampled only by chance, so that a script of short commands pays little.
const FIRST_INTERVAL_NANOS: f64 = 500_000.0;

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
}

impl Countdown {
    pub(super) fn new(state: &State, tid: u32) -> Self {
        let interval = state.ticks_in(FIRST_INTERVAL_NANOS).max(1);
        let random = Cell::new(state.options.id ^ u64::from(tid));
        let countdown = Self { left: Cell::new(i64::MAX), interval: Cell::new(interval), random };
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
            self.sample(activity);
        }
    }

    /// Charges all the intervals that ended within this call. If that fails, the thread's next call gets them.
    #[cold]
    #[inline(never)]
    fn sample(self, activity: Activity) {
        let countdown = &self.writer.countdown;
        let (overdue, interval) = (countdown.left.get().saturating_neg(), countdown.interval.get());
        if let Some(next) = self.charge_stack(activity, (overdue / interval + 1).saturating_mul(interval)) {
            // The jitter keeps samples from falling in step with a loop.
            let gap = next - next / 4 + countdown.random_below(next / 2);
            let part_gone = (overdue % interval) as f64 / interval as f64;
            countdown.interval.set(next.max(1));
            countdown.left.set(gap - (part_gone * next as f64) as i64);
        }
    }

    /// Makes sure that the stack of an `mmap` is known. It stands for the reads that page faults will make.
    pub fn note_mapping_stack(self) {
        if !self.is_nested {
            self.charge_stack(Activity::Read, 1);
        }
    }

    fn charge_stack(self, activity: Activity, ticks: i64) -> Option<i64> {
        let state = self.writer.state;
        let sample = Sample { activity, layer: self.layer, record: self.cached.id.get(), ticks };
        state.options.sampler?.charge_stack(state, sample)
    }
}
