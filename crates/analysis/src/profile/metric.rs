//! What baselines, budgets and diffs measure. Each metric is declared once, in the table below.

use iotrace_counters::{Counter, Direction, Layer, NANOS_PER_SECOND, open_flags, size_bin};
use serde::{Serialize, Serializer};

use crate::layers::is_buffered;
use crate::{FileGroupStats, Job, Measure, failures};
use Direction::{Read, Write};

/// A request of at most this size is small. It is an edge of the size histogram.
const SMALL_BYTES: i64 = 100 << 10;

/// Which layers have a metric.
type LayerTest = fn(Layer) -> bool;

const ALL: LayerTest = |_| true;
const DATA: LayerTest = |layer| layer.has(Counter::READS);
const PARALLEL: LayerTest = |layer| layer.has(Counter::COLL_BYTES_READ);
const AMPLIFYING: LayerTest = |layer| DATA(layer) && layer.has(Counter::INNER_BYTES_READ);

struct Spec {
    key: &'static str,
    label: &'static str,
    measure: Measure,
    layers: LayerTest,
    /// The metric that the amount is divided by.
    per: Option<Metric>,
    /// A group's amount; `None` if its log did not measure that.
    amount: fn(&Job, &FileGroupStats) -> Option<i64>,
}

macro_rules! metrics {
    ($($name:ident $key:literal $label:literal: $measure:ident $(per $per:ident)?, $layers:expr, $amount:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Metric {
            $($name,)*
        }

        impl Metric {
            pub(crate) const ALL: &[Metric] = &[$(Self::$name,)*];
        }

        const SPECS: &[Spec] = &[$(Spec {
            key: $key,
            label: $label,
            measure: Measure::$measure,
            layers: $layers,
            per: [$(Some(Metric::$per),)? None][0],
            amount: $amount,
        },)*];
    };
}

metrics! {
    Files "files" "files": Count, |layer| !layer.has_members(), |_, group| Some(group.files);
    Datasets "datasets" "datasets": Count, Layer::has_members, |_, group| Some(group.files);
    Opens "opens" "opens": Count, ALL, |job, group| any_of(job, group, [Counter::OPENS, Counter::CREATES]);
    Reads "reads" "reads": Count, DATA, |job, group| group.measured(job, Counter::READS);
    BytesRead "bytes_read" "bytes read": Bytes, DATA, |job, group| group.measured(job, Counter::BYTES_READ);
    SmallReads "small_read_share" "share of small reads": Share per Reads, DATA,
        |job, group| small(job, group, Read);
    CollectiveReads "collective_read_share" "share read collectively": Share per BytesRead, PARALLEL,
        |job, group| group.measured(job, Read.collective_bytes());
    ReadAmplification "read_amplification" "read amplification": Factor per BytesRead, AMPLIFYING,
        |job, group| group.measured(job, Read.inner_bytes());
    UnbufferedReads "unbuffered_read_share" "share of reads past the buffer": Share per Reads, is_buffered,
        |job, group| group.measured(job, Counter::KERNEL_READS);
    Writes "writes" "writes": Count, DATA, |job, group| group.measured(job, Counter::WRITES);
    BytesWritten "bytes_written" "bytes written": Bytes, DATA,
        |job, group| group.measured(job, Counter::BYTES_WRITTEN);
    SmallWrites "small_write_share" "share of small writes": Share per Writes, DATA,
        |job, group| small(job, group, Write);
    CollectiveWrites "collective_write_share" "share written collectively": Share per BytesWritten, PARALLEL,
        |job, group| group.measured(job, Write.collective_bytes());
    WriteAmplification "write_amplification" "write amplification": Factor per BytesWritten, AMPLIFYING,
        |job, group| group.measured(job, Write.inner_bytes());
    UnbufferedWrites "unbuffered_write_share" "share of writes past the buffer": Share per Writes, is_buffered,
        |job, group| group.measured(job, Counter::KERNEL_WRITES);
    SynchronousWrites "synchronous_write_share" "share of writes with O_SYNC": Share per Writes,
        |layer| layer.has(Counter::OPEN_FLAGS), synchronous_writes;
    BytesMapped "bytes_mapped" "bytes mapped": Bytes, |layer| layer.has(Counter::MAPPED_BYTES),
        |job, group| group.measured(job, Counter::MAPPED_BYTES);
    Syncs "syncs" "syncs and flushes": Count, |layer| layer.has(Counter::F_SYNC_TIME),
        |job, group| any_of(job, group, [Counter::FSYNCS, Counter::FDSYNCS, Counter::SYNCS, Counter::FLUSHES]);
    MetadataCalls "metadata_calls" "metadata calls": Count, ALL, metadata_calls;
    IndependentReads "independent_reads" "independent reads": Count, PARALLEL,
        |job, group| group.measured(job, Counter::INDEP_READS);
    IndependentWrites "independent_writes" "independent writes": Count, PARALLEL,
        |job, group| group.measured(job, Counter::INDEP_WRITES);
    FailedCalls "failed_calls" "failed calls": Count, ALL, |job, group| any_of(job, group, failures::counters());
    IoTime "io_time" "time in I/O": Seconds, ALL, |_, group| Some(group.totals().nanos());
    RunTime "run_time" "run time": Seconds, |_| false, |_, _| None;
}

impl Metric {
    /// Its name in baselines and JSON.
    pub(crate) fn key(self) -> &'static str {
        self.spec().key
    }

    /// Its name in prose.
    pub fn label(self) -> &'static str {
        self.spec().label
    }

    pub fn measure(self) -> Measure {
        self.spec().measure
    }

    pub(crate) fn of(layer: Layer) -> impl Iterator<Item = Metric> {
        Self::ALL.iter().copied().filter(move |metric| metric.is_in(layer))
    }

    pub(crate) fn is_in(self, layer: Layer) -> bool {
        (self.spec().layers)(layer)
    }

    pub(crate) fn per(self) -> Option<Metric> {
        self.spec().per
    }

    /// Whether baselines hold it unasked. The rest vary between runs, or repeat what a share says.
    pub(crate) fn is_recorded(self) -> bool {
        self <= Self::MetadataCalls
    }

    /// Whether it counts the members of a series.
    pub(crate) fn counts_names(self) -> bool {
        matches!(self, Self::Files | Self::Datasets)
    }

    /// Whether more is better, so that a limit is a floor.
    pub fn is_benefit(self) -> bool {
        matches!(self, Self::CollectiveReads | Self::CollectiveWrites)
    }

    /// The value that a baseline leaves unsaid.
    pub(crate) fn neutral(self) -> f64 {
        if self.counts_names() || self.measure() == Measure::Factor { 1.0 } else { 0.0 }
    }

    pub(super) fn amount(self, job: &Job, group: &FileGroupStats) -> Option<i64> {
        if self.is_in(group.layer()) { (self.spec().amount)(job, group) } else { Some(0) }
    }

    /// Ratios are rounded as baselines write them, so that a run equals its own baseline.
    pub(super) fn value(self, amount: f64, per: f64) -> f64 {
        match self.measure() {
            Measure::Count | Measure::Bytes => amount,
            Measure::Seconds => amount / NANOS_PER_SECOND as f64,
            Measure::Share => ((amount / per).clamp(0.0, 1.0) * 1e3).round() / 1e3,
            // Below 1 means only that a cache deferred the work or that a filter shrank it.
            Measure::Factor => ((amount / per).max(1.0) * 1e2).round() / 1e2,
        }
    }

    fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.key())
    }
}

