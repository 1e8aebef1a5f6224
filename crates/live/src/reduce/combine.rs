//! Finds what all ranks have in common, and leaves it with rank 0 alone.

use iotrace_counters::Record;
use iotrace_logfmt::{Fact, Run, SharedRecords, payload, record_key};
use xxhash_rust::xxh3::xxh3_64;

use super::tree::{Incoming, MAX_PIECE_LEN, broadcast, children, parent, send_pieces};
use super::{Lost, Transport};

/// Stands for a record or a fact, the same on every rank.
type Key = [u8; 8];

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
    let mut shared = SharedRecords::of_one_rank(common_loose.into_iter().chain(own.records_where(is_common)));
    let private = private_loose.into_iter().chain(own.records_where(|record| !is_common(record)));

    // All wait for rank 0, so it packs its private records while the others work, and they pack theirs while it does.
    if let Some(parent) = parent(ranks) {
        absorb_children(&mut shared, ranks).await?;
        send_pieces(ranks, parent, shared.into_packed(MAX_PIECE_LEN)).await?;
        run.facts.retain(|fact| common.binary_search(&fact_key(fact)).is_err());
        private.for_each(|record| run.add_record(&record));
    } else {
        private.for_each(|record| run.add_record(&record));
        absorb_children(&mut shared, ranks).await?;
        shared.records.into_iter().for_each(|record| run.add_record(&record));
    }
    Ok(run)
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

async fn absorb_children(shared: &mut SharedRecords, ranks: &impl Transport) -> Result<(), Lost> {
    for child in children(ranks) {
        let mut stream = Incoming::new(ranks, child);
        while let Some(piece) = stream.next_piece().await? {
            shared.absorb_packed(piece);
        }
    }
    Ok(())
}
