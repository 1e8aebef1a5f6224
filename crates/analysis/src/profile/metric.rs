//! What baselines, budgets and diffs measure. Each metric is declared once, in the table below.

use iotrace_counters::{Counter, Direction, Layer, NANOS_PER_SECOND, Record, Totals, size_bin};
use iotrace_logfmt::Run;
use serde::{Serialize, Serializer};

use crate::layers::OF_DATASETS;
use crate::{Measure, failures};
use Direction::{Read, Write};
use Layer::{H5d, H5f, MpiIo, PnetcdfFile, PnetcdfVar, Posix, Stdio};

/// A request of at most this size is small. It is an edge of the size histogram.
const SMALL_BYTES: i64 = 100 << 10;

const ALL: &[Layer] = &Layer::ALL;
const FILES: &[Layer] = &[Posix, Stdio, MpiIo, H5f, PnetcdfFile];
const DATA: &[Layer] = &[Posix, Stdio, MpiIo, H5d, PnetcdfVar];
const PARALLEL: &[Layer] = &[MpiIo, H5d, PnetcdfVar];

struct Spec {
    key: &'static str,
    label: &'static str,
    measure: Measure,
    layers: &'static [Layer],
    /// The metric that the amount is divided by.
    per: Option<Metric>,
    /// What one record adds; `None` if its log did not measure that.
    amount: fn(&Run, &Record) -> Option<i64>,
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
    Files "files" "files": Count, FILES, |_, _| Some(1);
    Datasets "datasets" "datasets": Count, OF_DATASETS, |_, _| Some(1);
    Opens "opens" "opens": Count, ALL, |run, record| any_of(run, record, [Counter::OPENS, Counter::CREATES]);
    Reads "reads" "reads": Count, DATA, |run, record| run.measured(record, Counter::READS);
    BytesRead "bytes_read" "bytes read": Bytes, DATA, |run, record| run.measured(record, Counter::BYTES_READ);
    SmallReads "small_read_share" "share of small reads": Share per Reads, DATA,
        |run, record| small(run, record, Read);
    CollectiveReads "collective_read_share" "share read collectively": Share per BytesRead, PARALLEL,
        |run, record| run.measured(record, Read.collective_bytes());
    ReadAmplification "read_amplification" "read amplification": Factor per BytesRead, PARALLEL,
        |run, record| run.measured(record, Read.inner_bytes());
    Writes "writes" "writes": Count, DATA, |run, record| run.measured(record, Counter::WRITES);
    BytesWritten "bytes_written" "bytes written": Bytes, DATA,
        |run, record| run.measured(record, Counter::BYTES_WRITTEN);
    SmallWrites "small_write_share" "share of small writes": Share per Writes, DATA,
        |run, record| small(run, record, Write);
    CollectiveWrites "collective_write_share" "share written collectively": Share per BytesWritten, PARALLEL,
        |run, record| run.measured(record, Write.collective_bytes());
    WriteAmplification "write_amplification" "write amplification": Factor per BytesWritten, PARALLEL,
        |run, record| run.measured(record, Write.inner_bytes());
    BytesMapped "bytes_mapped" "bytes mapped": Bytes, &[Posix],
        |run, record| run.measured(record, Counter::MAPPED_BYTES);
    Syncs "syncs" "syncs and flushes": Count, &[Posix, Stdio, MpiIo, H5f, H5d, PnetcdfFile],
        |run, record| any_of(run, record, [Counter::FSYNCS, Counter::FDSYNCS, Counter::SYNCS, Counter::FLUSHES]);
    MetadataCalls "metadata_calls" "metadata calls": Count, ALL, metadata_calls;
    IndependentReads "independent_reads" "independent reads": Count, PARALLEL,
        |run, record| run.measured(record, Counter::INDEP_READS);
    IndependentWrites "independent_writes" "independent writes": Count, PARALLEL,
        |run, record| run.measured(record, Counter::INDEP_WRITES);
    FailedCalls "failed_calls" "failed calls": Count, ALL, |run, record| any_of(run, record, failures::counters());
    IoTime "io_time" "time in I/O": Seconds, ALL, |_, record| Some(Totals::of(record).nanos());
    RunTime "run_time" "run time": Seconds, &[], |_, _| None;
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
        self.spec().layers.contains(&layer)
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

    pub(super) fn amount(self, run: &Run, record: &Record) -> Option<i64> {
        if self.is_in(record.layer) { (self.spec().amount)(run, record) } else { Some(0) }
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

/// The sum of those of `counters` that the record's layer and log have.
fn any_of(run: &Run, record: &Record, counters: impl IntoIterator<Item = Counter>) -> Option<i64> {
    counters.into_iter().filter_map(|counter| run.measured(record, counter)).reduce(i64::saturating_add)
}

fn small(run: &Run, record: &Record, direction: Direction) -> Option<i64> {
    any_of(run, record, direction.sizes().iter().take(size_bin(SMALL_BYTES) + 1))
}

/// Without `readdir`, which follows whatever else lies in a folder, and views, which collective I/O needs.
fn metadata_calls(run: &Run, record: &Record) -> Option<i64> {
    let all = run.measured(record, Counter::META_CALLS)?;
    Some(all.saturating_sub(record.sum([Counter::READDIRS, Counter::VIEWS])).max(0))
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
