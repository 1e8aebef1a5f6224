//! A node's I/O by job, user and mount, as counters that only grow, in a bounded number of series.
//!
//! A process takes its counts with it when its job's log is written. So the counters are kept from one sample to the
//! next, and each sample adds what each process has done since the last.

use std::collections::{BTreeMap, HashSet};

use iotrace_counters::{NANOS_PER_SECOND, Record, Text, Totals};
use iotrace_logfmt::RunInfo;
use serde::{Deserialize, Serialize};

use crate::{failures, units};

/// Past these, new I/O goes to the user's series for [`OTHER`] jobs, and then to that of other users.
const MOST_SERIES_OF_USER: usize = 100;
const MOST_SERIES: usize = 500;
/// The series of a job stay for so long after it, so that their last values are scraped.
const LINGER_NANOS: i64 = 600 * NANOS_PER_SECOND;
/// A process can be missed at the moment that it ends, and must not count anew when it is found again.
const MOST_MISSES: u8 = 3;
const LONGEST_JOB_ID: usize = 100;
pub const OTHER: &str = "<other>";

#[derive(Clone, Copy, Debug)]
pub enum NodeCounter {
    BytesRead,
    BytesWritten,
    Reads,
    Writes,
    MetadataCalls,
    IoNanos,
}

/// In the order of [`NodeCounter`].
type Counts = [i64; 6];

#[derive(Debug, Serialize, Deserialize)]
pub struct NodeSeries {
    /// Escaped, as is the mount.
    pub job_id: String,
    /// `None` for the users that there was no room for.
    pub uid: Option<u32>,
    pub mount: String,
    counts: Counts,
    /// When it last grew or its job was last seen running, as Unix time in nanoseconds.
    used: i64,
}

impl NodeSeries {
    pub fn get(&self, counter: NodeCounter) -> i64 {
        self.counts[counter as usize]
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct ProcessCounts {
    by_mount: BTreeMap<String, Counts>,
    is_final: bool,
    misses: u8,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NodeCounters {
    pub series: Vec<NodeSeries>,
    /// By owner and process id: what is in the series already.
    counted: BTreeMap<u32, BTreeMap<u64, ProcessCounts>>,
    #[serde(skip)]
    running: HashSet<(u32, String)>,
}

/// One process, as a sample finds it.
pub struct ProcessLook<'a> {
    pub uid: u32,
    pub id: u64,
    pub job_id: &'a Text,
    pub is_job_running: bool,
    /// Whether it has ended, so that it need not be read again.
    pub is_final: bool,
}

impl NodeCounters {
    /// `node` has the node's mounts. `records` gives the process's records to its argument.
    pub fn add(
        &mut self,
        look: &ProcessLook,
        node: &RunInfo,
        now: i64,
        records: impl FnOnce(&mut dyn FnMut(&Record)),
    ) {
        let job_id = units::shorten(&look.job_id.to_string(), LONGEST_JOB_ID);
        self.running.extend(look.is_job_running.then(|| (look.uid, job_id.clone())));
        let mut process = self.counted.entry(look.uid).or_default().remove(&look.id).unwrap_or_default();
        let found = if process.is_final { BTreeMap::new() } else { by_mount(node, records) };
        for (mount, counts) in found {
            let counted = process.by_mount.entry(mount.to_string()).or_default();
            let growth: Counts = std::array::from_fn(|at| counts[at].saturating_sub(counted[at]).max(0));
            if growth != Counts::default() {
                add(counted, growth);
                let series = self.series_for(look.uid, &job_id, &mount.to_string());
                add(&mut series.counts, growth);
                series.used = now;
            }
        }
        (process.is_final, process.misses) = (process.is_final || look.is_final, 0);
        if process.is_final {
            process.by_mount.clear();
        }
        self.counted.entry(look.uid).or_default().insert(look.id, process);
    }

    /// Ends a sample, and forgets the processes and jobs that are gone.
    pub fn finish(&mut self, now: i64) {
        for series in &mut self.series {
            let is_its = |(uid, job_id): &(u32, String)| {
                series.uid.is_none_or(|own| own == *uid) && [job_id, OTHER].contains(&&series.job_id[..])
            };
            if self.running.iter().any(is_its) {
                series.used = now;
            }
        }
        self.running.clear();
        self.series.retain(|series| now.saturating_sub(series.used) <= LINGER_NANOS);
        self.series.sort_by(|a, b| (a.uid, &a.job_id, &a.mount).cmp(&(b.uid, &b.job_id, &b.mount)));
        self.counted.retain(|_, processes| {
            processes.values_mut().for_each(|process| process.misses = process.misses.saturating_add(1));
            processes.retain(|_, process| process.misses <= MOST_MISSES);
            !processes.is_empty()
        });
    }

    fn series_for(&mut self, uid: u32, job_id: &str, mount: &str) -> &mut NodeSeries {
        let has_room = self.series.len() < MOST_SERIES - 1;
        let of_user = || self.series.iter().filter(|series| series.uid == Some(uid)).count();
        let find = |labels| {
            self.series
                .iter()
                .position(|series| (series.uid, &series.job_id[..], &series.mount[..]) == labels)
        };
        let (own, users_other) = ((Some(uid), job_id, mount), (Some(uid), OTHER, OTHER));
        let labels = match () {
            _ if find(own).is_some() || has_room && of_user() < MOST_SERIES_OF_USER - 1 => own,
            _ if find(users_other).is_some() || has_room => users_other,
            _ => (None, OTHER, OTHER),
        };
        let at = find(labels).unwrap_or(self.series.len());
        if at == self.series.len() {
            let (uid, job_id, mount) = (labels.0, labels.1.to_owned(), labels.2.to_owned());
            self.series.push(NodeSeries { job_id, uid, mount, counts: Counts::default(), used: 0 });
        }
        &mut self.series[at]
    }
}

/// Of the program's own files in POSIX and stdio, so that no call counts twice.
fn by_mount(node: &RunInfo, records: impl FnOnce(&mut dyn FnMut(&Record))) -> BTreeMap<Text, Counts> {
    let mut mounts = BTreeMap::<_, Counts>::new();
    records(&mut |record| {
        if record.layer.is_lowest() && record.kind.is_programs() {
            let totals = Totals::of(record);
            let metadata = totals.meta_calls.saturating_add(record.sum(failures::counters()));
            let counts = [
                totals.bytes_read,
                totals.bytes_written,
                totals.reads,
                totals.writes,
                metadata,
                totals.nanos(),
            ];
            add(mounts.entry(node.mount_of(&record.name).map(|mount| &mount.point)).or_default(), counts);
        }
    });
    mounts
        .into_iter()
        .map(|(point, counts)| (point.cloned().unwrap_or_else(|| OTHER.into()), counts))
        .collect()
}

fn add(sum: &mut Counts, more: Counts) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(more));
}

