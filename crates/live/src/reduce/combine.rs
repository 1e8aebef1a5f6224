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

/// Makes this rank's `run` its part of the log.
///
/// Records that every rank has are merged into records of rank -1 on rank 0, which also keeps the one copy of facts
/// that all state, and the sum of all stacks. The run gets the id of rank 0's.
pub async fn combine(ranks: &impl Transport, mut run: Run) -> Result<Run, Lost> {
    let mut keys = run.record_keys();
    keys.extend(run.facts.iter().map(fact_key));
    keys.sort_unstable();
    let has_twins = keys.windows(2).any(|pair| pair[0] == pair[1]);
    keys.dedup();
    let mut no_stacks = Stacks::default();
    let stacks = run.processes.first_mut().map_or(&mut no_stacks, |own| &mut own.stacks);
    let mut agreed = intersect(ranks, keys, stacks).await?;
    agreed.push(run.info.id.to_le_bytes());
    let agreed = broadcast(ranks, agreed.into_flattened()).await?;
    let (id, common) = agreed.as_chunks().0.split_last().ok_or(Lost(0))?;
    run.info.id = u64::from_le_bytes(*id);

    let is_common = |record: &Record| common.binary_search(&record_key(record)).is_ok();
    if let Some(parent) = parent(ranks) {
        // Half of the ranks have nothing to merge.
        let pieces = if children(ranks).next().is_none() && !has_twins {
            SharedRecords::pack_from(&mut run, is_common, MAX_PIECE_LEN)
        } else {
            with_children(SharedRecords::take_from(&mut run, is_common), ranks)
                .await?
                .into_packed(MAX_PIECE_LEN)
        };
        send_pieces(ranks, parent, pieces.into_iter()).await?;
        run.facts.retain(|fact| common.binary_search(&fact_key(fact)).is_err());
    } else {
        let shared = with_children(SharedRecords::take_from(&mut run, is_common), ranks).await?;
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

async fn with_children(mut shared: SharedRecords, ranks: &impl Transport) -> Result<SharedRecords, Lost> {
    for child in children(ranks) {
        let mut stream = Incoming::new(ranks, child);
        while let Some(piece) = stream.next_piece().await? {
            shared.absorb_packed(piece);
        }
    }
    Ok(shared)
}
