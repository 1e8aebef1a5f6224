//! The model behind the estimates: a call costs as much time as moving some number of bytes would.

use super::prelude::*;

pub(super) const SEEK_COST: Threshold = Threshold::new(
    "seek-cost",
    Bytes(256 << 10),
    "A call that contends with other ranks, or a sync that was not timed, costs as much time as moving this much",
);

/// What a call takes on a node's own storage, at most.
pub(super) const LOCAL_CALL_NANOS: f64 = 20e3;

/// The share of the time that goes to `calls` of `cost` each, next to moving `bytes`.
pub(super) fn overhead(calls: f64, cost: f64, bytes: f64) -> f64 {
    calls * cost / (calls * cost + bytes).max(1.0)
}

/// Calls and the bytes that they moved, reads and writes together.
#[derive(Clone, Copy)]
pub(super) struct CallsAndBytes {
    pub(super) calls: f64,
    pub(super) bytes: f64,
}

impl CallsAndBytes {
    pub(super) fn of(group: &FileGroupStats) -> Self {
        Self { calls: group.both(Direction::calls), bytes: group.both(Direction::bytes) }
    }

    /// What reached the kernel for a layer above it. Darshan does not link layers, so there it is all that
    /// reached the same files.
    pub(super) fn beneath(context: &RuleContext, group: &FileGroupStats) -> Option<Self> {
        if context.measures(group, Counter::INNER_READS) {
            let (calls, bytes) = (group.both(Direction::inner_calls), group.both(Direction::inner_bytes));
            return Some(Self { calls, bytes });
        }
        context.file_groups.in_layer(group, Layer::POSIX).map(Self::of)
    }

    pub(super) fn mean_size(self) -> f64 {
        self.bytes / self.calls.max(1.0)
    }

    /// The share of this traffic's time that moving `useful` bytes in large calls would save.
    pub(super) fn waste(self, useful: f64, cost: f64) -> f64 {
        1.0 - (useful / (self.calls * cost + self.bytes).max(1.0)).min(1.0)
    }
}

/// `163,870 calls of 410 B on average`.
impl std::fmt::Display for CallsAndBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let average = if self.calls > 1.0 { " on average" } else { "" };
        write!(out, "{} of {}{average}", counted(self.calls, "call"), bytes(self.mean_size()))
    }
}

/// Whether most of the data in the files of `group` goes through collective MPI-IO.
pub(super) fn is_collective(context: &RuleContext, group: &FileGroupStats) -> bool {
    let mpi = context.file_groups.in_layer(group, Layer::MPI_IO);
    mpi.is_some_and(|mpi| collective_bytes(context, mpi) > mpi.both(Direction::bytes) / 2.0)
}

/// Darshan counts only calls by kind. Since collective ones are the large ones, one in 100 is taken for all.
pub(super) fn collective_bytes(context: &RuleContext, mpi: &FileGroupStats) -> f64 {
    match context.measures(mpi, Counter::COLL_BYTES_WRITTEN) {
        true => mpi.both(Direction::collective_bytes),
        false if collective_calls(mpi) > mpi.both(Direction::calls) / 100.0 => mpi.both(Direction::bytes),
        false => 0.0,
    }
}

/// Calls in which all ranks took part. Non-blocking ones are not counted by kind.
pub(super) fn collective_calls(group: &FileGroupStats) -> f64 {
    group.sum([Counter::COLL_READS, Counter::COLL_WRITES, Counter::SPLIT_READS, Counter::SPLIT_WRITES])
}
