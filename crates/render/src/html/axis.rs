//! Axes with round ticks, and a unit that suits their range.

use iotrace_counters::NANOS_PER_SECOND;

use crate::units;

/// What the values on an axis are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AxisUnit {
    Count,
    Seconds,
    Bytes,
    BytesPerSecond,
    /// 1.0 is 100%.
    Share,
}

impl AxisUnit {
    /// The size and name of the largest unit of which `most` is at least two.
    fn unit(self, most: f64) -> (f64, String) {
        const KIB: f64 = 1024.0;
        let units: &[(f64, &str)] = match self {
            Self::Count => &[(1.0, ""), (1e3, "thousands"), (1e6, "millions"), (1e9, "billions")],
            Self::Seconds => &[(1e-6, "µs"), (1e-3, "ms"), (1.0, "s"), (60.0, "min"), (3600.0, "h")],
            Self::Share => &[(0.01, "%")],
            Self::Bytes | Self::BytesPerSecond => &[
                (1.0, "B"),
                (KIB, "KiB"),
                (KIB * KIB, "MiB"),
                (KIB * KIB * KIB, "GiB"),
                (KIB.powi(4), "TiB"),
            ],
        };
        let (size, name) = units.iter().rfind(|(size, _)| most >= 2.0 * size).unwrap_or(&units[0]);
        (*size, if self == Self::BytesPerSecond { format!("{name}/s") } else { (*name).to_owned() })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(super) title: String,
    pub(super) ticks: Vec<(f64, String)>,
    range: (f64, f64),
    logarithmic: bool,
    measure: AxisUnit,
}

impl Axis {
    /// From 0 to the first round value at or above `most`. The unit is added to the title.
    pub(crate) fn linear(title: &str, measure: AxisUnit, most: f64) -> Self {
        let most = if most.is_normal() && most > 0.0 { most } else { 1.0 };
        let (size, name) = measure.unit(most);
        let step = round_step(most / size).max(if name.is_empty() { 1.0 } else { 0.0 });
        let steps = (most / size / step).ceil() as u32;
        let ticks = (0..=steps).map(|tick| f64::from(tick) * step);
        Self {
            title: if name.is_empty() { title.to_owned() } else { format!("{title} ({name})") },
            ticks: ticks.map(|value| (value * size, short(value))).collect(),
            range: (0.0, f64::from(steps) * step * size),
            logarithmic: false,
            measure,
        }
    }

    /// As [`linear`](Self::linear), but ending exactly at `most`.
    pub(crate) fn up_to(title: &str, measure: AxisUnit, most: f64) -> Self {
        let mut axis = Self::linear(title, measure, most);
        if most > 0.0 {
            axis.range.1 = most;
            axis.ticks.retain(|&(value, _)| value <= most);
        }
        axis
    }

    /// A logarithmic axis with a tick at each of `values`, such as rank counts.
    pub(crate) fn logarithmic(title: &str, values: &[f64]) -> Self {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let most = values.iter().copied().fold(least, f64::max);
        let ticks = values.iter().map(|&value| (value, short(value))).collect();
        Self { logarithmic: true, ..Self::plain(title, ticks, (least / 1.2, most * 1.2)) }
    }

    /// Category `n` spans the values from `n` to `n + 1`. Up to eight of them show their label.
    pub(crate) fn categories(title: &str, labels: Vec<String>) -> Self {
        let count = labels.len();
        let ticks = (0..).map(|index| f64::from(index) + 0.5).zip(labels);
        let ticks = ticks.step_by(count.div_ceil(8).next_power_of_two()).collect();
        Self::plain(title, ticks, (0.0, count.max(1) as f64))
    }

