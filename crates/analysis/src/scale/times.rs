//! Splits a run's time in I/O among layers and groups of files, so that no moment counts twice.

use std::collections::BTreeMap;

use iotrace_counters::{Counter, Layer, Totals};

use crate::fold::TemporaryNames;
use crate::profile::FilePattern;
use crate::{FileGroups, Folding, Job, seconds};

/// Estimated seconds of run time.
#[derive(Default)]
pub(super) struct TimeSplit {
    /// A layer's time is without that of the layers beneath it, so a slow disk is not blamed on HDF5.
    pub(super) layers: BTreeMap<String, f64>,
    pub(super) files: BTreeMap<String, f64>,
}

impl TimeSplit {
    pub(super) fn of(job: &Job) -> Self {
        let folding = Folding::with_temporaries(job.runs(), TemporaryNames::All);
        let mut files = BTreeMap::<String, Vec<Totals>>::new();
        for group in FileGroups::by_key(job, |_| true, |first| folding.portable(first)) {
            let mut totals = group.totals();
            if !job.measures(group.layer(), Counter::F_NESTED_TIME) {
                // With no word on nesting, all calls on a file that a higher layer uses are taken to be its.
                totals.nested_nanos = totals.nanos();
            }
            let pattern = FilePattern { name: folding.portable(&group.merged), layer: group.layer() };
            totals.add_to(files.entry(pattern.file().to_owned()).or_default());
        }
        let (mut times, concurrency) = (Self::default(), job.concurrency());
        for (file, layers) in files {
            for totals in &layers {
                let own = seconds::of(totals.nanos()) * own_share(totals.layer, &layers) / concurrency;
                *times.layers.entry(totals.layer.library().to_owned()).or_default() += own;
                *times.files.entry(file.clone()).or_default() += own;
            }
        }
        times
    }
}

/// How much of the time that a file spent on a layer's level was not spent on the next level down.
fn own_share(layer: Layer, layers: &[Totals]) -> f64 {
    let sum = |at, nanos: fn(&Totals) -> i64| -> f64 {
        let on_level = layers.iter().filter(|totals| totals.layer.level() == at);
        on_level.map(|totals| nanos(totals) as f64).sum()
    };
    let next_down = layers.iter().map(|totals| totals.layer.level()).filter(|&at| at < layer.level()).max();
    let beneath = next_down.map_or(0.0, |at| sum(at, |totals| totals.nested_nanos));
    (1.0 - beneath / sum(layer.level(), Totals::nanos).max(1.0)).max(0.0)
}