#[cfg(test)]
mod tests {
    use iotrace_counters::{Counter, Layer, Rank};

    use super::*;

    fn see(counters: &mut NodeCounters, uid: u32, id: u64, written: i64, now: i64) {
        let mut record = Record::new(Layer::POSIX, Rank::One(0), "/a");
        record.set(Counter::BYTES_WRITTEN, written);
        let look =
            ProcessLook { uid, id, job_id: &id.to_string().into(), is_job_running: true, is_final: false };
        counters.add(&look, &RunInfo::default(), now, |each| each(&record));
    }

    fn written(counters: &NodeCounters) -> i64 {
        counters.series.iter().map(|series| series.get(NodeCounter::BytesWritten)).sum()
    }

    #[test]
    fn a_process_that_is_missed_once_counts_once_and_its_series_outlives_it() {
        let mut counters = NodeCounters::default();
        for (now, seen, expected) in [
            (0, Some(5), 5),
            (1, None, 5),
            (2, Some(7), 7),
            (LINGER_NANOS, None, 7),
            (2 * LINGER_NANOS, None, 0),
        ] {
            seen.into_iter().for_each(|bytes| see(&mut counters, 1, 1, bytes, now));
            counters.finish(now);
            assert_eq!(written(&counters), expected, "{now}");
        }
    }

    #[test]
    fn series_are_bounded_for_each_user_and_in_all_and_lose_nothing() {
        let mut counters = NodeCounters::default();
        (0..1000).for_each(|id| see(&mut counters, 0, id, 1, 0));
        assert_eq!((counters.series.len(), written(&counters)), (MOST_SERIES_OF_USER, 1000));
        (1..=1000).for_each(|uid| see(&mut counters, uid, 0, 1, 0));
        assert_eq!((counters.series.len(), written(&counters)), (MOST_SERIES, 2000));
    }
}