    /// The same, where the heaviest categories show their labels, as far as those keep apart.
    pub(crate) fn weighted_categories(title: &str, labels: Vec<String>, weights: &[f64]) -> Self {
        let mut heaviest = Vec::from_iter((0..).map(|index| f64::from(index) + 0.5).zip(labels).zip(weights));
        heaviest.sort_by(|a, b| b.1.total_cmp(a.1));
        let (count, mut ticks) = (heaviest.len().max(1) as f64, Vec::<(f64, String)>::new());
        for (tick, _) in heaviest {
            if ticks.iter().all(|other| (other.0 - tick.0).abs() >= count / 12.0) {
                ticks.push(tick);
            }
        }
        Self::plain(title, ticks, (0.0, count))
    }

    /// Categories whose borders are labelled, as the bins of a histogram are.
    pub(crate) fn bins(title: &str, edges: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (1..).map(f64::from).zip(edges).collect();
        let count = ticks.len() as f64 + 1.0;
        Self::plain(title, ticks, (0.0, count))
    }

    fn plain(title: &str, ticks: Vec<(f64, String)>, range: (f64, f64)) -> Self {
        Self { title: title.to_owned(), ticks, range, logarithmic: false, measure: AxisUnit::Count }
    }

    /// Where `value` lies, from 0 to 1.
    pub(super) fn position(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.logarithmic { value.ln() } else { value };
        let (from, to) = (scaled(self.range.0), scaled(self.range.1));
        let position = (scaled(value) - from) / (to - from);
        if position.is_nan() { 0.0 } else { position.clamp(0.0, 1.0) }
    }

    /// In the unit that suits `value`, which need not be that of the ticks.
    pub(super) fn describe(&self, value: f64) -> String {
        match self.measure {
            AxisUnit::Count => units::count(value.round() as i64),
            AxisUnit::Seconds => units::duration((value * NANOS_PER_SECOND as f64).round() as i64),
            AxisUnit::Bytes => units::exact_bytes(value as i64),
            AxisUnit::BytesPerSecond => units::rate(value),
            AxisUnit::Share => units::percent(value),
        }
    }

    /// The characters in its longest label.
    pub(super) fn label_width(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0)
    }
}

/// 1, 2 or 5 times a power of ten, such that three to six steps reach `most`.
fn round_step(most: f64) -> f64 {
    let power = 10_f64.powf((most / 6.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|times| times * power)
        .into_iter()
        .find(|step| step * 6.0 >= most)
        .unwrap_or(10.0 * power)
}

fn short(value: f64) -> String {
    format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        let ticks: Vec<_> = axis.ticks.iter().map(|(_, label)| label.as_str()).collect();
        format!("{}: {}", axis.title, ticks.join(" "))
    }

    #[test]
    fn ticks_are_round_and_the_title_carries_the_unit() {
        assert_eq!(labels(&Axis::linear("Time", AxisUnit::Seconds, 0.37)), "Time (ms): 0 100 200 300 400");
        assert_eq!(labels(&Axis::up_to("Time", AxisUnit::Seconds, 0.37)), "Time (ms): 0 100 200 300");
        assert_eq!(labels(&Axis::linear("Rate", AxisUnit::BytesPerSecond, 7e6)), "Rate (MiB/s): 0 2 4 6 8");
        assert_eq!(labels(&Axis::linear("Calls", AxisUnit::Count, 2.0)), "Calls: 0 1 2");
        assert_eq!(labels(&Axis::linear("Share", AxisUnit::Share, f64::NAN)), "Share (%): 0 20 40 60 80 100");
    }

    #[test]
    fn the_heaviest_of_neighbours_keeps_its_label() {
        let weights = Vec::from_iter((0..24).map(|index| f64::from(index == 5)));
        let axis =
            Axis::weighted_categories("Row", (0..24).map(|index| index.to_string()).collect(), &weights);
        assert_eq!(labels(&axis), "Row: 5 0 2 7 9 11 13 15 17 19 21 23");
    }

    #[test]
    fn a_small_value_on_a_long_axis_keeps_its_digits() {
        assert_eq!(Axis::linear("Calls", AxisUnit::Count, 9e6).describe(9.0), "9");
        assert_eq!(Axis::linear("Time", AxisUnit::Seconds, 9e3).describe(2e-5), "20.0 µs");
    }
}
