//! Lets a fix pass that makes more calls in a library so as to spare the file system more.

use std::collections::{BTreeMap, BTreeSet};

use super::{Basis, Change, Check};
use crate::profile::{FilePattern, Metric};

impl Check {
    /// Moves a rise in a higher layer's calls out of the regressions if, on the same file and in the same direction,
    /// the lowest layers gained by a larger factor and lost nothing. Reading frame by frame, not across all frames at
    /// once, is such a trade.
    pub(super) fn allow_trades(&mut self) {
        let is_lowest = |change: &&Change| change.layer.is_some_and(|layer| layer.is_lowest());
        let harmed: BTreeSet<_> =
            self.regressions.iter().filter(is_lowest).map(|change| change.name.clone()).collect();
        let mut gains = BTreeMap::new();
        for change in
            self.improvements.iter().filter(is_lowest).filter(|change| !harmed.contains(&change.name))
        {
            let calls = match change.metric {
                Metric::Reads | Metric::BytesRead => Metric::Reads,
                Metric::Writes | Metric::BytesWritten => Metric::Writes,
                _ => continue,
            };
            let gain = gains.entry((change.name.clone(), calls)).or_insert(0.0);
            *gain = change.weight.max(*gain);
        }
        let is_outweighed = |change: &mut Change| {
            let Some(layer) = change.layer.filter(|layer| !layer.is_lowest()) else { return false };
            let calls = match change.metric {
                Metric::SmallReads => Metric::Reads,
                Metric::SmallWrites => Metric::Writes,
                other => other,
            };
            let file = FilePattern { name: change.name.clone(), layer }.file().to_owned();
            change.basis == Basis::Baseline
                && gains.get(&(file, calls)).is_some_and(|&gain| gain >= change.weight)
        };
        self.trades = self.regressions.extract_if(.., is_outweighed).collect();
    }
}
