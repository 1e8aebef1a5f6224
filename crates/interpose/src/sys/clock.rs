//! The clock that calls are timed by: the cycle counter where it is steady, else the kernel's.
//!
//! Counters hold ticks. The rate is measured against the kernel's clock, ever more exactly as the process ages.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use iotrace_counters::NANOS_PER_SECOND;
use iotrace_live::system;
use rustix::time::ClockId;

use super::arch;

// Relaxed: these are set before tracing starts, which is published by the process's phase.
static COUNTS_CYCLES: AtomicBool = AtomicBool::new(false);
static FIRST_TICKS: AtomicI64 = AtomicI64::new(0);
static FIRST_NANOS: AtomicI64 = AtomicI64::new(0);

/// A baseline this long gives the first rate an error of about a thousandth. Start-up takes this long anyway.
const SHORTEST_BASELINE_NANOS: i64 = 40_000;

static HAS_VDSO: AtomicBool = AtomicBool::new(false);

/// To read the kernel's clocks without a system call, rustix first calls `dlsym`, which no wrapper may do.
pub(crate) fn find_vdso() {
    system::nanos(ClockId::Monotonic);
    HAS_VDSO.store(true, Relaxed);
}

#[allow(unsafe_code)]
pub(crate) fn nanos(clock: ClockId) -> i64 {
    if HAS_VDSO.load(Relaxed) {
        return system::nanos(clock);
    }
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: there is room for the answer. With these clocks the call can't fail.
    unsafe { libc::syscall(libc::SYS_clock_gettime, clock as libc::c_long, &raw mut time) };
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

pub(crate) fn start(allow_cycles: bool) {
    if allow_cycles && arch::has_steady_cycles() {
        COUNTS_CYCLES.store(true, Relaxed);
        let (ticks, time) = moment(ClockId::Monotonic);
        FIRST_TICKS.store(ticks, Relaxed);
        FIRST_NANOS.store(time, Relaxed);
    }
}

/// Whether [`now`] is [`arch::cycles`].
#[inline(always)]
fn counts_cycles() -> bool {
    COUNTS_CYCLES.load(Relaxed)
}

#[inline(always)]
pub(crate) fn now() -> i64 {
    reader()()
}

/// [`now`], with the choice of clock made once.
#[inline(always)]
pub(crate) fn reader() -> impl Fn() -> i64 {
    let counts_cycles = counts_cycles();
    move || if counts_cycles { arch::cycles() } else { kernel_now() }
}

#[cold]
fn kernel_now() -> i64 {
    nanos(ClockId::Monotonic)
}

/// The same moment in ticks and on one of the kernel's clocks. The best of a few tries, in case of a preemption.
pub(crate) fn moment(clock: ClockId) -> (i64, i64) {
    let attempt = |_| {
        let (before, time, after) = (now(), nanos(clock), now());
        (after - before, before + (after - before) / 2, time)
    };
    let (_, ticks, time) = [(); 3].map(attempt).into_iter().min().unwrap_or_default();
    (ticks, time)
}

pub(crate) fn nanos_per_tick() -> f64 {
    if !counts_cycles() {
        return 1.0;
    }
    // Bounded, since a sandbox may hold the kernel's clock still.
    let mut moments = (0..10_000).map(|_| moment(ClockId::Monotonic));
    let baseline = moments.find(|(_, time)| time - FIRST_NANOS.load(Relaxed) >= SHORTEST_BASELINE_NANOS);
    baseline.map_or(1.0, |(ticks, time)| {
        (time - FIRST_NANOS.load(Relaxed)) as f64 / (ticks - FIRST_TICKS.load(Relaxed)).max(1) as f64
    })
}
