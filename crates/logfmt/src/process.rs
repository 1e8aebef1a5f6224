//! What is known of one process besides its records. It stays per process when records are reduced.

use iotrace_counters::{Heatmap, Text, Totals};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Region, Stacks};

/// One stretch of a process's life. A rank that does I/O after `MPI_Finalize` has a second one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// Unique, so that the same stretch in two logs is counted once.
    pub id: u64,
    pub rank: u32,
    pub pid: u32,
    pub parent_pid: u32,
    pub host: Text,
    /// Unix time in nanoseconds.
    pub start: i64,
    /// For a process that died: the end of its last recorded call.
    pub end: i64,
    pub ending: Ending,
    /// By layer, without the MPI runtime's own files.
    pub totals: Vec<Totals>,
    pub threads: Vec<Thread>,
    pub heatmaps: Vec<Heatmap>,
    /// I/O on excluded files.
    pub excluded: Traffic,
    /// I/O on anonymous pipes, sockets and the like.
    pub unnamed: Traffic,
    /// The kernel's own count of this process's I/O, where it could be had.
    pub kernel: Option<Traffic>,
    /// Bytes that we saw and that the kernel's count covers: all records of the lowest layers, and the two above.
    pub seen: Traffic,
    /// Events that the per-call trace had no room for.
    pub dropped_events: i64,
    #[serde(deserialize_with = "absent_before_version_3")]
    pub resources: Option<Resources>,
    /// The signal that it died of, if its traced parent heard of that.
    #[serde(deserialize_with = "absent_before_version_3")]
    pub signal: Option<u8>,
    /// After a reduction, rank 0 has those of all ranks.
    #[serde(deserialize_with = "absent_before_version_3")]
    pub stacks: Stacks,
    #[serde(deserialize_with = "absent_before_version_3")]
    pub regions: Vec<Region>,
}

fn absent_before_version_3<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(input).unwrap_or_default())
}

/// The kernel's account of a process, without its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// In the program and in the kernel, added up over threads.
    pub cpu_nanos: i64,
    /// Page faults that waited for storage.
    pub major_faults: i64,
    /// What was fetched from storage, by reads and by page faults, with all that was read ahead. The page cache served
    /// the rest.
    pub storage_bytes_read: i64,
    /// What was sent to storage, or left in the page cache to be.
    pub storage_bytes_written: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// It left its state behind: a signal, a crash, `MPI_Abort`, or a log that could not be written.
    #[default]
    Died,
    Exited(i32),
    /// It became another program.
    Replaced,
    /// It reached `MPI_Finalize`, or Darshan wrote its log.
    Finalized,
    /// It is alive: this is a snapshot.
    Running,
}

/// In a process with very many threads, later ones share the entries of finished ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    /// Its number in the process, which events refer to.
    pub number: u32,
    /// The kernel's id of the last thread that used this entry.
    pub tid: u32,
    /// How many threads used this entry.
    pub threads: u32,
    pub totals: Vec<Totals>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub opens: i64,
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
}

impl std::ops::AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.opens = self.opens.saturating_add(other.opens);
        self.reads = self.reads.saturating_add(other.reads);
        self.writes = self.writes.saturating_add(other.writes);
        self.bytes_read = self.bytes_read.saturating_add(other.bytes_read);
        self.bytes_written = self.bytes_written.saturating_add(other.bytes_written);
    }
}
