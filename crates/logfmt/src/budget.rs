//! What a log may cost its reader. Sections that are each valid can still add up to a bomb.

use iotrace_counters::{Heatmap, Text, Totals};

use crate::{
    Charge, Component, Fact, Frame, Mount, Process, ReadError, Region, Run, RunInfo, Source, Stack, Stacks,
    Striping, Thread, Visit,
};

pub(crate) const FREE_MEMORY: usize = 256 << 20;
pub(crate) const MEMORY_PER_BYTE: usize = 64;
const FREE_RECORDS: usize = 1 << 20;
const RECORDS_PER_BYTE: usize = 2;
const COUNTERS_PER_RECORD: usize = 32;
/// The most memory that decoding one byte can take: an empty text, in a list that has just doubled.
const WORST_EXPANSION: usize = 2 * size_of::<Text>();

/// Both limits grow with the bytes read so far, so a bomb is refused where it starts.
#[derive(Default)]
pub(crate) struct Budget {
    pub(crate) bytes_read: usize,
    memory: usize,
    records: usize,
}

impl Budget {
    /// To be asked before a descriptive payload is decoded.
    pub(crate) fn afford_to_decode(&self, raw_len: usize) -> Result<(), ReadError> {
        let limit = FREE_MEMORY.saturating_add(self.bytes_read.saturating_mul(MEMORY_PER_BYTE));
        (self.memory + raw_len * WORST_EXPANSION <= limit).then_some(()).ok_or(ReadError::TooMuchMemory)
    }

    pub(crate) fn hold(&mut self, item: &impl Footprint) {
        self.memory += size_of_val(item) + item.heap();
    }

    /// How many records one with so many counters counts as. A repeated counter takes only a bit of the log.
    pub(crate) fn records_for(counters: usize) -> usize {
        counters.div_ceil(COUNTERS_PER_RECORD).max(1)
    }

    pub(crate) fn count_records(&mut self, records: usize) -> Result<(), ReadError> {
        self.records += records;
        let limit = FREE_RECORDS.saturating_add(self.bytes_read.saturating_mul(RECORDS_PER_BYTE));
        (self.records <= limit).then_some(()).ok_or(ReadError::TooManyRecords)
    }
}

pub(crate) trait Footprint {
    /// About how many bytes it owns outside itself.
    fn heap(&self) -> usize;
}

impl<T: Footprint> Footprint for Vec<T> {
    fn heap(&self) -> usize {
        const OVERHEAD: usize = 16;
        self.capacity().min(1) * OVERHEAD
            + self.capacity() * size_of::<T>()
            + self.iter().map(T::heap).sum::<usize>()
    }
}

macro_rules! footprints {
    ($($type:ty { $($field:tt),* })*) => {
        $(impl Footprint for $type {
            fn heap(&self) -> usize {
                0 $(+ self.$field.heap())*
            }
        })*
    };
}

footprints! {
    u8 {}
    u32 {}
    i64 {}
    Totals {}
    Text { 0 }
    Heatmap { read, written }
    Thread { totals }
    Process { host, totals, threads, heatmaps, stacks, regions }
    Stacks { frames, stacks }
    Frame { object, build_id, sources }
    Source { function, file }
    Stack { frames, charges }
    Charge {}
    Region { path, visits }
    Visit {}
    Mount { point, fs_type }
    RunInfo { job_id, command, directory, mounts }
    Component { pool, targets }
    Striping { name, components }
}

impl Footprint for Fact {
    fn heap(&self) -> usize {
        self.topic.len() + self.subject.heap() + self.value.heap()
    }
}

/// A new one: its schema, and its places in the maps that sort runs into logs and jobs.
impl Footprint for Run {
    fn heap(&self) -> usize {
        4 << 10
    }
}