/// The sum of those of `counters` that the group's layer and log have.
fn any_of(job: &Job, group: &FileGroupStats, counters: impl IntoIterator<Item = Counter>) -> Option<i64> {
    counters.into_iter().filter_map(|counter| group.measured(job, counter)).reduce(i64::saturating_add)
}

fn small(job: &Job, group: &FileGroupStats, direction: Direction) -> Option<i64> {
    any_of(job, group, direction.sizes().iter().take(size_bin(SMALL_BYTES) + 1))
}

fn synchronous_writes(job: &Job, group: &FileGroupStats) -> Option<i64> {
    let is_synchronous = group.measured(job, Counter::OPEN_FLAGS)? & open_flags::DATA_SYNC != 0;
    Some(if is_synchronous { group.merged.get(Counter::WRITES) } else { 0 })
}

/// Without `readdir`, which follows whatever else lies in a folder, and views, which collective I/O needs.
fn metadata_calls(job: &Job, group: &FileGroupStats) -> Option<i64> {
    let all = group.measured(job, Counter::META_CALLS)?;
    Some(all.saturating_sub(group.merged.sum([Counter::READDIRS, Counter::VIEWS])).max(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_is_in_the_docs() {
        let page = include_str!("../../../../docs/baseline.md");
        for metric in Metric::ALL {
            assert!(page.contains(&format!("`{}`", metric.key())), "{metric:?}");
        }
    }
}
