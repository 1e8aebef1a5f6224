//! The binomial tree of ranks, and streams of messages along its edges.

use iotrace_logfmt::children_of;

use super::{Lost, MAX_MESSAGE_LEN, Transport};

/// A message is one piece of a stream, and a byte that says whether it is the last.
pub(super) const MAX_PIECE_LEN: usize = MAX_MESSAGE_LEN - 1;

/// `None` for rank 0.
pub(super) fn parent(ranks: &impl Transport) -> Option<u32> {
    let rank = ranks.rank();
    Some(rank & rank.checked_sub(1)?)
}

/// Nearest first, which is also the order in which they are ready to send.
pub(super) fn children(ranks: &impl Transport) -> impl DoubleEndedIterator<Item = u32> {
    children_of(ranks.rank(), ranks.size())
}

pub(super) async fn send_piece(
    ranks: &impl Transport,
    to: u32,
    mut piece: Vec<u8>,
    last: bool,
) -> Result<(), Lost> {
    piece.reserve_exact(1);
    piece.push(last.into());
    ranks.send(to, piece).await
}

/// Sends a whole stream.
pub(super) async fn send_pieces(
    ranks: &impl Transport,
    to: u32,
    mut pieces: impl Iterator<Item = Vec<u8>>,
) -> Result<(), Lost> {
    let mut piece = pieces.next().unwrap_or_default();
    for next in pieces {
        send_piece(ranks, to, std::mem::replace(&mut piece, next), false).await?;
    }
    send_piece(ranks, to, piece, true).await
}

/// A stream from one rank.
pub(super) struct Incoming<'a, T> {
    ranks: &'a T,
    from: u32,
    ended: bool,
}

impl<'a, T: Transport> Incoming<'a, T> {
    pub(super) fn new(ranks: &'a T, from: u32) -> Self {
        Self { ranks, from, ended: false }
    }

    pub(super) async fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Lost> {
        if self.ended {
            return Ok(None);
        }
        let mut piece = self.ranks.receive(self.from).await?;
        self.ended = piece.pop().ok_or(Lost(self.from))? != 0;
        Ok(Some(piece))
    }
}

/// Gives every rank the `bytes` of rank 0.
pub(super) async fn broadcast(ranks: &impl Transport, mut bytes: Vec<u8>) -> Result<Vec<u8>, Lost> {
    if let Some(parent) = parent(ranks) {
        bytes.clear();
        let mut stream = Incoming::new(ranks, parent);
        while let Some(piece) = stream.next_piece().await? {
            bytes.extend(piece);
        }
    }
    // The farthest child has the most ranks to pass them on to.
    for child in children(ranks).rev() {
        send_pieces(ranks, child, bytes.chunks(MAX_PIECE_LEN).map(<[u8]>::to_vec)).await?;
    }
    Ok(bytes)
}
