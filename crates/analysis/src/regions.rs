//! The regions that a program named, added up over its processes.

use std::collections::BTreeMap;

use iotrace_counters::Text;
use serde::Serialize;

use crate::Job;

/// A region's totals include those of the regions inside it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RegionTotals {
    /// The names of the regions around it and its own, with `/` between them.
    pub region: String,
    /// How often it was entered, by all processes together.
    pub entries: i64,
    pub processes: i64,
    /// These two are of the rank that spent the most.
    #[serde(rename = "seconds", with = "crate::seconds")]
    pub nanos: i64,
    #[serde(rename = "io_seconds", with = "crate::seconds")]
    pub io_nanos: i64,
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

impl RegionTotals {
    /// Each region is followed by those inside it.
    pub fn all(job: &Job) -> Vec<Self> {
        let mut by_path = BTreeMap::<&[Text], (Self, BTreeMap<u32, [i64; 2]>)>::new();
        for (_, process) in job.processes() {
            for region in &process.regions {
                let (sum, by_rank) = by_path.entry(&region.path).or_default();
                let [nanos, io_nanos] = by_rank.entry(process.rank).or_default();
                let ([reads, writes], [bytes_read, bytes_written]) = (region.calls, region.bytes);
                for (sum, more) in [
                    (nanos, region.nanos),
                    (io_nanos, region.io_nanos),
                    (&mut sum.entries, region.entries),
                    (&mut sum.processes, 1),
                    (&mut sum.reads, reads),
                    (&mut sum.writes, writes),
                    (&mut sum.bytes_read, bytes_read),
                    (&mut sum.bytes_written, bytes_written),
                ] {
                    *sum = sum.saturating_add(more);
                }
            }
        }
        let totals = by_path.into_iter().map(|(path, (sum, by_rank))| {
            let [nanos, io_nanos] =
                [0, 1].map(|time| by_rank.values().map(|times| times[time]).max().unwrap_or(0));
            Self {
                region: Vec::from_iter(path.iter().map(Text::to_string)).join("/"),
                nanos,
                io_nanos,
                ..sum
            }
        });
        totals.collect()
    }
}
