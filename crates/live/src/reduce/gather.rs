//! Streams every rank's compressed sections to rank 0, the only one that needs to reach the log folder.

use std::io::{self, Write};
use std::mem::take;

use iotrace_logfmt::{Run, write_end, write_start};

use super::tree::{Incoming, MAX_PIECE_LEN, broadcast, children, parent, send_piece};
use super::{Lost, Transport};

/// Rank 0 writes the whole log to `out`; the others pass on their `part` and leave `out` alone.
///
/// The inner result is that of writing. A failed write does not stop the stream, or the others would be left waiting.
pub async fn gather(ranks: &impl Transport, part: Run, out: &mut impl Write) -> Result<io::Result<()>, Lost> {
    let mut own = Vec::new();
    let Some(parent) = parent(ranks) else {
        let encoded = write_start(&mut own)
            .and_then(|()| part.write_description(&mut own))
            .and_then(|()| part.write_data(&mut own));
        let mut written = encoded.and_then(|()| out.write_all(&take(&mut own)));
        for child in children(ranks) {
            let mut stream = Incoming::new(ranks, child);
            while let Some(piece) = stream.next_piece().await? {
                written = written.and_then(|()| out.write_all(&piece));
            }
        }
        return Ok(written.and_then(|()| write_end(out)));
    };

    // A part that can't be encoded must not go missing in silence: without this stream there is no common log.
    part.write_data(&mut own).map_err(|_| Lost(ranks.rank()))?;
    drop(part);
    let mut relay = Relay { ranks, to: parent, piece: Vec::new() };
    relay.pass_on(&take(&mut own)).await?;
    for child in children(ranks) {
        let mut stream = Incoming::new(ranks, child);
        while let Some(piece) = stream.next_piece().await? {
            relay.pass_on(&piece).await?;
        }
    }
    send_piece(ranks, parent, relay.piece, true).await.map(Ok)
}

/// Tells every rank whether rank 0 has `logged`. Until it knows that, a rank must keep its own data.
pub async fn announce(ranks: &impl Transport, logged: bool) -> Result<bool, Lost> {
    Ok(broadcast(ranks, vec![logged.into()]).await? == [1])
}

/// Packs the small parts of many ranks into few messages.
struct Relay<'a, T> {
    ranks: &'a T,
    to: u32,
    piece: Vec<u8>,
}

impl<T: Transport> Relay<'_, T> {
    async fn pass_on(&mut self, mut bytes: &[u8]) -> Result<(), Lost> {
        loop {
            let (now, later) = bytes.split_at(bytes.len().min(MAX_PIECE_LEN - self.piece.len()));
            // Exact, with the stream's closing byte: doubling could take twice a message's length.
            self.piece.reserve_exact(now.len() + 1);
            self.piece.extend_from_slice(now);
            if later.is_empty() {
                return Ok(());
            }
            send_piece(self.ranks, self.to, take(&mut self.piece), false).await?;
            bytes = later;
        }
    }
}
