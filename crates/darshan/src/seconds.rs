//! Darshan's times are seconds in floating point; ours are whole nanoseconds.

use iotrace_counters::NANOS_PER_SECOND;

const SCALE: f64 = NANOS_PER_SECOND as f64;

/// Rounding the result to microseconds gives the digits that `printf("%f", seconds)` does.
pub(crate) fn to_nanos(seconds: f64) -> i64 {
    let (whole, fraction) = (seconds.abs().trunc(), seconds.abs().fract());
    let mut nanos = (fraction * SCALE).round() as i64;
    if nanos % 1000 == 500 {
        // Halfway between two microseconds, a second rounding could go the wrong way.
        let excess = fraction.mul_add(SCALE, -nanos as f64);
        let up = if excess == 0.0 { nanos / 1000 % 2 == 1 } else { excess > 0.0 };
        nanos += if up { 1 } else { -1 };
    }
    let nanos = (whole as i64).saturating_mul(NANOS_PER_SECOND).saturating_add(nanos);
    if seconds < 0.0 { -nanos } else { nanos }
}

pub(crate) fn from_nanos(nanos: i64) -> f64 {
    nanos as f64 / SCALE
}

/// The Unix time in nanoseconds that a log's timestamps count from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin(pub(crate) i64);

impl Origin {
    pub(crate) fn absolute(self, seconds: f64) -> i64 {
        self.0.saturating_add(to_nanos(seconds))
    }

    pub(crate) fn relative(self, timestamp: i64) -> f64 {
        from_nanos(timestamp.saturating_sub(self.0))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn six_decimals_survive(whole in 0u32..100_000_000, shift in 0u32..28, micros in 0u32..1_000_000) {
            let whole = f64::from(whole >> shift);
            for seconds in [whole + (f64::from(micros) + 0.5) / 1e6, whole + f64::from(micros % 128) / 128.0] {
                let rounded = (to_nanos(seconds) + 500) / 1000;
                let printed = format!("{}.{:06}", rounded / 1_000_000, rounded % 1_000_000);
                prop_assert_eq!(printed, format!("{seconds:.6}"));
            }
        }
    }
}
