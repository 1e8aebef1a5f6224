//! Numbers with units, as people type them and as baselines write them.

use iotrace_counters::size;
use toml_edit::Value;

const KIB: f64 = 1024.0;
const BINARY_UNITS: [&str; 5] = ["KiB", "MiB", "GiB", "TiB", "PiB"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Count,
    Bytes,
    Seconds,
    /// Between 0 and 1.
    Share,
    /// At least 1.
    Factor,
}

/// `None` unless the value is a number of that measure, and not negative.
pub(crate) fn parse(value: &Value, measure: Measure) -> Option<f64> {
    let (number, unit) = number_and_unit(value)?;
    let amount = match (measure, unit.as_str()) {
        // Rounding makes 33.3% the same number as the share that was written so.
        (Measure::Share, "%") => (number * 1e7).round() / 1e9,
        (Measure::Share, "") if number == 0.0 => 0.0,
        (Measure::Bytes, "") => number,
        (Measure::Bytes, _) => size::parse(value.as_str()?)?,
        (Measure::Count | Measure::Seconds | Measure::Factor, "") | (Measure::Factor, "x" | "×") => number,
        (Measure::Count, "k") => (number * 1e3).round(),
        (Measure::Count, "m") => (number * 1e6).round(),
        (Measure::Seconds, unit) => number * seconds_in(unit)?,
        _ => return None,
    };
    let is_whole =
        !matches!(measure, Measure::Count | Measure::Bytes) || !unit.is_empty() || number.fract() == 0.0;
    (amount.is_finite() && amount >= 0.0 && is_whole).then_some(amount)
}

/// What [`parse`] accepts, for a message.
pub(crate) fn example(measure: Measure) -> &'static str {
    match measure {
        Measure::Count => "a whole number, such as 100",
        Measure::Bytes => "a size, such as 4096 or \"4 MiB\"",
        Measure::Seconds => "a time, such as \"30 s\" or \"2 min\"",
        Measure::Share => "a percentage, such as \"25%\"",
        Measure::Factor => "a factor, such as 1.5",
    }
}

/// Exact, so that a run passes its own baseline with no tolerance.
pub(crate) fn write(amount: f64, measure: Measure) -> Value {
    match measure {
        Measure::Share => format!("{}%", (amount * 1e3).round() / 10.0).into(),
        Measure::Seconds => format!("{amount} s").into(),
        Measure::Factor => amount.into(),
        Measure::Count => grouped(amount as i64),
        Measure::Bytes => {
            let units = BINARY_UNITS.iter().zip(1..).map(|(unit, power)| (amount / KIB.powi(power), unit));
            let whole = units.take_while(|(number, _)| *number >= 1.0 && number.fract() == 0.0).last();
            whole.map_or_else(|| grouped(amount as i64), |(number, unit)| format!("{number} {unit}").into())
        }
    }
}

/// `12_582_912`.
fn grouped(number: i64) -> Value {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join("_").parse().ok().filter(|_| digits.len() > 4).unwrap_or_else(|| number.into())
}

fn number_and_unit(value: &Value) -> Option<(f64, String)> {
    match value {
        Value::Integer(number) => Some((*number.value() as f64, String::new())),
        Value::Float(number) => Some((*number.value(), String::new())),
        _ => size::number_and_unit(value.as_str()?),
    }
}

fn seconds_in(unit: &str) -> Option<f64> {
    match unit {
        "ns" => Some(1e-9),
        "us" | "µs" => Some(1e-6),
        "ms" => Some(1e-3),
        "s" | "sec" | "second" | "seconds" => Some(1.0),
        "m" | "min" | "minute" | "minutes" => Some(60.0),
        "h" | "hour" | "hours" => Some(3600.0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_meant() {
        let size = |text: &str| parse(&text.into(), Measure::Bytes);
        for text in ["4MiB", "4 mib", "4M", "4m", " 4096 KiB ", "4,194,304", "4_194_304 B", "4\u{a0}Mi"] {
            assert_eq!(size(text), Some(4_194_304.0), "{text}");
        }
        assert_eq!(size("4 MB"), Some(4e6));
        assert_eq!(size("1.5k"), Some(1536.0));
        for text in ["", "MiB", "-4M", "1,5 MiB", "1.000,5", "4 MX", "4%", "4 é"] {
            assert_eq!(size(text), None, "{text}");
        }
    }

    #[test]
    fn what_is_written_reads_back_exactly() {
        let sizes = [0.0, 1000.0, 1024.0, 12_583_000.0, 3.0 * KIB.powi(4)].map(|size| (size, Measure::Bytes));
        let shares = (0..=1000).map(|permille| (f64::from(permille) / 1e3, Measure::Share));
        for (amount, measure) in
            shares.chain(sizes).chain([(24_576.0, Measure::Count), (7.98, Measure::Factor)])
        {
            assert_eq!(parse(&write(amount, measure), measure), Some(amount));
        }
        assert_eq!(write(24_576.0, Measure::Count).to_string(), "24_576");
    }
}
