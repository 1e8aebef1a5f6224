//! Finds what all ranks have in common, and leaves it with rank 0 alone.

use std::mem::take;

use iotrace_counters::Record;
use iotrace_logfmt::{Fact, Run, SharedRecords, Stacks, payload, record_key};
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
/// that all state, and the sum of all stacks. The run gets the id of rank 0's.
pub async fn combine(ranks: &impl Transport, mut run: Run, loose: Vec<Record>) -> Result<Run, Lost> {
    let own = run.split_off_records(|_| false);
    let mut keys: Vec<Key> = own.records().map(|record| record_key(&record)).collect();
    keys.extend(loose.iter().map(record_key).chain(run.facts.iter().map(fact_key)));
    keys.sort_unstable();
    keys.dedup();
    let mut no_stacks = Stacks::default();
    let stacks = run.processes.first_mut().map_or(&mut no_stacks, |own| &mut own.stacks);
    let mut agreed = intersect(ranks, keys, stacks).await?;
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

/// Those of the sorted `keys` that all ranks below this one have too. Their `stacks` are added up on the same way, and
/// passed on. So a stream has the length of the stacks, the stacks, and then the keys, all in pieces of whole keys.
async fn intersect(
    ranks: &impl Transport,
    mut keys: Vec<Key>,
    stacks: &mut Stacks,
) -> Result<Vec<Key>, Lost> {
    for child in children(ranks) {
        let (mut both, mut their_stacks, mut stacks_len) = (Vec::new(), Vec::new(), None);
        let mut stream = Incoming::new(ranks, child);
        while let Some(piece) = stream.next_piece().await? {
            for word in piece.as_chunks().0 {
                match stacks_len {
                    None => stacks_len = Some(u64::from_le_bytes(*word) as usize),
                    Some(len) if their_stacks.len() < len => their_stacks.extend(word),
                    Some(_) => both.extend(keys.binary_search(word).is_ok().then_some(word)),
                }
            }
        }
        keys = both;
        *stacks = Stacks::merged(&[take(stacks), payload::decode(&their_stacks).unwrap_or_default()]);
    }
    if let Some(parent) = parent(ranks) {
        let stacks = payload::encode(&take(stacks));
        let mut bytes = [&(stacks.len() as u64).to_le_bytes()[..], &stacks].concat();
        bytes.resize(bytes.len().next_multiple_of(size_of::<Key>()), 0);
        bytes.extend(keys.as_flattened());
        let pieces = bytes.chunks(MAX_PIECE_LEN / size_of::<Key>() * size_of::<Key>());
        send_pieces(ranks, parent, pieces.map(Vec::from)).await?;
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
