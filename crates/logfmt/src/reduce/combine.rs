//! Finds what all ranks have in common, and leaves it with rank 0 alone.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use iotrace_counters::Record;
use xxhash_rust::xxh3::xxh3_64;

use super::tree::{Incoming, MAX_PIECE_LEN, broadcast, children, parent, send_pieces};
use super::{Lost, Transport};
use crate::{Fact, RecordDecoder, RecordEncoder, Run, payload};

/// Stands for a record or a fact, the same on every rank.
type Key = [u8; 8];

pub(super) fn record_key(record: &Record) -> Key {
    // The id is a hash already.
    record.id.wrapping_add(record.layer as u64).to_le_bytes()
}

fn fact_key(fact: &Fact) -> Key {
    xxh3_64(&payload::encode(fact)).to_le_bytes()
}

/// Makes this rank's `run` its part of the log. `loose` holds records of it that were spared being packed.
///
/// Records that every rank has are merged into records of rank -1 on rank 0, which also keeps the one copy of facts
/// that all state. The run gets the id of rank 0's.
pub async fn combine(ranks: &impl Transport, mut run: Run, loose: Vec<Record>) -> Result<Run, Lost> {
    let own = run.split_off_records(|_| false);
    let mut keys: Vec<Key> = own.records().map(|record| record_key(&record)).collect();
    keys.extend(loose.iter().map(record_key).chain(run.facts.iter().map(fact_key)));
    keys.sort_unstable();
    keys.dedup();
    let mut agreed = intersect(ranks, keys).await?;
    agreed.push(run.info.id.to_le_bytes());
    let agreed = broadcast(ranks, agreed.into_flattened()).await?;
    let (id, common) = agreed.as_chunks().0.split_last().ok_or(Lost(0))?;
    run.info.id = u64::from_le_bytes(*id);

    let is_common = |record: &Record| common.binary_search(&record_key(record)).is_ok();
    let (common_loose, private_loose): (Vec<_>, Vec<_>) = loose.into_iter().partition(is_common);
    let mut shared = Shared::of_one_rank(common_loose.into_iter().chain(own.records_where(is_common)));
    let private = private_loose.into_iter().chain(own.records_where(|record| !is_common(record)));

    // All wait for rank 0, so it packs its private records while the others work, and they pack theirs while it does.
    if let Some(parent) = parent(ranks) {
        shared.absorb_children(ranks).await?;
        send_pieces(ranks, parent, shared.into_pieces()).await?;
        run.facts.retain(|fact| common.binary_search(&fact_key(fact)).is_err());
        private.for_each(|record| keep(&mut run, &record));
    } else {
        private.for_each(|record| keep(&mut run, &record));
        shared.absorb_children(ranks).await?;
        shared.records.into_iter().for_each(|record| keep(&mut run, &record));
    }
    Ok(run)
}

pub(super) fn keep(run: &mut Run, record: &Record) {
    run.push_record(record);
    run.compact();
}

/// Those of the sorted `keys` that all ranks below this one have too.
async fn intersect(ranks: &impl Transport, mut keys: Vec<Key>) -> Result<Vec<Key>, Lost> {
    for child in children(ranks) {
        let mut both = Vec::new();
        let mut stream = Incoming::new(ranks, child);
        while let Some(piece) = stream.next_piece().await? {
            both.extend(piece.as_chunks().0.iter().filter(|key| keys.binary_search(key).is_ok()));
        }
        keys = both;
    }
    if let Some(parent) = parent(ranks) {
        let pieces = keys.chunks(MAX_PIECE_LEN / size_of::<Key>());
        send_pieces(ranks, parent, pieces.map(|piece| piece.as_flattened().to_vec())).await?;
    }
    Ok(keys)
}

/// One record for each key, in the order of their arrival: neighbours in time have similar names, which pack well.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) records: Vec<Record>,
    places: BTreeMap<u64, usize>,
}

impl Shared {
    pub(super) fn of_one_rank(records: impl Iterator<Item = Record>) -> Self {
        let mut own = Self::default();
        records.for_each(|record| own.absorb(record));
        Self { records: own.records.into_iter().map(Record::into_shared).collect(), ..own }
    }

    pub(super) fn absorb(&mut self, record: Record) {
        match self.places.entry(u64::from_le_bytes(record_key(&record))) {
            Entry::Occupied(place) => self.records[*place.get()].merge(&record),
            Entry::Vacant(place) => {
                place.insert(self.records.len());
                self.records.push(record);
            }
        }
    }

    async fn absorb_children(&mut self, ranks: &impl Transport) -> Result<(), Lost> {
        for child in children(ranks) {
            let mut stream = Incoming::new(ranks, child);
            while let Some(piece) = stream.next_piece().await? {
                RecordDecoder::new(piece).for_each(|record| self.absorb(record));
            }
        }
        Ok(())
    }

    fn into_pieces(self) -> impl Iterator<Item = Vec<u8>> {
        let mut records = self.records.into_iter();
        std::iter::from_fn(move || {
            let mut piece = RecordEncoder::default();
            piece.push(&records.next()?);
            // The other half is room for the largest record there can be.
            while piece.len() < MAX_PIECE_LEN / 2
                && let Some(record) = records.next()
            {
                piece.push(&record);
            }
            Some(piece.to_payload())
        })
    }
}
