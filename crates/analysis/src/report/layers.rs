//! The sizes, durations and patterns of one layer's calls, over all files.

use iotrace_counters::{Counter, Direction, Family, Layer, Tallied};

use crate::{Job, Usage};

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
    pub(super) fn of(job: &Job, usage: &Usage) -> Self {
        let bins = |family: fn(Direction) -> Family| {
            let both =
                Direction::BOTH.map(|way| family(way).iter().map(|bin| usage.get(bin)).collect::<Vec<_>>());
            let has_calls = both.iter().flatten().any(|&calls| calls > 0.0);
            (has_calls && job.measures(usage.layer(), family(Direction::Read).at(0))).then_some(both)
        };
        Self {
            layer: usage.layer(),
            sizes: bins(Direction::sizes),
            latencies: bins(Direction::latencies),
            common_sizes: usage.total.accesses().collect(),
            common_strides: usage.total.strides().collect(),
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
    pub(super) fn by_order(job: &Job, usage: &Usage) -> impl Iterator<Item = Self> {
        Self::each(job, usage, Counter::SEQ_READS, |direction| {
            let (consecutive, forward) =
                (usage.get(direction.consecutive()), usage.get(direction.sequential()));
            [consecutive, forward - consecutive, usage.get(direction.calls()) - forward]
        })
    }

    pub(super) fn by_cooperation(job: &Job, usage: &Usage) -> impl Iterator<Item = Self> {
        Self::each(job, usage, Counter::COLL_READS, |direction| {
            let get = |read, write| usage.get(direction.pick(read, write));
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
        usage: &Usage,
        needed: Counter,
        kinds: impl Fn(Direction) -> [f64; 3],
    ) -> impl Iterator<Item = Self> {
        let layer = usage.layer();
        let split =
            move |direction| Self { layer, direction, calls: kinds(direction).map(|calls| calls.max(0.0)) };
        let is_measured = job.measures(layer, needed);
        Direction::BOTH.into_iter().map(split).filter(move |split| is_measured && split.calls != [0.0; 3])
    }
}
