//! Takes a thread's stack when the state asks for it. One thread does so at a time, and none waits for its turn.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use iotrace_live::state::{Sample, Sampler, StackTable, State};

use crate::sys::arch::{self, Position};
use crate::sys::stack_walk::StackWalker;
use crate::sys::{clock, own_stack, signals};

/// A `dlclose` waits this many times a tenth of a millisecond for a walk, which takes microseconds once it runs.
const MOST_WAITS: usize = 10_000;

/// How many times `dlclose` has returned.
static UNLOADINGS: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub(crate) struct StackSampler {
    // SeqCst for these two: of a walk and an unloading that start together, at least one sees the other.
    is_busy: AtomicBool,
    /// Calls of `dlclose` in progress. A fork child, which lacks their threads, has a new sampler.
    unloading: AtomicU32,
    /// A sample ran out of memory or panicked, which may have left `tables` half changed.
    is_broken: AtomicBool,
    /// Made by the first sample.
    tables: UnsafeCell<Option<Box<Tables>>>,
}

// SAFETY: only the thread that set `is_busy` touches `tables`.
unsafe impl Sync for StackSampler {}

struct Tables {
    stacks: StackTable,
    walker: StackWalker,
    /// [`UNLOADINGS`] when the walker was made.
    unloadings: u64,
}

impl Sampler for StackSampler {
    #[inline(never)]
    fn charge_stack(&self, state: &'static State, sample: Sample) -> Option<i64> {
        if self.is_broken.load(Relaxed) {
            return Some(i64::MAX / 2);
        }
        if self.is_busy.load(Relaxed) || self.unloading.load(Relaxed) != 0 {
            return None;
        }
        let (position, start) = (arch::position(), clock::now());
        // Signals stay blocked until the turn is given back, so no handler can jump out with it.
        signals::blocked(|| {
            if self.is_busy.swap(true, SeqCst) {
                return None;
            }
            let mut interval = None;
            if self.unloading.load(SeqCst) == 0 && !self.is_broken.load(Relaxed) {
                // SAFETY: it is this thread's turn, `position` is of this function, and a `dlclose` now waits,
                // unless this thread is kept from running for a whole second.
                let sample = || unsafe { self.sample(state, sample, position, start) };
                interval = own_stack::run_small_unguarded(sample);
                self.is_broken.store(interval.is_none(), Relaxed);
            }
            self.is_busy.store(false, Release);
            interval
        })
    }
}

impl StackSampler {
    /// # Safety
    /// This thread has set `is_busy`, and the terms of [`StackWalker::walk`] hold.
    unsafe fn sample(&self, state: &'static State, sample: Sample, position: Position, start: i64) -> i64 {
        let unloadings = UNLOADINGS.load(SeqCst);
        let new = || {
            Box::new(Tables { stacks: StackTable::new(state), walker: StackWalker::default(), unloadings })
        };
        // SAFETY: as the caller promises.
        let tables = &mut **unsafe { &mut *self.tables.get() }.get_or_insert_with(new);
        if tables.unloadings != unloadings {
            (tables.walker, tables.unloadings) = (StackWalker::default(), unloadings);
        }
        // SAFETY: as the caller promises.
        let frames = unsafe { tables.walker.walk(position, &mut |frame| tables.stacks.frame(frame)) };
        tables.stacks.charge(&frames, sample);
        tables.stacks.next_interval(clock::now().wrapping_sub(start))
    }

    /// Runs `unload` while no stack is being walked, since a walk reads the objects.
    pub(crate) fn paused<T>(current: Option<&Self>, unload: impl FnOnce() -> T) -> T {
        current.inspect(|sampler| _ = sampler.unloading.fetch_add(1, SeqCst));
        for _ in (0..MOST_WAITS).take_while(|_| current.is_some_and(|sampler| sampler.is_busy.load(SeqCst))) {
            let _ = Duration::from_micros(100).try_into().map(|pause| rustix::thread::nanosleep(&pause));
        }
        let result = unload();
        UNLOADINGS.fetch_add(1, SeqCst);
        current.inspect(|sampler| _ = sampler.unloading.fetch_sub(1, SeqCst));
        result
    }
}
