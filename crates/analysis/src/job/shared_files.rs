//! What is known of single ranks in the files that all ranks shared.
//!
//! Such a file has one record, of rank -1. Our processes also keep totals of their own, which include it. Darshan's don't.

use iotrace_counters::Rank;
use iotrace_logfmt::Run;
use serde::Serialize;

use super::Job;
use crate::{Moved, seconds};

/// All that the selected ranks did, in files of their own and in shared ones.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WithSharedFiles {
    #[serde(rename = "io_seconds", with = "seconds")]
    pub io_nanos: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

impl Job {
    /// Whether the selection of ranks leaves out shared files that the other filters keep.
    pub(crate) fn leaves_out_shared_files(&self) -> bool {
        !self.selection.has_rank(Rank::All) && self.runs().iter().any(|run| self.has_shared_files(run))
    }

    /// Whether the totals of processes were measured. For Darshan's shared files they are only a mean.
    pub(crate) fn has_measured_ranks(&self) -> bool {
        !self.runs().iter().any(|run| run.is_from_darshan() && self.has_shared_files(run))
    }

    /// `None` if no shared file is left out, or the log can't tell.
    pub(crate) fn with_shared_files(&self) -> Option<WithSharedFiles> {
        if self.selection.is_by_path() || !self.leaves_out_shared_files() || !self.has_measured_ranks() {
            return None;
        }
        let (mut totals, mut summed) = (Vec::new(), 0.0);
        for rank in self.by_rank() {
            rank.totals.iter().for_each(|layer| layer.add_to(&mut totals));
            summed += rank.io_nanos as f64;
        }
        let Moved { bytes_read, bytes_written, .. } = Moved::nearest_storage(&totals);
        let io_nanos = ((summed / self.side_by_side(None, true)?) as i64).min(self.wall_nanos());
        Some(WithSharedFiles { io_nanos, bytes_read, bytes_written })
    }

    fn has_shared_files(&self, run: &Run) -> bool {
        let selection = &self.selection;
        let mut shared = run.records_where(|record| {
            record.rank == Rank::All && selection.has_layer(record.layer) && selection.has_name(record)
        });
        run.info.mpi && shared.next().is_some()
    }
}
