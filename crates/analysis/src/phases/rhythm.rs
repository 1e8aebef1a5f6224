//! Whether stretches of I/O make bursts of like size at regular times.

use std::iter::successors;

use super::{Burst, median};

pub(super) const FEWEST_BURSTS: usize = 3;
pub(super) const SMALLEST_BURST_BYTES: i64 = 256 << 10;
/// Calls that are less far apart are a steady stream to anyone who watches the job.
const SHORTEST_PAUSE_NANOS: i64 = 75_000_000;
/// What is this many times smaller or larger than the bursts is other I/O, such as a line of a log or the input.
const OTHER_SIZE_RATIO: i64 = 4;
/// This share of the bursts must be within a factor of two of the usual size, and this share must be on time.
const REGULAR_SHARE: f64 = 0.8;
/// How far from the usual an interval may be. A few intervals agree by chance, so they must agree more closely.
const TOLERANCE_PER_INTERVAL: f64 = 0.025;
const MOST_TOLERANCE: f64 = 0.2;
/// A busy machine delays a program by this much, however short its intervals.
const JITTER_NANOS: i64 = 25_000_000;

/// `spans` are sorted by their starts, and their times may be off by `resolution`.
pub(super) fn bursts(spans: &[Burst], resolution: i64) -> Option<Vec<Burst>> {
    let shortest_pause = SHORTEST_PAUSE_NANOS.max(resolution.saturating_mul(2));
    let mut pauses = Vec::from_iter(pauses(&joined(spans, 0)));
    pauses.sort_unstable();
    // The longest pause may be the one before the first burst. Pauses well under those between bursts lie within one.
    let longest_inner = *pauses.iter().nth_back(1)? / 3;
    let mut tries = successors(Some(longest_inner), |&inner| (inner >= shortest_pause).then_some(inner / 3));
    tries.find_map(|inner| {
        let bursts = of_like_size(joined(spans, inner))?;
        is_regular(&bursts, shortest_pause, resolution).then_some(bursts)
    })
}

/// From each start to the next.
pub(super) fn periods(bursts: &[Burst]) -> impl Iterator<Item = i64> {
    bursts.windows(2).map(|pair| pair[1].start.saturating_sub(pair[0].start))
}

fn pauses(bursts: &[Burst]) -> impl Iterator<Item = i64> {
    bursts.windows(2).map(|pair| pair[1].start.saturating_sub(pair[0].end()))
}

fn joined(spans: &[Burst], longest_inner_pause: i64) -> Vec<Burst> {
    let mut bursts = Vec::<Burst>::new();
    for &span in spans {
        match bursts.last_mut() {
            Some(last) if span.start.saturating_sub(last.end()) <= longest_inner_pause => {
                *last = last.joined(span)
            }
            _ => bursts.push(span),
        }
    }
    bursts
}

fn of_like_size(mut bursts: Vec<Burst>) -> Option<Vec<Burst>> {
    let mut sizes = Vec::from_iter(bursts.iter().map(|burst| burst.bytes));
    sizes.sort_unstable();
    let typical = *sizes.iter().nth_back(FEWEST_BURSTS - 1)?;
    let like = typical / OTHER_SIZE_RATIO..=typical.saturating_mul(OTHER_SIZE_RATIO);
    bursts.retain(|burst| like.contains(&burst.bytes));
    let usual = median(bursts.iter().map(|burst| burst.bytes));
    let near_usual =
        bursts.iter().filter(|burst| (usual / 2..=usual.saturating_mul(2)).contains(&burst.bytes));
    let smaller: f64 = sizes.iter().filter(|&size| size < like.start()).map(|&size| size as f64).sum();
    let stand_out = smaller < usual as f64 * bursts.len() as f64 / 2.0;
    let are_alike = near_usual.count() as f64 >= REGULAR_SHARE * bursts.len() as f64;
    (bursts.len() >= FEWEST_BURSTS && usual >= SMALLEST_BURST_BYTES && stand_out && are_alike)
        .then_some(bursts)
}

/// A program that goes by the clock keeps its period, and one that goes by its work keeps its pauses.
fn is_regular(bursts: &[Burst], shortest_pause: i64, resolution: i64) -> bool {
    let intervals = (bursts.len() - 1) as f64;
    let tolerance = (TOLERANCE_PER_INTERVAL * intervals).min(MOST_TOLERANCE);
    let are_even = |times: Vec<i64>| {
        let usual = median(times.iter().copied());
        let slack = (tolerance * usual as f64).max(resolution.max(JITTER_NANOS) as f64);
        times.iter().filter(|time| time.abs_diff(usual) as f64 <= slack).count() as f64
            >= REGULAR_SHARE * intervals
    };
    let is_idle_enough =
        median(pauses(bursts)) >= shortest_pause.max(median(bursts.iter().map(|burst| burst.nanos)) / 2);
    is_idle_enough && (are_even(pauses(bursts).collect()) || are_even(periods(bursts).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::SECOND;

    /// From triples of the pause before, the seconds taken and the MiB moved.
    fn found(spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Option<Vec<i64>> {
        let mut now = 0;
        let span = |(pause, seconds, size): (f64, f64, f64)| {
            let start = now + (pause * SECOND as f64) as i64;
            now = start + (seconds * SECOND as f64) as i64;
            Burst::new(start, now, (size * f64::from(1 << 20)) as i64)
        };
        let bursts = bursts(&Vec::from_iter(spans.into_iter().map(span)), 0)?;
        Some(bursts.iter().map(|burst| burst.bytes >> 20).collect())
    }

    #[test]
    fn pieces_of_a_burst_are_joined_and_other_io_is_left_out() {
        let checkpoint = [(150.0, 0.0, 0.001), (119.0, 20.0, 60.0), (1.0, 20.0, 40.0)];
        let input = [(0.0, 90.0, 5000.0), (2000.0, 0.0, 0.001)];
        assert_eq!(found(input.into_iter().chain(checkpoint.repeat(5))), Some(vec![100; 5]));
    }

    #[test]
    fn a_slow_burst_breaks_no_rhythm_of_the_clock_or_of_the_work() {
        let (usual, slow) = ((90.0, 10.0, 8.0), (90.0, 60.0, 8.0));
        assert_eq!(found([usual, slow, usual]), Some(vec![8; 3]));
        assert_eq!(found([usual, slow, (40.0, 10.0, 8.0)]), Some(vec![8; 3]));
    }

    #[test]
    fn steady_small_and_few_are_no_bursts() {
        assert_eq!(found([(0.01, 0.001, 8.0)].repeat(500)), None);
        assert_eq!(found([(1.0, 9.0, 8.0)].repeat(50)), None);
        assert_eq!(found([(60.0, 0.1, 0.01)].repeat(50)), None);
        assert_eq!(found([(60.0, 1.0, 8.0)].repeat(2)), None);
    }

    #[test]
    fn random_times_seldom_pass_for_a_rhythm() {
        let mut state = 1_u64;
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            ((state >> 40) + 1) as f64 / f64::from(1 << 24)
        };
        for count in [6, 10, 30, 100] {
            let mut passes = |pause: fn(f64) -> f64| {
                (0..500)
                    .filter(|_| found((0..count).map(|_| (100.0 * pause(random()), 1.0, 8.0))).is_some())
                    .count()
            };
            let passed = [passes(|even| even), passes(|even| -even.ln())];
            assert!(passed.iter().all(|&passed| passed <= 25), "{passed:?} of 500 with {count} bursts");
        }
    }
}
