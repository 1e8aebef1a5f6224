//! What one thread, rank or host did in one layer, over all files.

use serde::{Deserialize, Serialize};

use crate::{Counter, Layer, Record, RecordsOf};

/// The four times do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub layer: Layer,
    pub reads: i64,
    pub writes: i64,
    pub bytes_read: i64,
    pub bytes_written: i64,
    pub meta_calls: i64,
    pub read_nanos: i64,
    pub write_nanos: i64,
    pub sync_nanos: i64,
    /// Failed calls included.
    pub meta_nanos: i64,
    /// The part of all these times that a higher layer counts too.
    pub nested_nanos: i64,
}

impl Totals {
    pub fn of(record: &Record) -> Self {
        let [
            meta_calls,
            meta_nanos,
            reads,
            bytes_read,
            mut read_nanos,
            writes,
            bytes_written,
            mut write_nanos,
        ] = record.get_all([
            Counter::META_CALLS,
            Counter::F_META_TIME,
            Counter::READS,
            Counter::BYTES_READ,
            Counter::F_READ_TIME,
            Counter::WRITES,
            Counter::BYTES_WRITTEN,
            Counter::F_WRITE_TIME,
        ]);
        let (sync_nanos, nested_nanos) =
            (record.get(Counter::F_SYNC_TIME), record.get(Counter::F_NESTED_TIME));
        let mut meta_nanos = meta_nanos.saturating_add(record.get(Counter::F_FAILED_TIME));
        let with_syncs = if record.layer.syncs_are_writes() { &mut write_nanos } else { &mut meta_nanos };
        *with_syncs = with_syncs.saturating_sub(sync_nanos);
        if record.layer.definition().records == RecordsOf::Containers {
            // A wait carries out the posted requests, without saying in which direction.
            let waited = record.get(Counter::F_WAIT_TIME);
            (read_nanos, write_nanos) = if bytes_written >= bytes_read { (0, waited) } else { (waited, 0) };
        }
        Self {
            layer: record.layer,
            reads,
            writes,
            bytes_read,
            bytes_written,
            meta_calls,
            read_nanos,
            write_nanos,
            sync_nanos,
            meta_nanos,
            nested_nanos,
        }
    }

    /// Adds this to the entry for its layer in `list`, which is kept in the order of layers.
    pub fn add_to(self, list: &mut Vec<Totals>) {
        let at = match list.binary_search_by_key(&self.layer, |totals| totals.layer) {
            Ok(at) => at,
            Err(at) => return list.insert(at, self),
        };
        let mut added = self;
        for (sum, part) in list[at].fields().into_iter().zip(added.fields()) {
            *sum = sum.saturating_add(*part);
        }
    }

    /// All time in this layer's calls.
    pub fn nanos(&self) -> i64 {
        [self.read_nanos, self.write_nanos, self.sync_nanos, self.meta_nanos]
            .into_iter()
            .fold(0, i64::saturating_add)
    }

    /// Time in calls that the program made itself. Summed over layers, it counts no moment twice.
    pub fn outermost_nanos(&self) -> i64 {
        self.nanos().saturating_sub(self.nested_nanos).max(0)
    }

    fn fields(&mut self) -> [&mut i64; 10] {
        [
            &mut self.reads,
            &mut self.writes,
            &mut self.bytes_read,
            &mut self.bytes_written,
            &mut self.meta_calls,
            &mut self.read_nanos,
            &mut self.write_nanos,
            &mut self.sync_nanos,
            &mut self.meta_nanos,
            &mut self.nested_nanos,
        ]
    }
}
