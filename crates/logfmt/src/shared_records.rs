//! Merges the records that all ranks have. Ranks do that in `MPI_Finalize`, and readers if the ranks gave up.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use iotrace_counters::Record;

use crate::{RecordDecoder, RecordEncoder};

/// Stands for a record, the same on every rank.
pub fn record_key(record: &Record) -> [u8; 8] {
    // The id is a hash already.
    record.id.wrapping_add(record.layer.number() as u64).to_le_bytes()
}

pub fn children_of(rank: u32, size: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..rank.trailing_zeros()).map(move |bit| rank | 1 << bit).filter(move |&child| child < size)
}

/// One record for each key, in the order of their arrival: neighbours in time have similar names, which pack well.
#[derive(Default)]
pub struct SharedRecords {
    pub records: Vec<Record>,
    places: BTreeMap<u64, usize>,
}

impl SharedRecords {
    pub fn of_one_rank(records: impl Iterator<Item = Record>) -> Self {
        let mut own = Self::default();
        records.for_each(|record| own.absorb(record));
        Self { records: own.records.into_iter().map(Record::into_shared).collect(), ..own }
    }

    pub(crate) fn absorb(&mut self, record: Record) {
        match self.places.entry(u64::from_le_bytes(record_key(&record))) {
            Entry::Occupied(place) => self.records[*place.get()].merge(&record),
            Entry::Vacant(place) => {
                place.insert(self.records.len());
                self.records.push(record);
            }
        }
    }

    /// Takes a piece that [`into_packed`](Self::into_packed) made.
    pub fn absorb_packed(&mut self, piece: Vec<u8>) {
        RecordDecoder::new(piece).for_each(|record| self.absorb(record));
    }

    /// In pieces of at most `len` bytes.
    pub fn into_packed(self, len: usize) -> impl Iterator<Item = Vec<u8>> {
        let mut records = self.records.into_iter();
        std::iter::from_fn(move || {
            let mut piece = RecordEncoder::default();
            piece.push(&records.next()?);
            // The other half is room for the largest record there can be.
            while piece.len() < len / 2
                && let Some(record) = records.next()
            {
                piece.push(&record);
            }
            Some(piece.to_payload())
        })
    }
}
