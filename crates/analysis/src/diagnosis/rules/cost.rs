//! The model behind the estimates: a call costs as much time as moving a fixed number of bytes would.

use super::prelude::*;

pub(super) const CALL_COST: Threshold =
    Threshold::new("call-cost", Bytes(16 << 10), "A call costs as much time as moving this much data");
pub(super) const SEEK_COST: Threshold = Threshold::new(
    "seek-cost",
    Bytes(256 << 10),
    "A jump in a file, or a call that contends with other ranks, costs as much time as moving this much",
);

/// The share of the time that goes to `calls` of `cost` each, next to moving `bytes`.
pub(super) fn overhead(calls: f64, cost: f64, bytes: f64) -> f64 {
    calls * cost / (calls * cost + bytes).max(1.0)
}

/// Calls and the bytes that they moved, reads and writes together.
#[derive(Clone, Copy)]
pub(super) struct Traffic {
    pub(super) calls: f64,
    pub(super) bytes: f64,
}

impl Traffic {
    pub(super) fn of(usage: &Usage) -> Self {
        Self { calls: usage.both(Direction::calls), bytes: usage.both(Direction::bytes) }
    }

    /// What reached the kernel for a layer above it. Darshan does not link layers, so there it is all that
    /// reached the same files.
    pub(super) fn beneath(case: &Case, usage: &Usage) -> Option<Self> {
        if case.measures(usage, Counter::INNER_READS) {
            let (calls, bytes) = (usage.both(Direction::inner_calls), usage.both(Direction::inner_bytes));
            return Some(Self { calls, bytes });
        }
        case.survey.beside(usage, Layer::Posix).map(Self::of)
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
impl std::fmt::Display for Traffic {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let average = if self.calls > 1.0 { " on average" } else { "" };
        write!(out, "{} of {}{average}", counted(self.calls, "call"), bytes(self.mean_size()))
    }
}

/// Whether most of the data in the files of `usage` goes through collective MPI-IO.
pub(super) fn is_collective(case: &Case, usage: &Usage) -> bool {
    let mpi = case.survey.beside(usage, Layer::MpiIo);
    mpi.is_some_and(|mpi| collective_bytes(case, mpi) > mpi.both(Direction::bytes) / 2.0)
}

/// Darshan counts only calls by kind. Since collective ones are the large ones, one in 100 is taken for all.
pub(super) fn collective_bytes(case: &Case, mpi: &Usage) -> f64 {
    match case.measures(mpi, Counter::COLL_BYTES_WRITTEN) {
        true => mpi.both(Direction::collective_bytes),
        false if collective_calls(mpi) > mpi.both(Direction::calls) / 100.0 => mpi.both(Direction::bytes),
        false => 0.0,
    }
}

/// Calls in which all ranks took part. Non-blocking ones are not counted by kind.
pub(super) fn collective_calls(usage: &Usage) -> f64 {
    usage.sum([Counter::COLL_READS, Counter::COLL_WRITES, Counter::SPLIT_READS, Counter::SPLIT_WRITES])
}
