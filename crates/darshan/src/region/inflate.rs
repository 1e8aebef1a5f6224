//! Inflating one stream, within a budget. A log states no inflated lengths, so they are checked as they grow.

use std::cell::Cell;

use flate2::FlushDecompress;

use super::Compression;
use crate::error::Fault;

/// What any log may inflate to.
pub(crate) const FREE_LEN: usize = 64 << 20;
/// What each byte read from the file adds to that.
pub(crate) const MAX_RATIO: usize = 128;

/// How many more bytes a log may inflate to.
#[derive(Debug)]
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(Cell::new(FREE_LEN))
    }

    fn earn(&self, stored_len: usize) {
        self.0.set(self.0.get().saturating_add(stored_len.saturating_mul(MAX_RATIO)));
    }

    pub(crate) fn spend(&self, len: usize) -> Result<(), Fault> {
        self.0.set(self.0.get().checked_sub(len).ok_or(Fault::OverBudget)?);
        Ok(())
    }
}

/// Moves the first stream of `stored` to the end of `out`. After a fault, the new bytes can't be trusted.
pub(super) fn stream(
    compression: Compression,
    stored: &mut &[u8],
    out: &mut Vec<u8>,
    budget: &Budget,
) -> Result<(), Fault> {
    match compression {
        Compression::Zlib => {
            let mut zlib = flate2::Decompress::new(true);
            pump(stored, out, budget, |input, room| {
                let status = zlib.decompress(input, room, FlushDecompress::None).ok()?;
                Some((zlib.total_in(), zlib.total_out(), status == flate2::Status::StreamEnd))
            })
        }
        Compression::Bzip2 => {
            let mut bzip2 = bzip2::Decompress::new(false);
            pump(stored, out, budget, |input, room| {
                let status = bzip2.decompress(input, room).ok()?;
                Some((bzip2.total_in(), bzip2.total_out(), status == bzip2::Status::StreamEnd))
            })
        }
        Compression::None => {
            let (bytes, rest) = stored.split_at(stored.len().min(MAX_STEP));
            budget.earn(bytes.len());
            out.extend_from_slice(bytes);
            *stored = rest;
            Ok(())
        }
    }
}

/// Most streams are one rank's few records, so the room offered starts small.
const FIRST_STEP: usize = 4 << 10;
const MAX_STEP: usize = 1 << 20;

/// `step` tells the bytes taken and given since the stream began, and whether it has ended.
fn pump(
    stored: &mut &[u8],
    out: &mut Vec<u8>,
    budget: &Budget,
    mut step: impl FnMut(&[u8], &mut [u8]) -> Option<(u64, u64, bool)>,
) -> Result<(), Fault> {
    let (base, mut taken, mut given) = (out.len(), 0, 0);
    loop {
        let room = given.clamp(FIRST_STEP, MAX_STEP);
        out.try_reserve(room).map_err(|_| Fault::OverBudget)?;
        out.resize(base + given + room, 0);
        let (total_in, total_out, ended) =
            step(&stored[taken..], &mut out[base + given..]).ok_or(Fault::Corrupt)?;
        let (took, gave) = (total_in as usize - taken, total_out as usize - given);
        (taken, given) = (taken + took, given + gave);
        out.truncate(base + given);
        budget.earn(took);
        budget.spend(gave)?;
        if ended {
            *stored = &stored[taken..];
            return Ok(());
        }
        if took == 0 && gave == 0 {
            return Err(Fault::Corrupt);
        }
    }
}
