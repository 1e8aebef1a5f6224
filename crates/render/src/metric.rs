//! The values of metrics, and how they moved, in words.

use iotrace_analysis::Measure;
use iotrace_analysis::profile::Metric;
use iotrace_counters::NANOS_PER_SECOND;

use crate::units;

pub(crate) fn amount(metric: Metric, value: f64) -> String {
    match metric.measure() {
        Measure::Count => units::count(value as i64),
        Measure::Bytes => units::bytes(value as i64),
        Measure::Seconds => seconds(value),
        Measure::Share => units::percent(value),
        Measure::Factor => format!("{value:.2}×"),
    }
}

pub(crate) fn seconds(seconds: f64) -> String {
    units::duration((seconds * NANOS_PER_SECOND as f64).round() as i64)
}

/// `+25%`, `512× more`, `3.0× less`, `-100 points`.
pub(crate) fn movement(metric: Metric, before: f64, after: f64) -> String {
    let times = |factor: f64| {
        if factor < 9.95 { format!("{factor:.1}") } else { units::count(factor.round() as i64) }
    };
    let sign = if after > before { '+' } else { '-' };
    match after / before {
        _ if before == after => String::new(),
        _ if metric.measure() == Measure::Share => {
            format!("{sign}{}", units::percent((after - before).abs()).replace('%', " points"))
        }
        _ if before == 0.0 || after == 0.0 => format!("{sign}{}", amount(metric, (after - before).abs())),
        factor @ 2.0.. => format!("{}× more", times(factor)),
        factor @ ..=0.5 => format!("{}× less", times(1.0 / factor)),
        factor => format!("{sign}{}", units::percent((factor - 1.0).abs())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn movements_read_in_both_directions() {
        let writes =
            [(100.0, 125.0), (100.0, 80.0), (12.0, 24_576.0), (30.0, 10.0), (0.0, 1024.0), (7.0, 7.0)];
        assert_eq!(
            writes.map(|(before, after)| movement(Metric::Writes, before, after)),
            ["+25%", "-20%", "2,048× more", "3.0× less", "+1,024", ""]
        );
        assert_eq!(movement(Metric::CollectiveWrites, 1.0, 0.0), "-100 points");
    }
}
