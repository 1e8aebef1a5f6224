//! The sizes, durations and patterns of one layer's calls, over all files.

use iotrace_counters::{Counter, Direction, Family, Layer, Tallied};

use crate::{FileGroupStats, Job};

/// Each histogram has the reads' bins, then the writes'.
#[derive(Debug)]
pub struct Histograms {
    pub layer: Layer,
    /// `None` where the log does not measure it.
    pub sizes: Option<[Vec<f64>; 2]>,
    pub latencies: Option<[Vec<f64>; 2]>,
    pub common_sizes: Vec<Tallied>,
    pub common_strides: Vec<Tallied>,
}

impl Histograms {
    pub(super) fn of(job: &Job, group: &FileGroupStats) -> Self {
        let bins = |family: fn(Direction) -> Family| {
            let both =
                Direction::BOTH.map(|way| family(way).iter().map(|bin| group.get(bin)).collect::<Vec<_>>());
            let has_calls = both.iter().flatten().any(|&calls| calls > 0.0);
            (has_calls && job.measures(group.layer(), family(Direction::Read).at(0))).then_some(both)
        };
        Self {
            layer: group.layer(),
            sizes: bins(Direction::sizes),
            latencies: bins(Direction::latencies),
            common_sizes: group.merged.accesses().collect(),
            common_strides: group.merged.strides().collect(),
        }
    }
}

/// One layer's reads or writes, divided into three kinds.
#[derive(Debug)]
pub struct Split {
    pub layer: Layer,
    pub direction: Direction,
    pub calls: [f64; 3],
}

impl Split {
    pub(super) fn by_order(job: &Job, group: &FileGroupStats) -> impl Iterator<Item = Self> {
        Self::each(job, group, Counter::SEQ_READS, |direction| {
            let (consecutive, forward) =
                (group.get(direction.consecutive()), group.get(direction.sequential()));
            [consecutive, forward - consecutive, group.get(direction.calls()) - forward]
        })
    }

    pub(super) fn by_cooperation(job: &Job, group: &FileGroupStats) -> impl Iterator<Item = Self> {
        Self::each(job, group, Counter::COLL_READS, |direction| {
            let get = |read, write| group.get(direction.pick(read, write));
            [
                get(Counter::COLL_READS, Counter::COLL_WRITES)
                    + get(Counter::SPLIT_READS, Counter::SPLIT_WRITES),
                get(Counter::NB_READS, Counter::NB_WRITES),
                get(Counter::INDEP_READS, Counter::INDEP_WRITES),
            ]
        })
    }

    fn each(
        job: &Job,
        group: &FileGroupStats,
        needed: Counter,
        kinds: impl Fn(Direction) -> [f64; 3],
    ) -> impl Iterator<Item = Self> {
        let layer = group.layer();
        let split =
            move |direction| Self { layer, direction, calls: kinds(direction).map(|calls| calls.max(0.0)) };
        let is_measured = job.measures(layer, needed);
        Direction::BOTH.into_iter().map(split).filter(move |split| is_measured && split.calls != [0.0; 3])
    }
}
