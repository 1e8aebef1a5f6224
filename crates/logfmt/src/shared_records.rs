//! Merges the records that all ranks have. Ranks do that in `MPI_Finalize`, and readers if the ranks gave up.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use iotrace_counters::{Layer, Rank, Record};

use crate::{RecordDecoder, RecordEncoder, Run};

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
    /// Takes the records that are `common` out of one rank's `run`.
    pub fn take_from(run: &mut Run, common: impl Fn(&Record) -> bool) -> Self {
        let mut own = Self::default();
        run.take_records(common, |record| own.absorb(record));
        Self { records: own.records.into_iter().map(Record::into_shared).collect(), ..own }
    }

    pub(crate) fn absorb(&mut self, record: &Record) {
        match self.places.entry(u64::from_le_bytes(record_key(record))) {
            Entry::Occupied(place) => self.records[*place.get()].merge(record),
            Entry::Vacant(place) => {
                place.insert(self.records.len());
                self.records.push(record.clone());
            }
        }
    }

    /// Takes a piece that [`into_packed`](Self::into_packed) made.
    pub fn absorb_packed(&mut self, piece: Vec<u8>) {
        let (mut decoder, mut record) = (RecordDecoder::new(piece), Record::new(Layer::POSIX, Rank::All, ""));
        while decoder.next_name(&mut record) {
            decoder.fill(&mut record);
            self.absorb(&record);
        }
    }

    /// In pieces of at most `len` bytes.
    pub fn into_packed(self, len: usize) -> Vec<Vec<u8>> {
        packed(len, |push| self.records.into_iter().for_each(|record| push(&record)))
    }

    /// What [`take_from`](Self::take_from) and [`into_packed`](Self::into_packed) give, without holding the records.
    /// Only for a `run` in which no two records have one key.
    pub fn pack_from(run: &mut Run, common: impl Fn(&Record) -> bool, len: usize) -> Vec<Vec<u8>> {
        packed(len, |push| run.take_records(common, |record| push(&record.clone().into_shared())))
    }
}

fn packed(len: usize, fill: impl FnOnce(&mut dyn FnMut(&Record))) -> Vec<Vec<u8>> {
    let (mut pieces, mut piece) = (Vec::new(), RecordEncoder::default());
    fill(&mut |record| {
        // The other half is room for the largest record there can be.
        if piece.len() >= len / 2 {
            pieces.push(std::mem::take(&mut piece).to_payload());
        }
        piece.push(record);
    });
    pieces.extend((piece.len() > 0).then(|| piece.to_payload()));
    pieces
}
