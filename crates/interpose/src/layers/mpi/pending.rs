//! Transfers that one call has started and another will complete. Only then are their bytes known.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use iotrace_counters::{Counter, Direction};

use super::handle::Handle;
use crate::layers::library_layer::{CallEntry, FinishedCall, Handles, Target};

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) target: Target,
    pub(super) direction: Direction,
    pub(super) collective: bool,
    /// In bytes, where it is known.
    pub(super) offset: Option<i64>,
    pub(super) requested: i64,
}

impl Transfer {
    #[inline]
    pub(super) fn count_bytes(self, entry: CallEntry, bytes: i64) {
        entry.data_at(self.direction, bytes, self.offset);
        if self.collective {
            entry.count(self.direction.collective_bytes(), bytes);
        }
    }
}

#[derive(Clone)]
pub(super) struct Posted {
    pub(super) transfer: Transfer,
    /// The call that started it, whose time is not counted yet.
    pub(super) call: FinishedCall,
}

impl Posted {
    /// Counts a call that waited for the transfer, or tested it, and did not complete it.
    pub(super) fn waited(&self, wait: &FinishedCall) {
        wait.record(self.transfer.target, |entry| {
            entry.wait(self.transfer.direction);
            entry.count(Counter::F_WAIT_TIME, wait.ticks());
        });
    }

    /// Counts the transfer, which moved `bytes` or else failed.
    pub(super) fn complete(self, wait: &FinishedCall, bytes: Option<i64>) {
        let Self { transfer, call } = self;
        // Some MPIs do the work at the start and some at the end. The longer call stands for the transfer in the
        // latencies, the heatmap and the trace.
        let at_start = call.ticks() > wait.ticks();
        for (part, is_longer) in [(&call, at_start), (wait, !at_start)] {
            part.record(transfer.target, |entry| match bytes {
                _ if !is_longer => entry.wait(transfer.direction),
                Some(bytes) => transfer.count_bytes(entry, bytes),
                None => entry.failed(transfer.direction.failed()),
            });
        }
        wait.record(transfer.target, |entry| entry.count(Counter::F_WAIT_TIME, wait.ticks()));
    }

    /// Counts a transfer whose end we will never see as having moved what it asked for.
    pub(super) fn count_as_requested(self) {
        let Self { transfer, call } = self;
        call.record(transfer.target, |entry| transfer.count_bytes(entry, transfer.requested));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TransferKey {
    Request(Handle),
    /// A file has one split transfer at a time.
    Split(Handle),
}

#[derive(Default)]
pub(crate) struct Pending {
    transfers: Handles<TransferKey, Posted>,
    /// Relaxed: a thread that completes a request has been handed it by the one that posted it.
    count: AtomicUsize,
}

impl Pending {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.count.load(Relaxed) == 0
    }

    pub(super) fn put(&self, key: TransferKey, posted: Posted) {
        // Requests that are done at once may all share one handle.
        if let Some(earlier) = self.take(key) {
            earlier.count_as_requested();
        }
        self.count.fetch_add(1, Relaxed);
        self.transfers.insert(key, posted);
    }

    pub(super) fn take(&self, key: TransferKey) -> Option<Posted> {
        let posted = self.transfers.remove(key)?;
        self.count.fetch_sub(1, Relaxed);
        Some(posted)
    }

    pub(crate) fn count_all_as_requested(&self) {
        let keys = self.transfers.matching(|_| true).into_iter().map(|(key, _)| key);
        keys.filter_map(|key| self.take(key)).for_each(Posted::count_as_requested);
    }
}
