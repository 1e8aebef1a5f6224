//! The amounts of all metrics, for one file or many.

use super::Metric;
use crate::{FileGroupStats, Job};

/// An amount is `None` once any part of it was not measured.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MetricAmounts([Option<i64>; Metric::ALL.len()]);

impl Default for MetricAmounts {
    fn default() -> Self {
        Self([Some(0); Metric::ALL.len()])
    }
}

impl MetricAmounts {
    pub(super) fn of(job: &Job, group: &FileGroupStats) -> Self {
        Self(std::array::from_fn(|index| Metric::ALL[index].amount(job, group)))
    }

    pub(crate) fn add(&mut self, other: &MetricAmounts) {
        for (ours, theirs) in self.0.iter_mut().zip(other.0) {
            *ours = ours.zip(theirs).map(|(ours, theirs)| ours.saturating_add(theirs));
        }
    }

    pub(super) fn clear_name_counts(&mut self) {
        self.0[Metric::Files as usize] = Some(0);
        self.0[Metric::Datasets as usize] = Some(0);
    }

    pub(crate) fn is_measured(&self, metric: Metric) -> bool {
        self.0[metric as usize].is_some()
    }

    /// `None` if it was not measured, or is a ratio with nothing to divide by.
    pub(crate) fn value(&self, metric: Metric) -> Option<f64> {
        let per = metric.per().map_or(Some(1), |per| self.0[per as usize]).filter(|&per| per > 0)?;
        Some(metric.value(self.0[metric as usize]? as f64, per as f64))
    }

    pub(crate) fn has(&self, metric: Metric) -> bool {
        self.value(metric).is_some_and(|value| value > 0.0)
    }

    pub(crate) fn moves_data(&self) -> bool {
        Self::DATA.into_iter().any(|metric| self.has(metric))
    }

    /// A file with none of these was only looked at.
    pub(crate) const DATA: [Metric; 3] = [Metric::Reads, Metric::Writes, Metric::BytesMapped];
}
